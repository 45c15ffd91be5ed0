// A comparison's and a ranking's figures in words, the same in the terminal, in reports and in the viewer.
import { dollars, showPercent, showScore } from '../../base/figures.ts'
import { counted } from '../../base/terminal/printable.ts'
import type { Ranking } from './ranking.ts'
import type { CaseSide, RateChange, ResultComparison } from './result-comparison.ts'

function points(value: number): string {
  const rounded = Number((value * 100).toFixed(1))
  return `${rounded > 0 ? '+' : ''}${rounded}`
}

const rangeOf = ({ interval }: Pick<RateChange, 'interval'>): string => interval.map(points).join(' to ')
const chanceOf = (pValue: number): string => (pValue < 0.001 ? 'p < 0.001' : `p = ${pValue.toFixed(3)}`)

export type Compared = Omit<ResultComparison, 'summary'>

/** Holds no text of a user or a model. */
export function figuresOf(change: RateChange): string {
  const { before, after, difference, cases, pValue } = change
  return `${showPercent(before)} → ${showPercent(after)} passed over ${counted(cases, 'case')}, ${points(difference)} points (95% interval ${rangeOf(change)}, ${chanceOf(pValue)}).`
}

export function comparisonClaim(comparison: Compared): string {
  const { names, verdict } = comparison
  const claim =
    verdict === 'not-detected'
      ? `No difference detected from "${names.before}" to "${names.after}"`
      : `"${names.after}" is ${verdict} than "${names.before}"`
  return `${claim}: ${figuresOf(comparison)}`
}

/** The first row is the header. */
export function metricRows({ names, metrics }: Compared): string[][] {
  return [
    ['Metric', names.before, names.after, 'Points', '95% interval', 'Mean score', 'Verdict'],
    ...metrics.map((each) => [
      each.name,
      showPercent(each.before),
      showPercent(each.after),
      points(each.difference),
      rangeOf(each),
      `${showScore(each.score.before)} → ${showScore(each.score.after)}`,
      each.verdict,
    ]),
  ]
}

export function passedOf({ runs }: CaseSide): string {
  return `${runs.filter(({ pass }) => pass).length}/${runs.length}`
}

export type Ranks = Omit<Ranking, 'summary'>

const quoted = (names: string[]): string => new Intl.ListFormat('en').format(names.map((name) => `"${name}"`))

export function rankingClaim({ hasDifference, best, cases, standings }: Ranks): string {
  const over = `over ${counted(cases, 'case')}`
  if (!hasDifference)
    return `No difference detected among ${standings.length} results ${over}. Their order may be chance.`
  return best.length === 1
    ? `${quoted(best)} is the only one that no other beats, ${over}.`
    : `${quoted(best)} cannot be told apart at the top, ${over}.`
}

/** The first row is the header. */
export function standingRows({ standings }: Ranks): string[][] {
  return [
    ['', 'Name', 'Passed', 'Mean score', 'Cost a run', 'Latency', 'Better than'],
    ...standings.map(({ place, name, passRate, meanScore, cost, latencyMs, betterThan }) => [
      `${place}`,
      name,
      showPercent(passRate),
      showScore(meanScore),
      cost === undefined ? '?' : dollars(cost),
      latencyMs === undefined ? '?' : `${Math.round(latencyMs).toLocaleString('en-US')} ms`,
      betterThan.join(', '),
    ]),
  ]
}

export function realDifferences({ pairs }: Ranks): string[] {
  return pairs
    .filter(({ isReal }) => isReal)
    .map(
      (pair) =>
        `"${pair.higher}" is better than "${pair.lower}": ${points(pair.difference)} points (95% interval ${rangeOf(pair)}, ${chanceOf(pair.pValue)}, corrected for ${counted(pairs.length, 'pair')}).`,
    )
}
