import { summarise } from '../../src/eval/dataset/result.ts'
import { fixturesOf } from '../support/fixtures.ts'
import { createProject, expectExit } from '../support/project.ts'
import { RECORD, startUpstream } from '../support/upstream.ts'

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

/** A recorded suite that ranks three prompts of a scripted model. */
export async function rankingProject(t): Promise<any> {
  const upstream = await startUpstream(t, ({ json }) => {
    const [, style, number] = /^(\w+).*?(\d+)/.exec(json.messages[0].content)
    return Number(number) < { Large: 12, Plain: 11, Terse: 2 }[style]
      ? `It is ${Number(number) + 1}.`
      : 'No idea.'
  })
  const project = createProject({ 'a.test.js': fixturesOf(import.meta)('ranking.js') }, upstream.env)
  const run = async (env?) =>
    expectExit(await project.node(['--import', 'llmh/register', 'a.test.js'], env), 0)
  await run(RECORD)
  return { project, run }
}
