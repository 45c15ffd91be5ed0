import { sha256 } from '../../base/sha256.ts'
import { reaches, ROUNDING } from '../metric.ts'
import { agreementOf, countsOf, kappaOf } from './agreement.ts'
import type { Agreement } from './calibration.ts'

export interface Scored {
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
export function fitThreshold(cases: readonly Scored[]): number {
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
export function crossValidate(cases: readonly Scored[]): Agreement {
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
