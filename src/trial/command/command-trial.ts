// `llmh try-model -- COMMAND`: the tests run live, and their own assertions and goldens judge the model.
import { questionsOf } from '../../compare/read-run.ts'
import { type Samples, samplesFor, samplesPathOf, type UnusedSamples } from '../../compare/samples.ts'
import type { Settings } from '../../config/settings.ts'
import type { Answers } from '../../drift/pairwise/judge-answers.ts'
import { notesOnCarrying } from '../choose-calls.ts'
import type { Evidence, TrialForm } from '../evidence.ts'
import { textsOf } from '../judge-trial.ts'
import { logsShown } from '../trial-files.ts'
import { cassettesByTest, type CommandOptions, LiveCommand, readRecorded } from './live-command.ts'
import {
  evidenceOfCommand,
  evidenceOfFailedCommand,
  evidenceOfUnloaded,
  resultOfCommand,
  resultsOf,
} from './test-results.ts'

/** The samples of a test's cassettes as runs of the whole test. `approved` are the hashes of its goldens' values. */
function joinSamples(files: readonly Samples[], approved: Set<string>): Evidence['samples'] {
  const count = Math.min(...files.map(({ runs }) => runs.length))
  return Array.from({ length: count }, (_, back) => {
    const parts = files.map(({ runs }) => runs.at(back - count)!)
    return {
      replies: parts.flatMap(({ replies }) => replies),
      passed: parts.every(
        ({ passed, proposed = [] }) => passed && proposed.every((hash) => approved.has(hash)),
      ),
      stoppedAt: parts[0]!.stoppedAt,
    }
  })
}

/** Gives each test its questions and its samples. Returns the samples that do not hold. */
function readSamplesOf(tests: LiveCommand['tests']): UnusedSamples[] {
  const cassettes = cassettesByTest(tests.values())
  return [...tests].flatMap(([test, node]) => {
    const recordings = (cassettes.get(node) ?? []).map((path) => ({ path, ...readRecorded(path) }))
    const found = recordings.map(({ path, calls, rules }) => samplesFor(samplesPathOf(path), calls, rules))
    const files = found.flatMap(({ samples }) => samples ?? [])
    test.questions = questionsOf(recordings.flatMap(({ calls }) => calls))
    if (files.length > 0 && files.length === found.length)
      test.samples = joinSamples(files, new Set(node.recorded.goldens.flatMap(({ approved }) => approved)))
    return found.flatMap(({ unused }) => unused ?? [])
  })
}

/** A run that stopped at a frozen tool has not given its answer. */
function answersOf({ names: [name], questions, recorded, live }: Evidence, samples = 1): Answers[] {
  const runs = live.runs.slice(0, samples).filter(({ stop }) => stop === undefined)
  return [...(runs.length > 0 ? questions : [])].map(([part, prompt]) => ({
    promptId: part ? `${name!.title} (${part})` : name!.title,
    taskType: name!.file,
    prompt,
    before: textsOf(recorded, part),
    after: textsOf(runs, part),
  }))
}

/** Gives nothing if it is stopped during the replay. */
export async function commandTrial(
  options: CommandOptions,
  settings: Settings,
): Promise<TrialForm | undefined> {
  const command = await LiveCommand.replay(options, settings)
  if (command === undefined) return undefined
  const { tests, plan, replay, shown } = command
  const nodes = [...tests.values()]
  const whole = evidenceOfCommand(shown)
  return {
    kind: 'tests',
    plan,
    evidence: [
      ...tests.keys(),
      ...command.unloaded.map(evidenceOfUnloaded),
      ...(replay.passed ? [whole] : []),
      ...(command.failsAsWhole ? [evidenceOfFailedCommand(shown)] : []),
    ],
    unusedSamples: readSamplesOf(tests),
    async run(wanted, side) {
      const isForAll = wanted.includes(whole)
      const { run, stoppedBy, error } = await command.run(
        isForAll ? nodes : wanted.map((test) => tests.get(test)!),
        side,
      )
      if (error !== undefined) for (const test of wanted) test[side].errors.push(error)
      if (run === undefined) return stoppedBy
      if (isForAll && run.isWhole) whole[side].runs.push(resultOfCommand(nodes, run))
      for (const test of wanted.filter((each) => each !== whole)) {
        for (const result of resultsOf(tests.get(test)!, run, side)) {
          if ('error' in result && result.isUntried)
            test.excuse = { verdict: 'untried', reason: result.error }
          else if ('error' in result) test[side].errors.push(result.error)
          else test[side].runs.push(result.run)
        }
      }
      return stoppedBy
    },
    budget: command.budget,
    spent: () => command.spent,
    answers: () => [...tests.keys()].flatMap((test) => answersOf(test, options.samples)),
    finish: (report) => ({
      ...report,
      command: shown,
      notes: [
        ...report.notes,
        ...notesOnCarrying(command.candidate),
        ...(report.tests.some(({ failures }) => failures.length > 0)
          ? [`What the command printed in each run is in ${logsShown(settings.root)}.`]
          : []),
      ],
    }),
  }
}
