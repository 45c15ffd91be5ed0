import { showScore } from '../../base/figures.ts'
import { oneLine } from '../../base/terminal/text.ts'
import { optionsProblem } from '../../golden/options.ts'
import { diceSimilarity, editSimilarity } from '../../text/edit-similarity.ts'
import type { EmbedOptions } from '../../text/embed.ts'
import type { MeaningOptions } from '../../text/entailment/compare-meaning.ts'
import { badArgument, need, needOneOf, needOptions } from '../arguments.ts'
import { defineMetric, failed, type Metric, reaches, type Verdict } from '../metric.ts'
import { show } from '../show.ts'

export interface SimilarityOptions {
  /** The lowest score that passes. Default 0.8. */
  threshold?: number
  /** Default `levenshtein`. `dice` ignores letter case and, mostly, word order. */
  method?: 'levenshtein' | 'dice'
}

export interface SemanticSimilarityOptions extends EmbedOptions {
  /** The lowest score that passes. Default 0.8. */
  threshold?: number
}

function atLeast(threshold: number, score: number): Verdict {
  if (reaches(score, threshold)) return { pass: true, score }
  return failed(`${showScore(score)} is below the threshold of ${threshold}`, score)
}

/**
 * How near the text's characters are to the reference's: one minus the edit distance over the longer length.
 * @example Metrics.similarity('The capital of France is Paris.', 0.9)
 */
export function similarity(reference: string, thresholdOrOptions: number | SimilarityOptions = {}): Metric {
  const where = 'Metrics.similarity'
  const options =
    typeof thresholdOrOptions === 'object' ? thresholdOrOptions : { threshold: thresholdOrOptions }
  needOptions(where, options, ['threshold', 'method'])
  const { threshold = 0.8, method = 'levenshtein' } = options
  need(where, 'reference', reference, 'a string')
  need(where, 'threshold', threshold, 'a number from 0 to 1')
  needOneOf(where, 'method', method, ['levenshtein', 'dice'])
  const measure = method === 'dice' ? diceSimilarity : editSimilarity
  const about = `${method === 'dice' ? '(Dice) ' : ''}to ${show(reference, 40)}`
  return defineMetric('Similarity', about, (text) => atLeast(threshold, measure(reference, text)))
}

/**
 * How near the text's meaning is to the reference's: the cosine of their embeddings, and never below 0.
 * @example Metrics.semanticSimilarity('Refunds take five working days.', 0.7)
 */
export function semanticSimilarity(
  reference: string,
  thresholdOrOptions: number | SemanticSimilarityOptions = {},
): Metric {
  const where = 'Metrics.semanticSimilarity'
  const options =
    typeof thresholdOrOptions === 'object' ? thresholdOrOptions : { threshold: thresholdOrOptions }
  needOptions(where, options, ['threshold', 'model'])
  const { threshold = 0.8, model } = options
  need(where, 'reference', reference, 'a string that is not empty')
  need(where, 'threshold', threshold, 'a number from 0 to 1')
  return defineMetric('SemanticSimilarity', `to ${show(reference, 40)}`, async (text) => {
    if (text.trim() === '') return failed('the text is empty')
    const { cosine, embed } = await import('../../text/embed.ts')
    const [wanted, got] = await embed([reference, text], { model })
    // The vectors have single precision: past six places, equal texts would not score 1.
    return atLeast(threshold, Math.max(0, Number(cosine(wanted!, got!).toFixed(6))))
  })
}

const MOST_SHOWN = 3

/**
 * Whether the text says what the reference says, no more and no less, by entailment sentence by sentence.
 * @example Metrics.sameMeaning('Refunds take five working days. Opened items cannot be returned.')
 */
export function sameMeaning(reference: string, options: MeaningOptions = {}): Metric {
  const where = 'Metrics.sameMeaning'
  need(where, 'reference', reference, 'a string that is not empty')
  needOptions(where, options, ['threshold', 'guards', 'model'])
  const problem = optionsProblem(options)
  if (problem !== undefined) throw badArgument(where, problem)
  return defineMetric('SameMeaning', `as ${show(reference, 40)}`, async (text) => {
    if (text.trim() === '') return failed('the text is empty')
    const { compareMeaning } = await import('../../text/entailment/compare-meaning.ts')
    const { score, differences } = await compareMeaning(reference, text, options)
    if (differences.length === 0) return { pass: true, score }
    const reasons = differences.slice(0, MOST_SHOWN).map(({ reason }) => oneLine(reason))
    if (differences.length > MOST_SHOWN) reasons.push(`and ${differences.length - MOST_SHOWN} more`)
    return failed(reasons.join('; '), score)
  })
}
