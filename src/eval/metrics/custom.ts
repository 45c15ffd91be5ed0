import { LlmhError } from '../../base/errors.ts'
import { showScore } from '../../base/figures.ts'
import { isObject } from '../../base/json/json.ts'
import { need, needOptions } from '../arguments.ts'
import { judgedText } from '../judge/judged-text.ts'
import { type Metric, type MetricContext, reaches, type Score } from '../metric.ts'
import { show } from '../show.ts'

/** A verdict, a score, or an object with a score. */
export type CustomResult = boolean | number | (Partial<Score> & { score: number })

type ScorerResult = number | { name?: string; score: number | null; metadata?: Record<string, unknown> }

/** A scorer as autoevals writes them. It is given `output`, and `input` and `expected` where they are known. */
// Each scorer declares the arguments that it needs, and `any` is the one type that fits them all.
// oxlint-disable-next-line typescript/no-explicit-any
export type Scorer = (args: any) => ScorerResult | Promise<ScorerResult>

export const DEFAULT_THRESHOLD = 0.7

function toScore(name: string, result: unknown, threshold: number): Score {
  if (typeof result === 'boolean') return { name, pass: result, score: Number(result) }
  const given = (isObject(result) ? result : { score: result }) as Partial<Score>
  const { score } = given
  if (typeof score !== 'number' || !Number.isFinite(score)) {
    throw new LlmhError(
      'LLMH_NO_SCORE',
      `it returned ${show(result)}. Return a finite number, or an object with one as \`score\`.`,
    )
  }
  if (given.pass !== undefined) return { name, ...given, pass: given.pass, score }
  const pass = reaches(score, threshold)
  const reason =
    given.reason ?? (pass ? undefined : `${showScore(score)} is below the threshold of ${threshold}`)
  return { name, ...given, pass, score, reason }
}

/**
 * Your own rule. Where it returns a score with no `pass`, `threshold` (default 0.7) decides.
 * @example Metrics.custom('EndsInFullStop', (text) => text.endsWith('.'))
 */
export function custom(
  name: string,
  rule: (text: string, context: MetricContext) => CustomResult | Promise<CustomResult>,
  options: { threshold?: number } = {},
): Metric {
  need('Metrics.custom', 'name', name, 'a string that is not empty')
  need('Metrics.custom', 'the rule', rule, 'a function')
  needOptions('Metrics.custom', options, ['threshold'])
  const { threshold = DEFAULT_THRESHOLD } = options
  need('Metrics.custom', 'threshold', threshold, 'a number, 0 or more')
  return {
    name,
    async evaluate(text, context = {}) {
      // A rule may ask a model of its own.
      return toScore(name, await rule(await judgedText(text, context.output), context), threshold)
    },
  }
}

/** `(text) => !/bad/.test(text)` would test "[object Object]", and always pass. */
function refuseAsText(): never {
  throw new LlmhError(
    'LLMH_NO_SCORE',
    'a scorer is given { output, input, expected }, and not the text. For a rule on the text, use Metrics.custom(name, rule).',
  )
}

/**
 * A scorer written for autoevals. It passes at `threshold` (default 0.7). The other options are its arguments.
 * @example Metrics.scorer(Levenshtein, { expected: 'Paris', threshold: 0.9 })
 */
export function scorer(
  score: Scorer,
  options: { threshold?: number; [argument: string]: unknown } = {},
): Metric {
  need('Metrics.scorer', 'the scorer', score, 'a function')
  need('Metrics.scorer', 'the options', options, 'an object')
  const { threshold = DEFAULT_THRESHOLD, ...rest } = options
  need('Metrics.scorer', 'threshold', threshold, 'a number from 0 to 1')
  const name = score.name || 'Scorer'
  return {
    name,
    async evaluate(text, { value = text, output, input, expected, case: row } = {}) {
      // An `undefined` would overwrite what `scorer.partial()` has bound.
      const known = Object.entries({ input, expected }).filter(([, each]) => each !== undefined)
      // A case's column is data, and must not choose the scorer's model or server.
      const columns = Object.entries(row ?? {}).filter(([key]) =>
        ['context', 'criteria', 'metadata'].includes(key),
      )
      const given = {
        ...Object.fromEntries([...columns, ...known]),
        ...rest,
        output: output === undefined && value !== text ? value : await judgedText(text, output),
      }
      const result: unknown = await score(
        Object.defineProperty(given, Symbol.toPrimitive, { value: refuseAsText }),
      )
      if (isObject(result) && typeof result.evaluate === 'function') {
        throw new LlmhError('LLMH_NO_SCORE', `it makes a metric, and is not one. Call it: Metrics.${name}().`)
      }
      if (!isObject(result)) return toScore(name, result, threshold)
      const reason = isObject(result.metadata) ? result.metadata.rationale : undefined
      return toScore(name, { reason, ...result }, threshold)
    },
  }
}
