import { sha256 } from '../../base/sha256.ts'
import { counted } from '../../base/terminal/printable.ts'
import { wilson } from '../../compare/stats/intervals.ts'
import { badArgument, needOptions } from '../arguments.ts'
import { badCase, type Case, type CaseKind, readCases } from '../dataset/cases.ts'
import { checkPace, type DatasetHost, type Pace, runCases } from '../dataset/run-cases.ts'
import { isMetric, runMetric, toMetric } from '../evaluate.ts'
import { type Metric, reaches, ROUNDING } from '../metric.ts'
import { scorer, type Scorer } from '../metrics/custom.ts'
import { show } from '../show.ts'
import type { Agreement, Calibration } from './calibration.ts'
import { describeCalibration, fewLabelsNotes } from './describe.ts'

type Counts = Agreement['counts']

export function countsOf(cases: readonly { label: boolean; pass: boolean }[]): Counts {
  const good = cases.filter(({ label }) => label)
  return {
    good: good.length,
    bad: cases.length - good.length,
    falsePasses: cases.filter(({ label, pass }) => pass && !label).length,
    falseFails: good.filter(({ pass }) => !pass).length,
  }
}

/** An agreement on kappa's scale, where 0 is that of a metric which passes as often, but blindly. */
function beyondChance(agreement: number, { good, bad, falsePasses, falseFails }: Counts): number {
  const [total, passes] = [good + bad, good - falseFails + falsePasses]
  const chance = (good * passes + bad * (total - passes)) / total ** 2
  return Math.max(-1, (agreement - chance) / (1 - chance))
}

export function kappaOf(counts: Counts): number {
  const { good, bad, falsePasses, falseFails } = counts
  return beyondChance((good + bad - falsePasses - falseFails) / (good + bad), counts)
}

/** There are labels of both kinds. */
export function agreementOf(counts: Counts): Agreement {
  const { good, bad, falsePasses, falseFails } = counts
  const agreed = good + bad - falsePasses - falseFails
  const [low, high] = wilson(agreed, good + bad)
  return {
    agreement: agreed / (good + bad),
    kappa: kappaOf(counts),
    falsePassRate: falsePasses / bad,
    falseFailRate: falseFails / good,
    intervals: {
      agreement: [low, high],
      // The usual standard error of kappa is zero at full agreement, even over four labels.
      kappa: [beyondChance(low, counts), beyondChance(high, counts)],
      falsePassRate: wilson(falsePasses, bad),
      falseFailRate: wilson(falseFails, good),
    },
    counts,
  }
}

interface LabelledCase {
  /** An answer: text, a JSON value or an SDK's response. */
  output: unknown
  /** Whether you hold the answer to be good. */
  label: boolean
  input?: unknown
  expected?: unknown
  id?: string | number
}

// One question often has a good answer and a bad one, so it is the answer that names a case.
const LABELLED: CaseKind = { subject: 'output', columns: ['id', 'input', 'expected', 'output', 'label'] }

function labelOf({ place, values: { label } }: Case): boolean {
  const written = ['string', 'number', 'boolean'].includes(typeof label) ? String(label).trim() : ''
  if (/^(?:true|yes|y|1(?:\.0)?|pass|good)$/i.test(written)) return true
  if (/^(?:false|no|n|0(?:\.0)?|fail|bad)$/i.test(written)) return false
  const problem = (label ?? '') === '' ? 'this case has no label' : `the label ${show(label)} is not known`
  throw badCase(place, `${problem}. Give it the label true for a good answer, or false for a bad one.`)
}

async function readLabelledCases(source: unknown, root: string): Promise<(Case & { label: boolean })[]> {
  const cases = (await readCases(source, root, LABELLED)).map((each) => {
    if (each.values.output === undefined)
      throw badCase(each.place, 'this case has no output. Put the answer to be judged in a field "output".')
    return { ...each, label: labelOf(each) }
  })
  const { label, place } = cases[0]!
  if (cases.every(({ values }) => values.output === ''))
    throw badCase(place, 'every output is blank. Put the answers to be judged in the field "output".')
  if (cases.some((each) => each.label !== label)) return cases
  throw badArgument(
    'calibrate',
    `every label is ${label} (${counted(cases.length, 'case')}), so a metric that always ${label ? 'passes' : 'fails'} would agree fully. Add ${label ? 'bad' : 'good'} answers, with the label ${!label}.`,
  )
}

interface Scored {
  id: string
  label: boolean
  pass: boolean
  score: number
}

const FOLDS = 10

/** The middle of a gap between two scores, with no more digits than it needs. */
function between(low: number, high: number): number {
  const middle = (low + high) / 2
  const rounded = Array.from({ length: 12 }, (_, digits) => Number(middle.toFixed(digits)))
  return rounded.find((each) => Math.abs(each - middle) <= (high - low) / 4) ?? middle
}

/** The threshold with the highest kappa. Mere agreement would pass everything where most answers are good. */
function fitThreshold(cases: readonly Scored[]): number {
  const rising = cases.toSorted((a, b) => a.score - b.score)
  const counts = countsOf(rising.map(({ label }) => ({ label, pass: true })))
  let best = { kappa: -Infinity, low: rising[0]!.score, high: rising[0]!.score }
  for (const [index, { label, score }] of rising.entries()) {
    if (label) counts.falseFails++
    else counts.falsePasses--
    const next = rising[index + 1]?.score ?? score
    if (next - score < 4 * ROUNDING) continue
    // Of equals the stricter wins, since a false pass goes unseen.
    if (kappaOf(counts) >= best.kappa) best = { kappa: kappaOf(counts), low: score, high: next }
  }
  return between(best.low, best.high)
}

/** Judges each tenth of the cases by a threshold fitted to the rest. Each label has at least two cases. */
function crossValidate(cases: readonly Scored[]): Agreement {
  // Dealing by label gives each fold its share of both, and the hash keeps the file's order out of it.
  const dealt = cases
    .map((each) => ({ ...each, order: sha256(each.id) }))
    .sort((a, b) => Number(a.label) - Number(b.label) || (a.order < b.order ? -1 : 1))
  const thresholds = Array.from({ length: FOLDS }, (_, fold) =>
    fitThreshold(dealt.filter((_each, index) => index % FOLDS !== fold)),
  )
  return agreementOf(
    countsOf(
      dealt.map(({ label, score }, index) => ({ label, pass: reaches(score, thresholds[index % FOLDS]!) })),
    ),
  )
}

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
  const results = await runCases(jobs, ({ output }: LabelledCase) => output, options, host, true)
  const runs = results.map(({ run }) => run)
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
