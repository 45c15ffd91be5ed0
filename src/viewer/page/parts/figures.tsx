import type { JSX } from 'preact'
import { dollars, percentChange } from '../../../base/figures.ts'
import type { Usage } from '../../../models/usage.ts'
import { duration, whole, score } from '../format.ts'

export interface Figure {
  label: string
  before?: number
  after?: number
  /** There is an after, and its value is not known. */
  isUnknown?: boolean
  print: (value: number) => string
}

/** Nothing where no call has a known price. */
export const costOf = (usage?: Usage): number | undefined =>
  usage === undefined || (usage.cost === 0 && usage.unpriced > 0) ? undefined : usage.cost

export function usageFigures(before?: Usage, after?: Usage, calls = 'Model calls'): Figure[] {
  const isUnknown = after !== undefined && costOf(after) === undefined
  const isPartial = !isUnknown && [before, after].some((usage) => usage?.unpriced)
  return [
    { label: calls, before: before?.calls, after: after?.calls, print: score },
    { label: 'Tokens in', before: before?.inputTokens, after: after?.inputTokens, print: whole },
    { label: 'Tokens out', before: before?.outputTokens, after: after?.outputTokens, print: whole },
    {
      label: isPartial ? 'Cost, where known' : 'Cost',
      before: costOf(before),
      after: costOf(after),
      isUnknown,
      print: dollars,
    },
    { label: 'Time', before: before?.durationMs, after: after?.durationMs, print: duration },
  ]
}

function Tile({ label, before, after, isUnknown, print }: Figure): JSX.Element {
  const hasMoved = before !== undefined && after !== undefined && print(before) !== print(after)
  return (
    <div>
      <dt>{label}</dt>
      <dd>
        {isUnknown ? 'unknown' : print((after ?? before)!)}
        {isUnknown && <small>was {print(before!)}</small>}
        {hasMoved && (
          <small>
            {percentChange(before, after)} from {print(before)}
          </small>
        )}
      </dd>
    </div>
  )
}

export function Figures({ figures }: { figures: Figure[] }): JSX.Element | null {
  const known = figures.filter(({ before, after }) => (after ?? before) !== undefined)
  return known.length === 0 ? null : (
    <dl class="figures">
      {known.map((figure) => (
        <Tile {...figure} />
      ))}
    </dl>
  )
}
