import type { JSX } from 'preact'
import { useMemo } from 'preact/hooks'
import { printable } from '../../../base/terminal/printable.ts'
import type { TriedTest } from '../../../drift/try-model/test-trial/report.ts'
import type { View } from '../../model.ts'
import { count, matches } from '../format.ts'
import { Figures } from '../parts/figures.tsx'
import { Notice } from '../parts/notice.tsx'
import { Split } from '../parts/split.tsx'
import { Line } from '../parts/text.tsx'
import { VirtualList } from '../parts/virtual-list.tsx'
import { hrefTo, NO_TEST, route } from '../route.ts'
import { PassRate, runFigures, TriedTestScreen, VERDICTS } from './tried-test.tsx'

const idOf = ({ file, title }: TriedTest): string => `${file} > ${title}`

/** What `llmh try-model -- COMMAND` found. */
export function Trial({ report }: { report: NonNullable<View['trial']> }): JSX.Element {
  const { q = '', test: id } = route()
  const { headline, command, samplesRun, startedAt, notes, before, after } = report
  const tests = useMemo(
    () => report.tests.filter((test) => matches(q, [idOf(test), VERDICTS[test.verdict].label])),
    [report, q],
  )
  const places = useMemo(
    () => tests.map((test) => ({ to: { test: idOf(test) }, title: test.title, ...VERDICTS[test.verdict] })),
    [tests],
  )
  const chosen = report.tests.find((test) => idOf(test) === id)
  return (
    <Split places={places} label="Search tests" isChosen={chosen !== undefined}>
      {chosen ? (
        <TriedTestScreen test={chosen} />
      ) : (
        <VirtualList
          label="Summary"
          items={tests}
          keyOf={idOf}
          rowHeight={32}
          render={(test) => (
            <PassRate test={test}>
              <a href={hrefTo({ ...NO_TEST, test: idOf(test) })}>
                <Line text={test.title} />
              </a>
            </PassRate>
          )}
        >
          <div>
            <h1>{headline}</h1>
            <p class="muted">
              {count(samplesRun, 'live run')} of <span class="code">{printable(command)}</span>, started{' '}
              {new Date(startedAt).toLocaleString()}
            </p>
          </div>
          <Figures figures={after.calls > 0 ? runFigures(before, after) : []} />
          {notes.map((note) => (
            <Notice tone="info" text={note} />
          ))}
          <h2>Pass rates, with 95% intervals</h2>
        </VirtualList>
      )}
    </Split>
  )
}
