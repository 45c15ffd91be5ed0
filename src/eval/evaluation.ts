import { LlmhError } from '../base/errors.ts'
import type { LlmCall } from '../providers/llm-call.ts'
import { type CallContext, currentContext, runAs } from '../scope/call-context.ts'
import { currentScope, currentSettings } from '../scope/current-scope.ts'
import { noteCheck } from '../scope/test-notes.ts'
import { isLlmCall, readAnswer } from './answer.ts'
import { badArgument, needOptions } from './arguments.ts'
import type { CaseRun } from './dataset/result.ts'
import { describeEvaluation, runMetrics, toMetrics } from './evaluate.ts'
import type { Evaluation, Metric, MetricContext } from './metric.ts'
import type { Scorer } from './metrics/custom.ts'
import { rethrowScrubbed } from './scrub-error.ts'

export interface EvaluateOptions {
  /** What the model was asked, for the judge and for scorers. Default: not given. */
  input?: unknown
  /** A right answer, for the judge and for scorers. Default: not given. */
  expected?: unknown
  /** The calls that budgets and trajectories read. Default: this test's so far, but for those of metrics. */
  calls?: LlmCall[]
}

export async function callsOf(context: CallContext | undefined): Promise<LlmCall[]> {
  // A live stream can end for the application a moment before it does for the recorder.
  await (context?.log ?? currentScope())?.idle()
  return context?.log.calls() ?? currentScope()?.log.evaluatedCalls() ?? []
}

export async function scoreAnswer(
  value: unknown,
  metrics: Metric[],
  context: MetricContext,
): Promise<CaseRun> {
  const { text, output, calls: own } = readAnswer(value)
  // A metric's reason may quote a credential without the name that it has in the answer.
  currentSettings().secrets.noteText(text)
  const caller = currentContext()
  const calls = context.calls ?? (async () => own ?? callsOf(caller))
  const score = (): Promise<Evaluation> => runMetrics(metrics, text, { ...context, value, output, calls })
  // Tracking the async context slows every promise, and without a scope there are no calls to track.
  return {
    ...(await (currentScope() === undefined ? score() : runAs({ run: caller?.run, isMetric: true }, score))),
    text,
  }
}

function score(
  where: string,
  value: unknown,
  metrics: readonly (Metric | Scorer)[],
  options: EvaluateOptions,
): Promise<CaseRun> {
  needOptions(where, options, ['input', 'expected', 'calls'])
  const { input, expected, calls } = options
  if (calls !== undefined && !(Array.isArray(calls) && calls.every(isLlmCall)))
    throw badArgument(where, 'calls must be a list from llmCalls().')
  return scoreAnswer(value, toMetrics(where, metrics), {
    input,
    expected,
    calls: calls && (async () => calls),
  }).catch(rethrowScrubbed)
}

/**
 * Scores text, a JSON value, an `Output` or an SDK's response. A failing metric shows in the result,
 * and a broken one throws.
 * @example
 * const { pass, scores } = await evaluate(response, [Metrics.contains('Paris'), Metrics.notRefusal()])
 */
export async function evaluate(
  value: unknown,
  metrics: readonly (Metric | Scorer)[],
  options: EvaluateOptions = {},
): Promise<Evaluation> {
  const { text, ...result } = await score('evaluate', value, metrics, options)
  noteCheck({ kind: 'evaluation', result, text })
  return result
}

/**
 * Like `evaluate`, but throws a table of the scores unless every metric passes.
 * @example
 * await assertMetrics(response, [Metrics.jsonSchema(schema), Metrics.maxTokens(500)])
 */
export async function assertMetrics(
  value: unknown,
  metrics: readonly (Metric | Scorer)[],
  options: EvaluateOptions = {},
): Promise<Evaluation> {
  const { text, ...result } = await score('assertMetrics', value, metrics, options)
  if (result.scores.length === 0)
    throw badArgument('assertMetrics', 'there are no metrics, so nothing would be checked.')
  noteCheck({ kind: 'evaluation', result, text })
  if (result.pass) return result
  throw new LlmhError('LLMH_METRICS_FAILED', currentSettings().scrubText(describeEvaluation(result, text)))
}
