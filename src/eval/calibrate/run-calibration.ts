import { needOptions } from '../arguments.ts'
import { checkPace, type DatasetHost, type Pace, runCases } from '../dataset/run-cases.ts'
import { isMetric, runMetric, toMetric } from '../evaluate.ts'
import type { Metric } from '../metric.ts'
import { scorer, type Scorer } from '../metrics/custom.ts'
import { agreementOf, countsOf } from './agreement.ts'
import type { Calibration } from './calibration.ts'
import { describeCalibration, fewLabelsNotes } from './describe.ts'
import { type LabelledCase, readLabelledCases } from './labelled-cases.ts'
import { crossValidate, fitThreshold, type Scored } from './threshold.ts'

/** A metric, a scorer, or a function that makes each case's metric from its `input` and `expected`. */
// A file's fields are whatever its author wrote.
// oxlint-disable-next-line typescript/no-explicit-any
export type Calibrated = Metric | Scorer | ((given: Record<'input' | 'expected', any>) => Metric)

export type LabelledCases = string | URL | readonly LabelledCase[]

const WHERE = 'calibrate'
const FEWEST_TO_FIT = 5

/** A scorer and a maker of metrics take the same argument, and only what they return tells them apart. */
function metricOf(given: Calibrated): Metric {
  if (typeof given !== 'function') return toMetric(WHERE, given)
  const name = given.name || 'Scorer'
  return {
    name,
    evaluate(text, context = {}) {
      const either: Scorer = async (args) => {
        const result = await given(args)
        return isMetric(result) ? runMetric(result, text, context) : result
      }
      return scorer(Object.defineProperty(either, 'name', { value: name })).evaluate(text, context)
    },
  }
}

type Suggestion = Pick<Calibration, 'bestThreshold' | 'crossValidated' | 'notes'>

function suggestThreshold(
  cases: Scored[],
  { kappa, counts }: Pick<Calibration, 'kappa' | 'counts'>,
): Suggestion {
  const none = (why: string): Suggestion => ({ notes: [`No threshold is suggested: ${why}.`] })
  if (cases.every(({ pass, score }) => score === Number(pass))) return { notes: [] }
  if (Math.min(counts.good, counts.bad) < FEWEST_TO_FIT)
    return none(`that takes ${FEWEST_TO_FIT} labels of each kind`)
  const crossValidated = crossValidate(cases)
  if (crossValidated.intervals.kappa[0] <= 0)
    return { ...none('on cases that were held out, none did clearly better than guessing'), crossValidated }
  if (crossValidated.kappa < kappa)
    return { ...none('on cases that were held out, none did as well as the present one'), crossValidated }
  return { bestThreshold: fitThreshold(cases), crossValidated, notes: [] }
}

export async function runCalibration(
  given: Calibrated,
  source: LabelledCases,
  options: Pace,
  host: DatasetHost,
): Promise<Calibration> {
  const metrics = [metricOf(given)]
  needOptions(WHERE, options, ['concurrency', 'progress'])
  checkPace(WHERE, options)
  const cases = await readLabelledCases(source, host.root)
  const jobs = cases.map((each) => ({ each, metrics, repeat: 1 }))
  const runs = await runCases(jobs, ({ output }: LabelledCase) => output, options, host)
  const judged = cases.map(({ id, place, label }, index) => {
    const { pass, score, reason } = runs[index]!.scores[0]!
    return {
      id,
      place,
      output: runs[index]!.text,
      label,
      pass,
      score,
      ...(reason !== undefined && { reason }),
    }
  })
  const agreement = agreementOf(countsOf(judged))
  const { notes, ...suggestion } = suggestThreshold(judged, agreement)
  const calibration = {
    ...agreement,
    disagreements: judged
      .filter(({ label, pass }) => label !== pass)
      .sort((a, b) => Number(b.pass) - Number(a.pass)),
    ...suggestion,
    notes: [...fewLabelsNotes(agreement), ...notes],
  }
  return { ...calibration, summary: host.scrub(describeCalibration(runs[0]!.scores[0]!.name, calibration)) }
}
