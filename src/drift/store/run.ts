import { checkOption } from '../../base/check-option.ts'
import type { Sample } from '../drift-report.ts'

/** What was asked of which model. */
export interface RunInfo {
  /** The tag. */
  version: string
  provider: string
  model: string
  /** When it began, as ISO 8601. */
  timestamp: string
  corpus: string
  corpusHash: string
  prompts: number
  samples: number
  /** 0 for the provider's default. */
  maxTokens: number
}

export interface StoredAnswer extends Sample {
  /** Which of its prompt's samples this is, from 1. */
  sample: number
  /** The model that the reply names, where that is not the one asked for. */
  answeredBy?: string
}

export interface Run extends RunInfo {
  answers: StoredAnswer[]
}

export interface RunSummary extends RunInfo {
  /** The run is whole when this is `prompts × samples`. */
  answered: number
  /** The models that answered, where any is not the one asked for. */
  answeredBy?: string[]
}

/** A provider may answer for an alias or a retired model with another, and change which in the middle of a run. */
export function answeringModels(
  asked: string,
  answers: readonly Pick<StoredAnswer, 'answeredBy'>[],
): string[] | undefined {
  const models = new Set(answers.map(({ answeredBy }) => answeredBy ?? asked))
  return [...models].some((model) => model !== asked) ? [...models].sort() : undefined
}

const SETTINGS = ['provider', 'model', 'prompts', 'samples', 'maxTokens'] as const

/** Why the answers of `other` cannot join those of `stored`, if they cannot. */
export function mismatchOf(stored: RunInfo, other: RunInfo): string | undefined {
  if (stored.corpusHash !== other.corpusHash) return 'another corpus'
  const name = SETTINGS.find((each) => stored[each] !== other[each])
  return name && `${name} ${stored[name]}, not ${other[name]}`
}

/** Names that end so are files, wherever a tag or a file is accepted. */
export function isRunFile(name: string): boolean {
  return /\.json$/i.test(name)
}

export function isTag(tag: unknown): tag is string {
  return typeof tag === 'string' && /^[^\s\p{Cc}-][^\p{Cc}]{0,199}$/u.test(tag) && !isRunFile(tag)
}

export function checkTag(tag: string): void {
  checkOption(
    'version',
    tag,
    isTag(tag),
    'a tag of 1 to 200 characters that neither starts with "-" nor ends in ".json"',
  )
}

/** A run holds one answer for each slot. */
export function slotOf({ promptId, sample }: Pick<StoredAnswer, 'promptId' | 'sample'>): string {
  return `${sample} ${promptId}`
}
