import { LlmhError } from '../base/errors.ts'
import { counted, printable } from '../base/terminal/printable.ts'
import type { Comparison, DriftReport } from './drift-report.ts'
import { type DriftOptions, measureDrift } from './measure-drift.ts'
import { loadRun } from './store/load-run.ts'
import { answeringModels, type Run } from './store/run.ts'

export interface CompareVersionsOptions extends DriftOptions {
  /** The database. Default `.llmh/results.db` in the root. */
  db?: string
}

function gapsOf({ version, answers, prompts, samples }: Run): string[] {
  if (answers.length >= prompts * samples) return []
  return [
    `The run "${version}" has only ${answers.length} of its ${prompts * samples} answers. Repeat its command to resume it, or merge its other shards.`,
  ]
}

function otherModelsOf({ version, model, answers }: Run): string[] {
  const models = answeringModels(model, answers)
  return models ? [`The run "${version}" asked for ${model}, and was answered by ${models.join(', ')}.`] : []
}

/** An answer is checked when it is stored, and an older llmh read some numbers and characters otherwise. */
function checkNotes({ prompts, judge }: DriftReport): string[] {
  if (prompts.every(({ after }) => after[0]?.passed === undefined) && judge === undefined)
    return [
      'No prompt has a check, so wrong answers go unnoticed. Give the corpus a column "expected", or add --judge.',
    ]
  const disputed = prompts.filter(({ before, after }) =>
    before.some((old) =>
      after.some(({ response, passed }) => response === old.response && passed !== old.passed),
    ),
  )
  if (disputed.length === 0) return []
  return [
    `In ${counted(disputed.length, 'prompt')}, the same answer is right in one run and wrong in the other. If different versions of llmh made the runs, repeat the older one.`,
  ]
}

export async function compareVersions(
  before: string,
  after: string,
  options: CompareVersionsOptions = {},
): Promise<Comparison> {
  const [first, second] = [await loadRun(before, options.db), await loadRun(after, options.db)]
  if (first.corpusHash !== second.corpusHash) {
    const corpora =
      first.corpus === second.corpus
        ? `${first.corpus} changed between them`
        : `${first.corpus} and ${second.corpus}`
    throw new LlmhError(
      'LLMH_DIFFERENT_CORPORA',
      printable(
        `"${before}" and "${after}" ran over different corpora (${corpora}), so their answers cannot be compared. Run both with the same --corpus.`,
      ),
    )
  }
  const report = await measureDrift(first.answers, second.answers, options)
  const [old, fresh] = first.version === second.version ? [before, after] : [first.version, second.version]
  const limits =
    first.maxTokens === second.maxTokens
      ? []
      : ['The runs had different --max-tokens, which can itself change length and accuracy.']
  return {
    before: old,
    after: fresh,
    ...report,
    notes: [
      ...gapsOf(first),
      ...gapsOf(second),
      ...[first, second].flatMap(otherModelsOf),
      ...limits,
      ...checkNotes(report),
      ...report.notes,
    ],
  }
}
