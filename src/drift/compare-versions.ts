import { LlmhError } from '../base/errors.ts'
import { printable } from '../base/terminal/printable.ts'
import type { Comparison } from './drift-report.ts'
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
      ...report.notes,
    ],
  }
}
