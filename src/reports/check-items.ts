import { showPercent, showScore } from '../base/figures.ts'
import { table, truncate } from '../base/terminal/text.ts'
import type { CaseResult } from '../eval/dataset/result.ts'
import type { Score } from '../eval/metric.ts'
import { labelOf } from '../eval/show.ts'
import type { BaselineCheck, DatasetCheck, EvaluationCheck, RunTest } from '../project/last-run/model.ts'
import { andMore, type Detail, type Item, line } from './outline.ts'
import { baselineCounts, baselineTable, testLine } from './shared-sections.ts'

const LONGEST_ANSWER = 300

const answerLine = (text: string): Detail => line`Answer: ${truncate(text, LONGEST_ANSWER)}`

function verdictOf({
  pass,
  baseline,
  isUngated,
}: Pick<DatasetCheck, 'pass' | 'baseline' | 'isUngated'>): string {
  return !pass
    ? 'fails'
    : baseline?.hasRegression
      ? 'fell below its baseline'
      : isUngated
        ? 'is scored'
        : 'passes'
}

function failedLines(scores: Score[]): Detail[] {
  return scores
    .filter(({ pass }) => !pass)
    .map((score) => line`Fails ${labelOf(score)}: ${truncate(score.reason ?? '', LONGEST_ANSWER)}`)
}

function baselineDetails(baseline: BaselineCheck | undefined, most: number): Detail[] {
  if (baseline === undefined) return []
  if (baseline.metrics.length === 0) return [line`The baseline ${baseline.name} is new.`]
  const moved = baseline.regressions.length + baseline.improvements.length > 0
  return [
    line`Against the baseline ${baseline.name}: ${[baselineCounts(baseline)]}`,
    ...(moved ? [baselineTable(baseline, most)] : []),
  ]
}

function evaluationItem(
  test: RunTest,
  { pass, scores, text, baseline }: EvaluationCheck,
  most: number,
): Item {
  const all = scores.map(({ name, score }) => `${name} ${showScore(score)}`).join(', ')
  const showsAnswer = text !== '' && (!pass || baseline?.hasRegression)
  return {
    line: line`${testLine(test)} ${[verdictOf({ pass, baseline })]}: ${all}`,
    details: [
      ...failedLines(scores),
      ...(showsAnswer ? [answerLine(text)] : []),
      ...baselineDetails(baseline, most),
    ],
  }
}

function caseDetails({ id, passed, runs, results }: CaseResult): Detail[] {
  const { scores = [], text = '' } = results.find(({ pass }) => !pass) ?? results[0] ?? {}
  return [line`Case ${id} passes ${passed}/${runs}`, { details: [...failedLines(scores), answerLine(text)] }]
}

function datasetItem(test: RunTest, check: DatasetCheck, most: number): Item {
  const { passed, runs, passRate, metrics, cases, failures, baseline } = check
  const stored = new Map(baseline?.metrics.map((metric) => [metric.name, metric]))
  const rows = metrics.map(({ name, passRate: rate, meanScore }) => {
    const old = stored.get(name)
    const was = old === undefined ? [] : [showPercent(old.passRate), showScore(old.meanScore)]
    return [name, showPercent(rate), showScore(meanScore), ...was]
  })
  const head = ['Metric', 'Passes', 'Mean', ...(stored.size > 0 ? ['Baseline passes', 'Baseline mean'] : [])]
  const regressed = new Set(baseline?.regressions.map((change) => change.case))
  const failing = cases
    .filter((each) => each.passed < each.runs || regressed.has(each.id))
    .sort((a, b) => Number(regressed.has(b.id)) - Number(regressed.has(a.id)) || a.passRate - b.passRate)
  return {
    line: line`${testLine(test)} ${[verdictOf(check)]}: ${passed} of ${runs} runs pass (${[showPercent(passRate)]})`,
    details: [
      ...failures.map((failure) => line`${failure}`),
      { text: table([head, ...rows]) },
      ...baselineDetails(baseline, most),
      ...failing.slice(0, most).flatMap(caseDetails),
      ...andMore(failing.length - most),
    ],
  }
}

/** Every evaluation and data set of a run, those that fail or have regressed first. */
export function evaluationItems(tests: RunTest[], most: number): Item[] {
  const rankOf = ({ pass, baseline, kind }: EvaluationCheck | DatasetCheck): number =>
    !pass || baseline?.hasRegression ? 0 : kind === 'dataset' || baseline ? 1 : 2
  return tests
    .flatMap((test) => test.checks.flatMap((check) => (check.kind === 'golden' ? [] : { test, check })))
    .sort((a, b) => rankOf(a.check) - rankOf(b.check))
    .map(({ test, check }) =>
      check.kind === 'dataset' ? datasetItem(test, check, most) : evaluationItem(test, check, most),
    )
}
