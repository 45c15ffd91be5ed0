import type { ComponentChildren, JSX } from 'preact'
import { passedOf, rankingClaim, realDifferences, standingRows } from '../../../eval/compare/figures.ts'
import type { Ranking } from '../../../eval/compare/ranking.ts'
import { AnswerView } from '../drift/answers.tsx'
import { count, whole } from '../format.ts'
import { Notice } from '../parts/notice.tsx'
import { Line, Text } from '../parts/text.tsx'
import { VirtualList } from '../parts/virtual-list.tsx'

/** The first row is the header. */
export function Table({ rows: [head = [], ...rows] }: { rows: string[][] }): JSX.Element {
  return (
    <div class="card table">
      <table>
        <thead>
          <tr>
            {head.map((text) => (
              <th scope="col">{text}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr>
              {row.map((text) => (
                <td>{text}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  )
}

/** A case's name, and its question where that is another text. */
export function Question({ id, input }: { id: string; input?: string }): JSX.Element | null {
  return input === undefined || input === id ? null : <Text text={input} most={700} />
}

/** Several results of one data set: their order, and then the cases that part them. */
export function RankingView({
  ranking,
  children,
}: {
  ranking: Ranking
  children: ComponentChildren
}): JSX.Element {
  const { standings, parting, cases, notes } = ranking
  return (
    <VirtualList
      label="Ranking"
      items={parting}
      keyOf={({ id }) => id}
      rowHeight={200}
      render={({ id, input, sides }) => (
        <article class="card">
          <header>
            <h3>
              <Line text={id} />
            </h3>
          </header>
          <div class="body">
            <Question id={id} input={input} />
            <div class="sides several">
              {sides.map((side, at) => {
                const { text, pass, failures } = side.runs.find((run) => !run.pass) ?? side.runs[0]!
                const tally = side.runs.length > 1 ? `, ${passedOf(side)} pass` : ''
                return (
                  <AnswerView name={standings[at]!.name + tally} answer={{ text, pass, reasons: failures }} />
                )
              })}
            </div>
          </div>
        </article>
      )}
    >
      {children}
      <Notice tone="info" text={[rankingClaim(ranking), ...realDifferences(ranking), ...notes].join('\n')} />
      <Table rows={standingRows(ranking)} />
      <div class="toolbar">
        <h2>
          They differ on {whole(parting.length)} of {count(cases, 'case')}
        </h2>
      </div>
    </VirtualList>
  )
}
