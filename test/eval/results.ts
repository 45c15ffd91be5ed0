import { summarise } from '../../src/eval/dataset/result.ts'

/** A data set's result in which each case has the given verdicts, as many for each. */
export function resultOf(verdicts: boolean[][]): any {
  const cases = verdicts.map((_, at) => ({ id: `c${at}`, place: `cases[${at}]`, values: {} }))
  const runs = verdicts.flat().map((pass) => ({
    text: String(pass),
    pass,
    passRate: Number(pass),
    scores: [{ name: 'Right', pass, score: Number(pass), ...(!pass && { reason: 'wrong' }) }],
  }))
  return summarise(cases, runs)
}
