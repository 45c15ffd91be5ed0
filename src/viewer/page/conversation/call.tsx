import type { JSX } from 'preact'
import { useMemo } from 'preact/hooks'
import { dollars } from '../../../base/figures.ts'
import type { Conversation, ConversationStep } from '../../../project/changes/model.ts'
import { duration, whole } from '../format.ts'
import { Badge } from '../parts/badge.tsx'
import { costOf } from '../parts/figures.tsx'
import { Line } from '../parts/text.tsx'
import { hrefTo } from '../route.ts'
import { BlockView } from './block-view.tsx'
import { blocksOf, pairBlocks } from './blocks.ts'

export type Row = Conversation['rows'][number]

function factsOf({ usage, firstEventMs }: ConversationStep): string {
  const cost = costOf(usage)
  return [
    usage.inputTokens + usage.outputTokens > 0 &&
      `${whole(usage.inputTokens)} in, ${whole(usage.outputTokens)} out`,
    cost && dollars(cost),
    duration(usage.durationMs),
    firstEventMs !== undefined && `first event ${duration(firstEventMs)}`,
  ]
    .filter(Boolean)
    .join(' · ')
}

function Facts({
  step,
  side,
  isNamed,
}: {
  step?: ConversationStep
  side: string
  isNamed: boolean
}): JSX.Element {
  if (step === undefined)
    return (
      <div class="facts">
        <b>{side}</b> no such call
      </div>
    )
  return (
    <div class="facts">
      {isNamed && <b>{side}</b>}
      <Line text={step.model ?? step.name} class="model" />
      <span>{factsOf(step)}</span>
      {step.amended && <Badge tone="warn">amended</Badge>}
      <a
        href={hrefTo({ raw: `${side}-${step.number}` })}
        aria-label={`Raw exchange, ${side}, of call ${step.number}`}
      >
        Raw
      </a>
    </div>
  )
}

/** One call, or where two cassettes are compared, the two that stand at one place. */
export function Call({ row, isCompared }: { row: Row; isCompared: boolean }): JSX.Element {
  const { before, after } = row
  const { number, kind, run, continues } = (after ?? before)!
  const differs = isCompared && row.differs
  const pairs = useMemo(
    () =>
      differs
        ? pairBlocks(blocksOf(before), blocksOf(after))
        : blocksOf(after ?? before).map((block) => ({ after: block, differs: false })),
    [row, differs],
  )
  return (
    <article class="card call" aria-label={`Call ${number}`}>
      <header>
        <h3>Call {number}</h3>
        {kind === 'tool' && <Badge tone="quiet">tool</Badge>}
        {run !== undefined && <Line text={run} class="muted" />}
        {continues !== undefined && <span class="muted">continues call {continues}</span>}
        {differs && <Badge tone="info">{!before ? 'new' : !after ? 'gone' : 'differs'}</Badge>}
        {differs && !pairs.some((pair) => pair.differs) && (
          <span class="muted">
            {before?.model === after?.model ? 'in what only the raw exchanges show' : 'in its model'}
          </span>
        )}
      </header>
      {pairs.map((pair) => (
        <BlockView {...pair} />
      ))}
      <footer class={isCompared ? 'sides' : ''}>
        {(isCompared || before) && <Facts step={before} side="before" isNamed={isCompared} />}
        {(isCompared || after) && <Facts step={after} side="after" isNamed={isCompared} />}
      </footer>
    </article>
  )
}
