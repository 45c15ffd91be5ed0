import { isObject } from '../../base/json/json.ts'
import { mean } from '../../base/moments.ts'
import { counted } from '../../base/terminal/printable.ts'
import { directionOf, fewestToTell, holm, pairedEstimate } from '../../compare/stats/paired.ts'
import { currentSettings } from '../../scope/current-scope.ts'
import { noteCheck } from '../../scope/test-notes.ts'
import { badArgument } from '../arguments.ts'
import { type CaseResult, type DatasetResult, meanScore, scoresByMetric } from '../dataset/result.ts'
import { reaches } from '../metric.ts'
import { alignCases, notesOnErrors, sideOf } from './align-cases.ts'
import { ALPHA, describeRanking } from './describe.ts'
import type { RankedPair, Ranking, Standing } from './ranking.ts'

const WHERE = 'rankResults'
const MOST_RESULTS = 50

function standingOf(name: string, { cases, usage }: DatasetResult): Omit<Standing, 'place' | 'betterThan'> {
  const runs = cases.flatMap(({ results }) => results)
  return {
    name,
    passRate: mean(cases.map(({ passRate }) => passRate)),
    meanScore: meanScore(runs.flatMap(({ scores }) => scores)),
    // A result that an earlier release saved has no usage.
    ...(usage?.calls && usage.unpriced === 0 && { cost: usage.cost / runs.length }),
    ...(usage?.calls && { latencyMs: usage.durationMs / runs.length }),
  }
}

/** Every two of them. `rates` has each one's pass rate in each case, in the order of `names`. */
function pairsOf(names: string[], rates: number[][]): RankedPair[] {
  const pairs = names.flatMap((higher, at) =>
    names.slice(at + 1).map((lower, further) => ({
      higher,
      lower,
      ...pairedEstimate(rates[at]!.map((rate, index) => rate - rates[at + 1 + further]![index]!)),
    })),
  )
  const corrected = holm(pairs.map(({ pValue }) => pValue))
  return pairs
    .map((pair, at) => ({ ...pair, pValue: corrected[at]! }))
    .map((pair) => ({ ...pair, isReal: directionOf(pair, ALPHA) === 'better' }))
}

function notesOn(rows: CaseResult[][], pairs: RankedPair[], parting: number): string[] {
  const needed = fewestToTell(ALPHA / pairs.length)
  const metricsOf = ({ results }: CaseResult): string => [...scoresByMetric(results).keys()].sort().join()
  return [
    rows.some((sides) => new Set(sides.map(metricsOf)).size > 1) &&
      'They were not scored alike: some cases have other metrics in some results. That alone can move a rate.',
    parting > 0 &&
      parting < needed &&
      `They differ on only ${counted(parting, 'case')}, and among so many results it takes ${needed} to tell a difference from chance.`,
  ].filter((note) => note !== false)
}

/**
 * Ranks prompts or models by their results over one data set, and says which differences are more than chance.
 * @example
 * const { best, summary } = rankResults({ short, long, fewShot })
 * assert.ok(best.includes('short'), summary)
 */
export function rankResults(results: Record<string, DatasetResult>): Ranking {
  const count =
    isObject(results) && !('cases' in results && 'passRate' in results) ? Object.keys(results).length : 0
  if (count < 2 || count > MOST_RESULTS)
    throw badArgument(
      WHERE,
      `give 2 to ${MOST_RESULTS} results by name, such as rankResults({ short, long, fewShot }).`,
    )
  const { scrubText } = currentSettings()
  const aligned = alignCases(WHERE, results, scrubText)
  const ranked = Object.entries(results)
    .map(([name, result], given) => ({ given, ...standingOf(name, result) }))
    .sort((a, b) =>
      reaches(a.passRate, b.passRate) && reaches(b.passRate, a.passRate)
        ? b.meanScore - a.meanScore
        : b.passRate - a.passRate,
    )
  const rows = aligned.map((sides) => ranked.map(({ given }) => sides[given]!))
  const names = ranked.map(({ name }) => name)
  const pairs = pairsOf(
    names,
    names.map((_name, at) => rows.map((sides) => sides[at]!.passRate)),
  )
  const real = pairs.filter(({ isReal }) => isReal)
  const gapOf = (sides: { passRate: number }[]): number =>
    Math.max(...sides.map(({ passRate }) => passRate)) - Math.min(...sides.map(({ passRate }) => passRate))
  const parting = rows
    .filter((sides) => gapOf(sides) > 0)
    .sort((a, b) => gapOf(b) - gapOf(a))
    .map((sides) => ({
      id: sides[0]!.id,
      place: sides[0]!.place,
      input: sides[0]!.input,
      sides: sides.map(sideOf),
    }))
  const ranking = {
    hasDifference: real.length > 0,
    best: names.filter((name) => real.every(({ lower }) => lower !== name)),
    cases: rows.length,
    standings: ranked.map(({ given: _given, ...standing }) => ({
      ...standing,
      place: 1 + ranked.findIndex(({ passRate }) => reaches(standing.passRate, passRate)),
      betterThan: real.filter(({ higher }) => higher === standing.name).map(({ lower }) => lower),
    })),
    pairs,
    parting,
    notes: [...notesOn(rows, pairs, parting.length), ...notesOnErrors(results)],
  }
  const result = { ...ranking, summary: scrubText(describeRanking(ranking)) }
  noteCheck({ kind: 'ranking', result })
  return result
}
