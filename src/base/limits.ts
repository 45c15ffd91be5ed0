import { LlmhError } from './errors.ts'

/** Every limit on input. docs/limits.md explains them. */
export const LIMITS = {
  /** One request or reply, after decompression. */
  bodyMegabytes: 64,
  /** A cassette without its blobs, or any other text file. */
  fileMegabytes: 100,
  /** Levels of objects and lists in one value. */
  depth: 200,
  /** YAML that llmh did not write goes through a syntax tree, which takes about a hundred times its size. */
  yamlMegabytes: 8,
  yamlTokens: 1_000_000,
  /** Anchors and aliases in one YAML file, and what their expansion may add up to. */
  yamlAliases: 10_000,
  yamlExpandedValues: 1_000_000,
  /** Items of earlier requests that the calls of one cassette repeat. Each takes eight bytes of memory. */
  repeatedItems: 40_000_000,
  rowsMegabytes: 16,
  yamlRowsMegabytes: 2,
  /** Edit distance takes time in proportion to the product of the lengths. This much takes seconds. */
  editDistanceCharacters: 100_000,
} as const

export const MEGABYTE = 2 ** 20
export const MOST_BODY_BYTES = LIMITS.bodyMegabytes * MEGABYTE
/** A file wraps a few levels of its own around a value. */
export const FILE_DEPTH = LIMITS.depth + 10
export const TOO_DEEP = `nested more than ${LIMITS.depth} deep`

export function tooLarge(message: string): LlmhError {
  return new LlmhError('LLMH_TOO_LARGE', message)
}

export function bodyTooLarge(side: 'request' | 'reply', url: URL): LlmhError {
  return tooLarge(
    `The ${side} of a call to ${url.host} is larger than ${LIMITS.bodyMegabytes} MB, which is llmh's limit, so the call was stopped. ` +
      'Test with a smaller one, or list the host in ignoreHosts.',
  )
}

/** Whether `value` has more than `levels` levels of objects and lists. It never looks any deeper. */
export function isDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return false
  if (levels === 0) return true
  for (const member of Array.isArray(value) ? value : Object.values(value)) {
    if (typeof member === 'object' && isDeeperThan(member, levels - 1)) return true
  }
  return false
}
