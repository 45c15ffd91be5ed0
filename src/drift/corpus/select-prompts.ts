import { checkOption } from '../../base/check-option.ts'
import type { CorpusPrompt } from './corpus-row.ts'

const QUICK_PROMPTS = 30

/** Thirty prompts, taken from each task type in turn. */
export function quickPrompts(prompts: readonly CorpusPrompt[]): CorpusPrompt[] {
  const taken = new Map<string, number>()
  const ranked = prompts.map((prompt) => {
    const rank = (taken.get(prompt.taskType) ?? 0) + 1
    taken.set(prompt.taskType, rank)
    return { prompt, rank }
  })
  return ranked.sort((a, b) => a.rank - b.rank).slice(0, QUICK_PROMPTS).map(({ prompt }) => prompt)
}

/** The part of the prompts that `i/n` names. */
export function shardOf(prompts: readonly CorpusPrompt[], shard: string): CorpusPrompt[] {
  const [, index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(shard)?.map(Number) ?? []
  const valid = index >= 1 && index <= count && count <= prompts.length
  checkOption('shard', shard, valid, `i/n, such as 2/4, with i from 1 to n and n at most the ${prompts.length} prompts`)
  return prompts.filter((_, at) => at % count === index - 1)
}
