import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import type { BaselineChange, BaselineComparison } from '../../../eval/baseline/compare.ts'
import type { Score } from '../../../eval/metric.ts'
import { percent, score, whole } from '../format.ts'
import type { Tone } from '../parts/badge.tsx'
import { Icon } from '../parts/icon.tsx'
import { Line, Text } from '../parts/text.tsx'

const CHANGES_AT_FIRST = 20

function ScoreLine(props: {
  tone: Tone
  name: string
  about?: string
  figure: string
  reason?: string
}): JSX.Element {
  const { tone, name, about, figure, reason } = props
  return (
    <li>
      <Icon name={tone} />
      <span class="name">
        <Line text={name} class="strong" />
        {about && <Line text={about} class="muted" />}
      </span>
      <span class={`figure ${tone}`}>{figure}</span>
      {reason && <Text text={reason} />}
    </li>
  )
}

/** A judge's reason is its score's. */
export function Scores({ scores }: { scores: Score[] }): JSX.Element {
  return (
    <ul class="scores">
      {scores.map(({ pass, ...each }) => (
        <ScoreLine
          {...each}
          tone={pass ? 'good' : 'bad'}
          figure={`${pass ? 'passed' : 'failed'} · ${score(each.score)}`}
        />
      ))}
    </ul>
  )
}

export function describeChange({
  kind,
  baseline,
  current,
  baselinePassRate,
  currentPassRate,
}: BaselineChange): string {
  const sides = kind.startsWith('pass-rate')
    ? [baselinePassRate, currentPassRate].map((rate) => percent(rate ?? 0))
    : [baseline, current].flatMap((value) => (value === undefined ? [] : score(value)))
  return `${kind.replaceAll('-', ' ')} · ${sides.join(' → ')}`
}

export function BaselineChanges({
  regressions = [],
  improvements = [],
  added = [],
}: Partial<BaselineComparison>): JSX.Element {
  const [most, setMost] = useState(CHANGES_AT_FIRST)
  const toned = (changes: BaselineChange[], tone: Tone): [BaselineChange, Tone][] =>
    changes.map((each) => [each, tone])
  const all = [...toned(regressions, 'bad'), ...toned(improvements, 'good'), ...toned(added, 'info')]
  return (
    <>
      <ul class="scores">
        {all.slice(0, most).map(([change, tone]) => (
          <ScoreLine
            {...change}
            tone={tone}
            name={change.case === undefined ? change.metricName : `${change.case}: ${change.metricName}`}
            figure={describeChange(change)}
          />
        ))}
      </ul>
      {all.length > most && (
        <button class="more" onClick={() => setMost(most * 10)}>
          {whole(all.length - most)} more
        </button>
      )}
    </>
  )
}
