import { RealDate } from '../../base/clock.ts'
import { LlmhError } from '../../base/errors.ts'
import { answerOf } from '../../compare/answer-form.ts'
import { warn } from '../../scope/failures.ts'
import { checkCount } from '../../base/check-option.ts'
import { passes } from '../corpus/check.ts'
import type { CorpusPrompt } from '../corpus/corpus-row.ts'
import { readCorpus } from '../corpus/read-corpus.ts'
import { quickPrompts, shardOf } from '../corpus/select-prompts.ts'
import { defaultDatabase, withDatabase } from '../store/database.ts'
import { checkTag, mismatchOf, type Run, type RunInfo, type RunSummary, slotOf } from '../store/run.ts'
import { addAnswers, deleteAnswers, deleteRun, findRun, listRuns, tagExists } from '../store/stored-runs.ts'
import { callEach, type CallOptions, limitsOf } from './call-each.ts'
import { chooseModel, type ModelOptions } from '../../models/choose-model.ts'

/** One call that has ended, with its `response` or its `error`. */
export interface CorpusCall {
  promptId: string
  sample: number
  prompt: string
  response?: string
  passed?: boolean
  error?: string
}

export interface RunCorpusOptions extends ModelOptions, CallOptions {
  /** The tag under which the run is stored. */
  version: string
  /** A JSON, JSONL, YAML or CSV file. Default: the 60 prompts that ship with llmh. */
  corpus?: string
  /** Answers to each prompt. Default 3, or 1 with `quick`. */
  samples?: number
  /** Only 30 prompts, spread over the task types. Default false. */
  quick?: boolean
  /** `i/n`: only this part of the prompts. Default: all. */
  shard?: string
  /** Replace a stored run of this tag, once the first new answer is in. Default false. */
  overwrite?: boolean
  /** The database. Default `.llmh/results.db` in the root. */
  db?: string
  /** Told the calls to make, and how many answers an interrupted run left. Default: none. */
  onStart?: (plan: { model: string; calls: number; resumed: number }) => void
  /** Told of each call once it is stored or has failed. Default: none. */
  onCall?: (call: CorpusCall) => void
}

export interface RunCorpusResult extends RunSummary {
  /** The calls that failed. Nothing is stored for them, and running again retries them. */
  failures: CorpusCall[]
}

interface Job {
  promptId: string
  sample: number
  row: CorpusPrompt
}

/** Round by round, so that an interrupted run has covered every prompt before it repeats any. */
function jobsFor(rows: readonly CorpusPrompt[], samples: number): Job[] {
  return Array.from({ length: samples }, (_, at) =>
    rows.map((row) => ({ promptId: row.id, sample: at + 1, row })),
  ).flat()
}

function jobsLeft(jobs: Job[], info: RunInfo, stored: Run | undefined): Job[] {
  if (stored === undefined) return jobs
  const mismatch = mismatchOf(stored, info)
  if (mismatch !== undefined) throw tagExists(info.version, `with ${mismatch}`)
  const filled = new Set(stored.answers.map(slotOf))
  const left = jobs.filter((job) => !filled.has(slotOf(job)))
  if (left.length === 0) throw tagExists(info.version, 'and has all these answers')
  return left
}

export async function runCorpus(options: RunCorpusOptions): Promise<RunCorpusResult> {
  const { version, quick, shard, samples = quick ? 1 : 3, maxTokens = 0, db = defaultDatabase() } = options
  checkTag(version)
  checkCount('samples', samples, 100)
  const policy = limitsOf(options)
  const chosen = chooseModel(options)
  // A module is loaded only once there is something to ask, so its file names the run.
  const { provider, name: model } = chosen
  const corpus = await readCorpus(options.corpus)
  for (const warning of corpus.warnings) warn(warning)
  const all = quick ? quickPrompts(corpus.prompts) : corpus.prompts
  const rows = shard === undefined ? all : shardOf(all, shard)
  const timestamp = new RealDate().toISOString()
  const info: RunInfo = {
    version,
    provider,
    model,
    timestamp,
    corpus: corpus.name,
    corpusHash: corpus.hash,
    prompts: all.length,
    samples,
    maxTokens,
  }

  return withDatabase(db, 'write', async (database) => {
    const stored = findRun(database, version)
    const planned = jobsFor(rows, samples)
    const jobs = options.overwrite ? planned : jobsLeft(planned, info, stored)
    const connection = await chosen.connect(policy.timeoutMs)
    options.onStart?.({ model, calls: jobs.length, resumed: planned.length - jobs.length })

    function dropOldAnswers(): void {
      const isOtherShardsToo =
        shard !== undefined && stored !== undefined && mismatchOf(stored, info) === undefined
      if (isOtherShardsToo)
        deleteAnswers(
          database,
          version,
          rows.map(({ id }) => id),
        )
      else deleteRun(database, version)
    }

    const failures: CorpusCall[] = []
    let answered = 0
    await callEach(
      jobs,
      policy,
      ({ row }) => connection.ask(row.prompt),
      ({ promptId, sample, row }, outcome) => {
        const call = { promptId, sample, prompt: policy.scrub(row.prompt) }
        if ('error' in outcome) {
          failures.push({ ...call, ...outcome })
          return options.onCall?.({ ...call, ...outcome })
        }
        const { output } = outcome.result
        const [text, answeredBy] = [answerOf(output), output.model ?? model]
        const answer = {
          ...call,
          taskType: row.taskType,
          response: policy.scrub(text),
          passed: passes(row, text),
          ...(answeredBy !== model && { answeredBy: policy.scrub(answeredBy) }),
        }
        database.transact(() => {
          if (options.overwrite && answered === 0) dropOldAnswers()
          addAnswers(database, info, [answer])
        })
        answered++
        options.onCall?.(answer)
      },
    )
    const summary = listRuns(database).find((run) => run.version === version)
    const isUntouched = answered === 0 && jobs.length === planned.length
    if (summary === undefined || isUntouched) {
      throw new LlmhError(
        'LLMH_CALL_FAILED',
        `Every call failed, and nothing was stored. The last: ${failures.at(-1)?.error}`,
      )
    }
    return { ...summary, failures }
  })
}
