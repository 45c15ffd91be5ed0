import type { JSX } from 'preact'
import { useMemo } from 'preact/hooks'
import { printable } from '../../../base/terminal/printable.ts'
import type { PromptDrift } from '../../../drift/drift-report.ts'
import type { JudgedPair } from '../../../drift/pairwise/pairwise-report.ts'
import type { DriftView } from '../../model.ts'
import { searched } from '../format.ts'
import { Badge } from '../parts/badge.tsx'
import { ChangeList } from '../parts/changes.tsx'
import { FilterBar, filtered, type Filters, Search } from '../parts/controls.tsx'
import { Notice } from '../parts/notice.tsx'
import { Line, Text } from '../parts/text.tsx'
import { VirtualList } from '../parts/virtual-list.tsx'
import { hrefTo, route } from '../route.ts'
import { Answers, type SideAnswer } from './answers.tsx'
import { reachOf } from './effects.tsx'
import { Judge, JudgedAnswers } from './judged.tsx'
import { Task } from './task.tsx'

const answersOf = (samples: PromptDrift['before']): SideAnswer[] =>
  samples.map(({ response, passed }) => ({ text: response, pass: passed }))

const failedShare = (samples: PromptDrift['before']): number =>
  samples.filter(({ passed }) => passed === false).length / samples.length

function pairsByPrompt(judge: DriftView['judge']): Map<string, JudgedPair[]> {
  const pairs = new Map<string, JudgedPair[]>()
  for (const pair of judge?.pairs ?? []) pairs.set(pair.promptId, [...(pairs.get(pair.promptId) ?? []), pair])
  return pairs
}

function Prompt({
  prompt,
  pairs,
  report,
}: {
  prompt: PromptDrift
  pairs?: JudgedPair[]
  report: DriftView
}): JSX.Element {
  const { promptId, taskType, drift, before, after } = prompt
  const isAllJudged =
    pairs?.length === Math.max(before.length, after.length) && after[0]?.passed === undefined
  return (
    <article class="card">
      <header>
        <h3>
          <Line text={promptId} />
        </h3>
        <Line text={taskType} class="muted" />
        <span class="badges">
          <Badge tone={drift > report.threshold ? 'warn' : 'quiet'}>drift {drift.toFixed(3)}</Badge>
        </span>
      </header>
      <div class="body">
        <Text text={prompt.prompt} most={400} />
        <ChangeList changes={prompt.changes ?? []} most={3} />
        {pairs?.map((pair) => (
          <JudgedAnswers pair={pair} names={report} />
        ))}
        {!isAllJudged && <Answers before={answersOf(before)} after={answersOf(after)} names={report} />}
      </div>
    </article>
  )
}

export function Drift({ report }: { report: DriftView }): JSX.Element {
  const { q = '', open, show } = route()
  const { before, after, headline, method, notes, tasks, prompts, threshold, judge } = report
  const judged = useMemo(() => pairsByPrompt(judge), [judge])
  const hasWinner =
    (winner: JudgedPair['winner']) =>
    ({ promptId }: PromptDrift) =>
      judged.get(promptId)?.some((pair) => pair.winner === winner) ?? false
  const filters: Filters<PromptDrift> = {
    flagged: ({ drift }) => drift > threshold,
    'less accurate': (prompt) => failedShare(prompt.after) > failedShare(prompt.before),
    ...(judge && { lost: hasWinner('before'), won: hasWinner('after') }),
  }
  const textsOf = (each: PromptDrift): string[] => [
    each.promptId,
    each.prompt,
    ...[...each.before, ...each.after].map(({ response }) => response),
  ]
  const isListed = ({ taskType }: PromptDrift): boolean => open === undefined || taskType === open
  const found = useMemo(() => searched(prompts.filter(isListed), q, textsOf), [prompts, q, open])
  const reach = reachOf(tasks.flatMap(({ effects }) => effects))
  return (
    <section class="screen">
      <VirtualList
        label="Drift"
        items={useMemo(() => filtered(found, filters), [found, show])}
        keyOf={({ promptId }) => promptId}
        rowHeight={320}
        render={(prompt) => <Prompt prompt={prompt} pairs={judged.get(prompt.promptId)} report={report} />}
        empty="No prompt fits."
      >
        <div>
          <h1>{headline}</h1>
          <p class="muted">
            <b>{printable(`${before} → ${after}`)}</b>. {method}
          </p>
        </div>
        {notes.map((note) => (
          <Notice tone="info" text={note} />
        ))}
        {tasks.map((task) => (
          <Task
            task={task}
            reach={reach}
            judged={judge?.tasks.find(({ taskType }) => taskType === task.taskType)}
          />
        ))}
        <Judge judge={judge} />
        <div class="toolbar">
          <h2>Answers, worst first</h2>
          {open !== undefined && (
            <a class="button" href={hrefTo({ open: '' })}>
              Only <Line text={open} /> ×
            </a>
          )}
          <FilterBar items={found} filters={filters} />
          <Search name="q" label="Search prompts and answers" />
        </div>
      </VirtualList>
    </section>
  )
}
