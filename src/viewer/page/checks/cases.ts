import type { BaselineChange } from '../../../eval/baseline/compare.ts'
import { type CaseResult, type CaseRun, meanScore, scoresByMetric } from '../../../eval/dataset/result.ts'
import type { DatasetCheck } from '../../../project/last-run/model.ts'
import type { Filters } from '../parts/controls.tsx'

export interface CaseRow extends CaseResult {
  /** Its id, or what sets its question apart from the others. */
  name: string
  expected?: string
  regressions: BaselineChange[]
}

/** One metric over the repeats of one case. */
export interface Cell {
  passed: number
  runs: number
  score: number
  regression?: BaselineChange
}

export const CASE_FILTERS: Filters<CaseRow> = {
  failing: ({ passed, runs }) => passed < runs,
  regressed: ({ regressions }) => regressions.length > 0,
  flaky: ({ passed, runs }) => passed > 0 && passed < runs,
}

export function caseRowsOf({ cases, inputs, baseline }: DatasetCheck): CaseRow[] {
  const regressions = new Map(cases.map(({ id }): [string | undefined, BaselineChange[]] => [id, []]))
  for (const change of baseline?.regressions ?? []) regressions.get(change.case)?.push(change)
  const rows = cases.map((each) => ({
    ...each,
    ...inputs[each.id],
    regressions: regressions.get(each.id) ?? [],
  }))
  const names = namesOf(rows)
  return rows.map((row, at) => ({ ...row, name: names[at]! }))
}

const SHORTEST_OPENING = 12

/** A case with no id is named by the start of its question, and all may start alike. */
function namesOf(cases: { id: string; input?: string }[]): string[] {
  const names = cases.map(({ id, input = '' }) => {
    const question = input.replace(/\s+/g, ' ').trim()
    return id.length > SHORTEST_OPENING && question.startsWith(id.slice(0, SHORTEST_OPENING)) ? question : id
  })
  const [first = ''] = names
  let same = 0
  while (
    same < first.length - 1 &&
    names.every((name) => name[same] === first[same] && name.length > same + 1)
  )
    same++
  const start = first.lastIndexOf(' ', same - 1) + 1
  return names.length > 1 && start >= SHORTEST_OPENING ? names.map((name) => `… ${name.slice(start)}`) : names
}

export function cellsOf({ results, regressions }: CaseRow): Map<string, Cell> {
  return new Map(
    [...scoresByMetric(results)].map(([column, scores]) => {
      const { name, about } = scores[0]!
      const regression = regressions.find((change) => change.metricName === name && change.about === about)
      const passed = scores.filter(({ pass }) => pass).length
      return [column, { passed, runs: scores.length, score: meanScore(scores), regression }]
    }),
  )
}

/** Repeats that answered and scored alike, as one with their numbers. Those that failed come first. */
export function foldRepeats(results: CaseRun[]): (CaseRun & { repeats: number[] })[] {
  const folded = new Map<string, CaseRun & { repeats: number[] }>()
  for (const [index, result] of results.entries()) {
    const key = JSON.stringify(result)
    folded.set(key, { ...result, repeats: [...(folded.get(key)?.repeats ?? []), index + 1] })
  }
  return [...folded.values()].sort((a, b) => Number(a.pass) - Number(b.pass))
}

export function textsOf({ id, input, expected, results }: CaseRow): (string | undefined)[] {
  return [
    id,
    input,
    expected,
    ...results.flatMap(({ text, scores }) => [text, ...scores.map(({ reason }) => reason)]),
  ]
}
