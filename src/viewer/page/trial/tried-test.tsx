import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import { printable } from '../../../base/terminal/printable.ts'
import type { Reply } from '../../../compare/run.ts'
import type { TestFailure, TestVerdict, TrialReport, TriedTest } from '../../../trial/report.ts'
import { Answers } from '../drift/answers.tsx'
import { count, jsonText, percent } from '../format.ts'
import { Badge, type Tone } from '../parts/badge.tsx'
import { ChangeList, OtherRuns } from '../parts/changes.tsx'
import { Figures, usageFigures } from '../parts/figures.tsx'
import { Interval } from '../parts/interval.tsx'
import { Notice } from '../parts/notice.tsx'
import { Line } from '../parts/text.tsx'
import { VirtualList } from '../parts/virtual-list.tsx'

const LABELS: Record<TestVerdict, { tone: Tone; label: string }> = {
  broken: { tone: 'bad', label: 'broken' },
  undecided: { tone: 'warn', label: 'undecided' },
  flaky: { tone: 'info', label: 'flaky' },
  untried: { tone: 'info', label: 'not tried' },
  'failed-before': { tone: 'info', label: 'fails in replay' },
  passed: { tone: 'good', label: 'passed' },
}

export function labelOf(
  { verdict, isChanged }: TriedTest,
  kind: TrialReport['kind'],
): { tone: Tone; label: string } {
  if (isChanged && (kind === 'requests' || verdict !== 'broken')) return { tone: 'bad', label: 'changed' }
  return kind === 'requests' && verdict === 'passed' ? { tone: 'good', label: 'unchanged' } : LABELS[verdict]
}

export function PassRate({
  test,
  kind,
  children,
}: {
  test: TriedTest
  kind: TrialReport['kind']
  children: JSX.Element
}): JSX.Element {
  const { passed, runs, passRate, interval, control } = test
  const { tone, label } = labelOf(test, kind)
  const isRated = kind === 'tests' && passRate !== undefined
  return (
    <div class="rate">
      {children}
      {isRated ? <Interval value={passRate} interval={interval} axis={[0, 1]} tone={tone} /> : <span />}
      <span>
        <Badge tone={tone}>{label}</Badge>{' '}
        <b>{runs === 0 ? 'No live run' : isRated ? `${passed}/${runs} passed` : count(runs, 'run')}</b>
        {isRated && interval && <span class="muted"> ({interval.map(percent).join(' to ')})</span>}
        {isRated && control && (
          <span class="muted">
            , control {control.passed}/{control.runs}
          </span>
        )}
      </span>
    </div>
  )
}

const textOf = (replies: Reply[]): string =>
  replies
    .flatMap(({ text, error, toolCalls }) => [
      error ?? text,
      ...toolCalls.map((call) => `${call.name}(${jsonText(call.arguments)})`),
    ])
    .filter(Boolean)
    .join('\n')

const MOST_PARTS = 30

/**
 * Each case's whole run, since after the first difference two runs no longer answer the same requests. Of several
 * cases, those that are answered alike are only counted.
 */
function Replies({ recorded, live }: { recorded: Reply[]; live: Reply[] }): JSX.Element {
  const [most, setMost] = useState(MOST_PARTS)
  const all = [...new Set([...recorded, ...live].map(({ part }) => part))].map((part) => {
    const [before, after] = [recorded, live].map((replies) => replies.filter((reply) => reply.part === part))
    return { part, before: before!, after: after! }
  })
  const parts = all.filter(({ before, after }) => all.length === 1 || textOf(before) !== textOf(after))
  const numbered = (replies: Reply[]): string =>
    replies.length < 2
      ? textOf(replies)
      : replies.map((reply, at) => `Call ${at + 1}: ${textOf([reply])}`).join('\n')
  return (
    <>
      {parts.slice(0, most).map(({ part, before, after }) => (
        <div>
          {part !== undefined && <Line text={part} class="strong" />}
          <Answers
            before={[{ text: numbered(before) }]}
            after={[{ text: numbered(after) }]}
            names={{ before: 'recorded', after: 'live' }}
          />
        </div>
      ))}
      {parts.length > most && (
        <button class="more" onClick={() => setMost(Infinity)}>
          {count(parts.length - most, 'more case')}
        </button>
      )}
      {parts.length < all.length && (
        <p class="muted">{count(all.length - parts.length, 'case')} got the recorded replies.</p>
      )}
    </>
  )
}

function Failure({ failure, recorded }: { failure: TestFailure; recorded: Reply[] }): JSX.Element {
  const { samples, message, changes, replies } = failure
  const own = new Set([undefined, ...recorded.map(({ part }) => part)])
  return (
    <article class="card">
      <header>
        <h3>
          {samples.length === 1 ? 'Run' : 'Runs'} {samples.join(', ')}
        </h3>
        {changes.length === 0 && <span>got the same replies as the recording</span>}
      </header>
      <div class="body">
        <Notice tone="bad" text={message} />
        <ChangeList
          most={6}
          changes={changes
            .filter(({ kind }) => kind !== 'reworded')
            .map((change) =>
              own.has(change.part) ? { ...change, before: undefined, after: undefined } : change,
            )}
        />
        {textOf(recorded) !== textOf(replies) && <Replies recorded={recorded} live={replies} />}
      </div>
    </article>
  )
}

/** A test's verdict, and for each way in which it failed, the live replies beside the recorded ones. */
export function TriedTestScreen({
  test,
  report: { kind },
}: {
  test: TriedTest
  report: TrialReport
}): JSX.Element {
  const { title, file, reason, changes, failures, providerErrors, control, recorded, live, before, after } =
    test
  const source = control?.source === 'samples' ? 'sample' : 'live run'
  return (
    <VirtualList
      label="Test"
      items={failures}
      keyOf={(failure) => `${failures.indexOf(failure)}`}
      rowHeight={300}
      render={(failure) => <Failure failure={failure} recorded={recorded} />}
    >
      <div>
        <h1>{printable(title)}</h1>
        <Line text={file} class="muted" />
      </div>
      <div class="card rates">
        <PassRate test={test} kind={kind}>
          <b>Live runs</b>
        </PassRate>
      </div>
      {reason && <Notice tone="warn" text={reason} />}
      <Figures figures={usageFigures(before, after, 'Calls a run')} />
      {[...new Set(providerErrors)].map((error) => (
        <Notice tone="warn" text={`Not counted, since the provider failed: ${error}`} />
      ))}
      {failures.length === 0 && <ChangeList changes={changes} />}
      {failures.length + changes.length === 0 && live.length > 0 && (
        <Replies recorded={recorded} live={live} />
      )}
      <OtherRuns
        label={`The control: ${count(control?.runs ?? 0, source)} of the recorded model`}
        runs={control?.replies.map((replies) => ({ text: textOf(replies) })) ?? []}
      />
    </VirtualList>
  )
}
