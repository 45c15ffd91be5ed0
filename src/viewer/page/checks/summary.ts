import type { Check } from '../../../project/last-run/model.ts'
import { count, percent, whole } from '../format.ts'

/** A line for a check that failed or has scores. */
export function checkSummary(check: Check): string[] {
  if (check.kind === 'golden')
    return check.pass
      ? []
      : [`Golden ${check.path} did not pass${check.isOutdated ? ', and has been replaced since' : ''}.`]
  const fell = check.baseline?.regressions.length
  const baseline = fell ? ` ${count(fell, 'score')} fell from the baseline.` : ''
  if (check.kind === 'dataset')
    return [
      `Data set: ${whole(check.passed)} of ${count(check.runs, 'run')} passed (${percent(check.passRate)}).${baseline}`,
      ...(check.errors ?? []),
    ]
  const failed = check.scores.filter(({ pass }) => !pass)
  return [
    `Evaluation: ${check.scores.length - failed.length} of ${count(check.scores.length, 'metric')} passed.${baseline}`,
    ...failed.map(({ name, reason }) => `${name}: ${reason}`),
  ]
}
