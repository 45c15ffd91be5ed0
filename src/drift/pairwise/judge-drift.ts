import { counted } from '../../base/terminal/printable.ts'
import type { DriftReport } from '../drift-report.ts'
import type { Pair } from '../pair-samples.ts'
import type { Judge } from './choose-judge.ts'
import { judgeAnswers, withVerdicts } from './judge-answers.ts'

function isChecked({ before, after }: Pair): boolean {
  return [...before, ...after].every(({ passed }) => typeof passed === 'boolean')
}

/** Adds the judge's verdicts on the prompts that have no check, or on `all`. */
export async function judgeDrift(
  report: DriftReport,
  pairs: readonly Pair[],
  judge: Judge,
  all = false,
): Promise<DriftReport> {
  const answers = pairs
    .filter((pair) => all || !isChecked(pair))
    .map(({ before, after, ...prompt }) => ({
      ...prompt,
      before: before.map(({ response }) => response),
      after: after.map(({ response }) => response),
    }))
  const left = pairs.length - answers.length
  const note = `Not judged: ${counted(left, 'prompt')} with a check. To judge those too, add --judge-all.`
  const noted = left === 0 ? report : { ...report, notes: [...report.notes, note] }
  return answers.length === 0 ? noted : withVerdicts(noted, await judgeAnswers(answers, judge, report.alpha))
}
