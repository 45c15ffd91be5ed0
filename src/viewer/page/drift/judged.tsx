import type { JSX } from 'preact'
import type { JudgedPair, JudgedTask, PairwiseReport } from '../../../drift/pairwise/pairwise-report.ts'
import { percent } from '../format.ts'
import { Badge } from '../parts/badge.tsx'
import { Interval } from '../parts/interval.tsx'
import { Line, Text } from '../parts/text.tsx'
import { Answers } from './answers.tsx'

const VERDICTS = {
  better: ['good', 'better'],
  worse: ['bad', 'worse'],
  'not-detected': ['quiet', 'no difference detected'],
  'too-few-prompts': ['warn', 'too few prompts'],
} as const

/** A judge's tally for one task type. The line on the axis is an even match. */
export function WinRate({ task }: { task?: JudgedTask }): JSX.Element | null {
  if (task === undefined) return null
  const { wins, ties, losses, winRate, interval, verdict } = task
  const [tone, label] = VERDICTS[verdict]
  return (
    <div class="rate">
      <span class="strong">
        judge: {wins} won, {ties} tied, {losses} lost
      </span>
      <Interval value={winRate} interval={interval} axis={[0, 1]} mark={0.5} tone={tone} />
      <span>
        win rate {percent(winRate)} (95% interval {interval.map(percent).join(' to ')}){' '}
        <Badge tone={tone}>{label}</Badge>
      </span>
    </div>
  )
}

/** Who judged, by what, and the tally over everything. */
export function Judge({ judge }: { judge?: PairwiseReport }): JSX.Element | null {
  if (judge === undefined) return null
  return (
    <article class="card">
      <header>
        <h3>
          <Line text={`Judged by ${judge.model}`} />
        </h3>
      </header>
      <div class="rates">
        <div class="muted">
          <Text text={judge.rubric} most={300} />
        </div>
        <WinRate task={judge.overall} />
      </div>
    </article>
  )
}

export function JudgedAnswers({
  pair,
  names,
}: {
  pair: JudgedPair
  names: { before: string; after: string }
}): JSX.Element {
  const { before, after, winner, consistent, reasons } = pair
  const tie = consistent ? 'a tie' : 'a tie, as the verdict changed with the order'
  return (
    <>
      <Answers before={[{ text: before }]} after={[{ text: after }]} names={names} />
      <div class="judged muted">
        <Badge tone={winner === 'tie' ? 'quiet' : winner === 'after' ? 'good' : 'bad'}>
          {winner === 'tie' ? tie : winner === 'after' ? 'the new answer won' : 'the new answer lost'}
        </Badge>
        <Text text={`With the old answer first: ${reasons[0]}\nWith the new one first: ${reasons[1]}`} />
      </div>
    </>
  )
}
