import { Text } from '../parts/text.tsx'
import type { JSX } from 'preact'
import { useMemo } from 'preact/hooks'
import { printable } from '../../../base/terminal/printable.ts'
import type { JudgedPair } from '../../../drift/pairwise/pairwise-report.ts'
import type { TriedTest } from '../../../trial/report.ts'
import type { View } from '../../model.ts'
import { SuiteFindings } from '../drift/effects.tsx'
import { Judge, JudgedAnswers, WinRate } from '../drift/judged.tsx'
import { count, searched } from '../format.ts'
import { Figures, usageFigures } from '../parts/figures.tsx'
import { Notice, Gone } from '../parts/notice.tsx'
import { Split } from '../parts/split.tsx'
import { Line } from '../parts/text.tsx'
import { VirtualList } from '../parts/virtual-list.tsx'
import { hrefTo, NO_TEST, route } from '../route.ts'
import { Command } from '../tests/cause.tsx'
import { labelOf, PassRate, TriedTestScreen } from './tried-test.tsx'

/** Two tests of one file may have one title. */
function namesOf(tests: TriedTest[]): Map<TriedTest, string> {
  const counts = new Map<string, number>()
  return new Map(
    tests.map((test) => {
      const name = `${test.file} > ${test.title}`
      const number = counts.set(name, (counts.get(name) ?? 0) + 1).get(name)!
      return [test, number > 1 ? `${name} (${number})` : name]
    }),
  )
}

function Losses({ pairs }: { pairs: JudgedPair[] }): JSX.Element | null {
  if (pairs.length === 0) return null
  return (
    <details>
      <summary>{count(pairs.length, 'pair')} that the new model lost</summary>
      <div class="body">
        {pairs.map((pair) => (
          <>
            <Text text={pair.prompt} most={400} />
            <JudgedAnswers pair={pair} names={{ before: 'recorded', after: 'new' }} />
          </>
        ))}
      </div>
    </details>
  )
}

/** What `llmh try-model` found. */
export function Trial({ report }: { report: NonNullable<View['trial']> }): JSX.Element {
  const { q = '', test: id } = route()
  const { headline, lead, kind, command, startedAt, notes, effects, advice, judge, before, after } = report
  const names = useMemo(() => namesOf(report.tests), [report])
  const idOf = (test: TriedTest): string => names.get(test)!
  const tests = useMemo(
    () => searched(report.tests, q, (test) => [idOf(test), labelOf(test, kind).label]),
    [report, q],
  )
  const places = useMemo(
    () => tests.map((test) => ({ to: { test: idOf(test) }, title: test.title, ...labelOf(test, kind) })),
    [tests],
  )
  const chosen = report.tests.find((test) => idOf(test) === id)
  return (
    <Split places={places} label="Search tests" isChosen={chosen !== undefined}>
      {chosen ? (
        <TriedTestScreen test={chosen} report={report} />
      ) : (
        <VirtualList
          label="Summary"
          items={tests}
          keyOf={idOf}
          rowHeight={32}
          render={(test) => (
            <PassRate test={test} kind={kind}>
              <a href={hrefTo({ ...NO_TEST, test: idOf(test) })}>
                <Line text={idOf(test)} />
              </a>
            </PassRate>
          )}
        >
          <div>
            <h1>{printable(headline)}</h1>
            <p class="lead">{printable(lead)}</p>
            <p class="muted">
              {command === undefined ? (
                'The recorded requests, sent again'
              ) : (
                <span class="code">{printable(command)}</span>
              )}
              , started {new Date(startedAt).toLocaleString()}
            </p>
          </div>
          {id !== undefined && <Gone />}
          <SuiteFindings effects={effects} />
          {advice.map(({ lead: label, line }) => (
            <Command label={label} command={line} />
          ))}
          <Judge judge={judge} />
          {judge?.tasks.map((task) => (
            <div class="card rates">
              <Line text={task.taskType} />
              <WinRate task={task} />
            </div>
          ))}
          <Losses pairs={judge?.pairs.filter(({ winner }) => winner === 'before') ?? []} />
          <Figures figures={after.calls > 0 ? usageFigures(before, after, 'Calls a run') : []} />
          {notes.map((note) => (
            <Notice tone="info" text={note} />
          ))}
          <h2>{kind === 'tests' ? 'Pass rates, with 95% intervals' : 'Tests'}</h2>
        </VirtualList>
      )}
    </Split>
  )
}
