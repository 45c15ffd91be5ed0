// The same verdicts without processes, SDKs or files, so that rare false alarms can be counted over many suites.
import { standsOut } from '../../src/compare/change.ts'
import { changesOf } from '../../src/compare/changes.ts'
import { casesOf, isAnswer, type Reply, type Run } from '../../src/compare/run.ts'
import { type SampledRun, soundRuns } from '../../src/compare/samples.ts'
import { Suite } from '../../src/compare/suite.ts'
import { stableChanges } from '../../src/golden/compare-stable.ts'
import { Budget } from '../../src/models/budget.ts'
import { buildReport } from '../../src/trial/build-report.ts'
import { type Evidence, noRuns, type TrialForm, type TriedRun } from '../../src/trial/evidence.ts'
import { gather } from '../../src/trial/trial.ts'
import type { Dealer, Question, RealRun } from './real-runs.ts'
import type { Project, TrialKind, TrialOutcome } from './scenarios.ts'

const usage = { calls: 1, inputTokens: 0, outputTokens: 0, cost: 0, unpriced: 0, durationMs: 0 }
const stepOf = ({ text, toolCalls }: Reply): string => JSON.stringify([text, toolCalls])

export async function inProcess(dealer: Dealer): Promise<Project> {
  function runOf(question: Question, { turns, isRight }: RealRun): TriedRun & { said: string } {
    const replies = turns.map((turn) => ({
      text: dealer.textOf(question, turn),
      toolCalls: turn.calls.map(({ name, arguments: given }) => ({ name, arguments: given as never })),
    }))
    const said = [question.prompt, ...turns.flatMap(({ user }) => user ?? [])].join('\n')
    return { replies, usage, said, passed: isRight || dealer.alter?.id === question.id }
  }
  const draw = (question: Question, model = 'recorded') =>
    runOf(question, question.runs[dealer.sourceOf(model)]![dealer.draw(question, model)]!)
  const unchecked = ({ replies }: Run): TriedRun => ({ replies, usage })
  const tests = dealer.questions.map((question) => ({
    question,
    recorded: draw(question),
    samples: undefined as TriedRun[] | undefined,
  }))
  type Test = (typeof tests)[number]

  /** A run ends at the first call to a tool that was never recorded. */
  function frozen({ recorded }: Test, run: TriedRun): TriedRun {
    const known = new Set(recorded.replies.map(stepOf))
    const at = run.replies.findIndex((reply) => reply.toolCalls.length > 0 && !known.has(stepOf(reply)))
    return at < 0
      ? run
      : {
          replies: run.replies.slice(0, at + 1),
          usage,
          passed: false,
          stop: { tool: 'search', kind: 'function' },
        }
  }

  /** Each request with how to get a new reply to it. After a step that only one run took, the data has no other reply. */
  function requestsOf(test: Test): [Evidence, (model?: string) => TriedRun][] {
    const { question, recorded } = test
    return recorded.replies.map((reply, at) => {
      const others = test.samples?.map(({ replies }) => replies) ?? []
      const answers = recorded.replies.filter(isAnswer)
      const alike = others
        .map((replies) => replies.filter(isAnswer))
        .filter(({ length }) => length === answers.length)
      const sampled =
        at === 0
          ? others.map(([first]) => first!)
          : isAnswer(reply)
            ? alike.map((each) => each[answers.indexOf(reply)]!)
            : []
      const evidence: Evidence = {
        names: [{ file: 'suite', title: question.id, call: at + 1 }],
        questions: new Map([['', recorded.said]]),
        recorded: [unchecked({ replies: [reply] })],
        samples: sampled.length > 0 ? sampled.map((each) => ({ replies: [each] })) : undefined,
        ...noRuns(),
      }
      const again = (model?: string): Reply =>
        at === 0
          ? draw(question, model).replies[0]!
          : { ...reply, text: dealer.textOf(question, { text: reply.text, calls: [] }) }
      return [evidence, (model) => unchecked({ replies: [again(model)] })]
    })
  }

  async function trial({ model, hasCommand, isFrozen }: TrialKind): Promise<TrialOutcome> {
    const runners = new Map(
      tests.flatMap((test): ReturnType<typeof requestsOf> => {
        if (!hasCommand) return requestsOf(test)
        const { question, recorded, samples } = test
        const evidence = {
          names: [{ file: 'suite', title: question.id }],
          questions: new Map([['', recorded.said]]),
          recorded: [unchecked(recorded)],
          samples,
          ...noRuns(),
        }
        return [
          [evidence, (asked) => (isFrozen ? frozen(test, draw(question, asked)) : draw(question, asked))],
        ]
      }),
    )
    const form: TrialForm = {
      kind: hasCommand ? 'tests' : 'requests',
      plan: { tests: tests.length, samples: 1, calls: 0, files: [], replaced: [], notes: [] },
      evidence: [...runners.keys()],
      unusedSamples: [],
      async run(wanted, side) {
        for (const test of wanted)
          test[side].runs.push(runners.get(test)!(side === 'live' ? model : undefined))
        return undefined
      },
      spent: () => undefined,
      budget: new Budget(),
      answers: () => [],
      finish: (report) => report,
    }
    const rules = { kind: form.kind, isSwapped: model !== undefined }
    await gather(form, rules)
    const report = await buildReport(form, rules, { model, startedAt: '', config: {} })
    return {
      exitCode: report.hasRegression ? 1 : report.isComplete ? 0 : 3,
      hasFinding: report.findings.length > 0,
      tests: report.tests,
    }
  }

  return {
    canSample: true,
    trial,
    async diff() {
      const suite = new Suite()
      let putForward = 0
      for (const test of tests) {
        const [before, fresh] = [
          [unchecked(test.recorded), ...soundRuns({ runs: (test.samples ?? []) as SampledRun[] })],
          draw(test.question),
        ]
        const cases = casesOf(
          new Map([['', `${test.recorded.said}\n${fresh.said}`]]),
          before,
          [unchecked(fresh)],
          before.length - 1,
        )
        putForward += Number(changesOf(cases).some((change) => standsOut(change, before.length)))
        for (const each of cases) await suite.add(each)
      }
      return { hasFinding: suite.verdict().findings.length > 0, putForward }
    },
    async sample() {
      for (const test of tests)
        test.samples = Array.from({ length: dealer.samples }, () => draw(test.question))
    },
    async withGoldens() {
      const valueOf = ({ replies }: Run) => ({
        answers: replies.filter(isAnswer).map(({ text }) => text),
        toolCalls: replies.flatMap(({ toolCalls }) => toolCalls),
      })
      const fails = (
        values: ReturnType<typeof valueOf>[],
        run: ReturnType<typeof draw>,
        said: string,
      ): boolean => stableChanges(values, valueOf(run), `${said}\n${run.said}`, {}).length > 0
      const approved = tests.map(({ question, recorded }) => {
        const offered = Array.from({ length: dealer.samples }, () => draw(question)).filter(
          (run) => run.passed && fails([valueOf(recorded)], run, recorded.said),
        )
        return [recorded, ...offered].map(valueOf)
      })
      return async () =>
        tests
          .filter(({ question, recorded }, at) => fails(approved[at]!, draw(question), recorded.said))
          .map(({ question }) => question.id)
    },
  }
}
