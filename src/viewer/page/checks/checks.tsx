import { type ComponentChildren, type JSX, toChildArray } from 'preact'
import type { EvaluationCheck, GoldenCheck } from '../../../project/last-run/model.ts'
import { Badge, type Tone } from '../parts/badge.tsx'
import { Diff, EditView } from '../parts/diff.tsx'
import { Line, Text, Message } from '../parts/text.tsx'
import type { ListedTest } from '../tests/entries.ts'
import { BaselineChanges, Scores } from './scores.tsx'

interface CardProps {
  kind: string
  path?: string
  tone: Tone
  label: string
  children?: ComponentChildren
}

function CheckCard({ kind, path, tone, label, children }: CardProps): JSX.Element {
  return (
    <article class="card" aria-label={kind}>
      <header>
        <h3>{kind}</h3>
        {path && <Line text={path} class="muted grow" />}
        <span class="badges">
          <Badge tone={tone}>{label}</Badge>
        </span>
      </header>
      {toChildArray(children).length > 0 && <div class="body">{children}</div>}
    </article>
  )
}

const outcomeOf = (pass: boolean): Pick<CardProps, 'tone' | 'label'> =>
  pass ? { tone: 'good', label: 'passed' } : { tone: 'bad', label: 'failed' }

function GoldenCard({ pass, path, detail, before, after, isOutdated }: GoldenCheck): JSX.Element {
  if (isOutdated)
    return <CheckCard kind="Golden" path={path} tone="info" label="replaced since the last run" />
  return (
    <CheckCard kind="Golden" path={path} {...outcomeOf(pass)}>
      {detail && <Message text={detail} />}
      {after !== undefined && <Diff before={before} after={after} />}
    </CheckCard>
  )
}

function EvaluationCard({ pass, text, scores, baseline }: EvaluationCheck): JSX.Element {
  const hasMoved = baseline && baseline.regressions.length + baseline.improvements.length > 0
  return (
    <CheckCard kind="Evaluation" path={baseline?.path} {...outcomeOf(pass && !baseline?.hasRegression)}>
      <div class="bubble">
        <Text text={text} />
      </div>
      <Scores scores={scores} />
      {hasMoved && <div class="label">Against the baseline</div>}
      {hasMoved && (
        <BaselineChanges regressions={baseline.regressions} improvements={baseline.improvements} />
      )}
    </CheckCard>
  )
}

/** What the last run checked in a test, and how its goldens and baselines have changed. */
export function Checks({ entry: { run, goldens, baselines } }: { entry: ListedTest }): JSX.Element {
  return (
    <>
      {run?.checks.map((check) => {
        if (check.kind === 'evaluation') return <EvaluationCard {...check} />
        const isShownBelow =
          check.kind === 'golden' && goldens.some(({ id, after }) => id === check.path && after?.path !== id)
        return check.kind === 'golden' && !isShownBelow && <GoldenCard {...check} />
      })}
      {goldens.map(({ id, status, mode, edits }) => (
        <CheckCard
          kind="Golden"
          path={id}
          tone={status === 'changed' ? 'warn' : 'info'}
          label={`${status} · ${mode}`}
        >
          {edits.length > 0 && edits.map((edit) => <EditView edit={edit} />)}
        </CheckCard>
      ))}
      {baselines.map(({ id, status, comparison }) => (
        <CheckCard kind="Baseline" path={id} tone={comparison.hasRegression ? 'bad' : 'info'} label={status}>
          <BaselineChanges {...comparison} />
        </CheckCard>
      ))}
    </>
  )
}
