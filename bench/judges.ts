// Measures what docs/judges.md and docs/chance.md say of judgePair, compareResults, rankResults and calibrate.
import { table } from '../src/base/terminal/text.ts'
import { seededRandom, shuffleFront } from '../src/compare/stats/random.ts'
import { agreementOf, countsOf, kappaOf } from '../src/eval/calibrate/run-calibration.ts'
import { compareResults } from '../src/eval/compare/compare-results.ts'
import { rankResults } from '../src/eval/compare/rank-results.ts'
import { readOutputs } from '../test/drift/reference-outputs.ts'
import { tableOfJudges } from '../test/eval/recorded-judges.ts'
import { resultOf } from '../test/eval/results.ts'

const SPLITS = Number(process.argv[2] ?? 2000)
const random = seededRandom(1)
const percent = (count: number): string => `${((100 * count) / SPLITS).toFixed(1)}%`
const times = <Item>(count: number, make: () => Item): Item[] => Array.from({ length: count }, make)

const judges = Object.entries(await tableOfJudges()).map(([name, row]) => [name, ...row.map(String)])
console.log(table([['Judge', 'a first', 'b first', 'both', 'consistent'], ...judges]), '\n')

function dealt(verdicts: boolean[], repeats: number, sides = 2): boolean[][] {
  const all = [...verdicts]
  shuffleFront(all, sides * repeats, random)
  return Array.from({ length: sides }, (_, side) => all.slice(side * repeats, (side + 1) * repeats))
}

const steady = readOutputs('stability-repeats').map(({ passed }) => passed!['gpt-3.5-turbo']!)
// These answers have no labels, so the check is one of length, which about half of them pass.
const varied = readOutputs('noveltybench-repeats').map(({ outputs }) => {
  const lengths = outputs['gemini-1.5-pro']!.map(({ length }) => length)
  return lengths.map((length) => length <= lengths.toSorted((a, b) => a - b)[4]!)
})
const coins = (chance: number, repeats: number): boolean[] => times(repeats, () => random() < chance)

/** Each gives the verdicts of every case on both sides. */
const DESIGNS: Record<string, () => boolean[][][]> = {
  'GPT-3.5, 80 cases x 5': () => steady.map((each) => dealt(each, 5)),
  'Gemini, 50 cases x 5': () => varied.map((each) => dealt(each, 5)),
  'Gemini, 50 cases x 1': () => varied.map((each) => dealt(each, 1)),
  'Gemini, 10 cases x 3': () => varied.slice(0, 10).map((each) => dealt(each, 3)),
  'simulated, repeats all alike, 50 x 5': () =>
    times(50, () => times(2, () => coins(Number(random() < 0.7), 5))),
  'simulated, 80% falls to 65%, 50 x 5': () => times(50, () => [coins(0.8, 5), coins(0.65, 5)]),
}
const rows = Object.entries(DESIGNS).map(([name, deal]) => {
  const comparisons = times(SPLITS, () => {
    const cases = deal()
    const [before, after] = [0, 1].map((side) => resultOf(cases.map((each) => each[side]!)))
    const { verdict, interval } = compareResults(before, after)
    return { found: verdict !== 'not-detected', apart: interval[0] * interval[1] > 0 }
  })
  const count = (key: 'found' | 'apart'): string => percent(comparisons.filter((each) => each[key]).length)
  return [name, count('found'), count('apart')]
})
console.log(table([['Results', 'difference found', 'interval without 0'], ...rows]), '\n')

const FOUR_WAYS: Record<string, () => boolean[][][]> = {
  'GPT-3.5, 80 cases x 2': () => steady.map((each) => dealt(each, 2, 4)),
  'Gemini, 50 cases x 2': () => varied.map((each) => dealt(each, 2, 4)),
  'Gemini, 50 cases x 1': () => varied.map((each) => dealt(each, 1, 4)),
  'simulated, one of four falls from 80% to 65%, 50 x 5': () =>
    times(50, () => [0.8, 0.8, 0.8, 0.65].map((chance) => coins(chance, 5))),
}
const ranked = Object.entries(FOUR_WAYS).map(([name, deal]) => {
  const found = times(SPLITS, () => {
    const cases = deal()
    const sides = [0, 1, 2, 3].map((side) => [`side ${side}`, resultOf(cases.map((each) => each[side]!))])
    return rankResults(Object.fromEntries(sides)).hasDifference
  })
  return [name, percent(found.filter(Boolean).length)]
})
console.log(table([['Four results', 'difference found'], ...ranked]), '\n')

const coverage = [20, 100].flatMap((labels) =>
  [0.5, 0.8].map((good) => {
    const truth = kappaOf({ good, bad: 1 - good, falsePasses: 0.15 * (1 - good), falseFails: 0.1 * good })
    const held = times(SPLITS, () => {
      const cases = Array.from({ length: labels }, (_, at) => at < good * labels).map((label) => ({
        label,
        pass: random() < (label ? 0.9 : 0.15),
      }))
      const [low, high] = agreementOf(countsOf(cases)).intervals.kappa
      return low <= truth && truth <= high
    })
    return [`${labels}`, `${good}`, percent(held.filter(Boolean).length)]
  }),
)
console.log(table([['Labels', 'share good', "kappa's interval holds the truth"], ...coverage]))
