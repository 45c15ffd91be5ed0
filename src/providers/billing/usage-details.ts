import type { RecordedRequest, RecordedResponse } from '../../wire/message.ts'
import { type Fields, fields, objects } from '../fields.ts'
import { payloadsOf } from '../stream-payloads.ts'

/** What changes the bill, beyond the counts in `Output.usage`. Cached tokens are part of its `inputTokens`. */
export interface UsageDetails {
  cacheRead?: number
  cacheWrite?: number
  /** Those of `cacheWrite` that are kept for an hour, at a higher price. */
  cacheWriteHour?: number
  webSearches?: number
  /** What OpenRouter says that it charged. */
  charged?: number
}

const USAGE_PATHS = [
  'usage',
  'usageMetadata',
  'usage_metadata',
  'message.usage',
  'response.usage',
  'metadata.usage',
  'interaction.usage',
  'x_groq.usage',
]

/** Where each API, the AI SDK and LangChain put a count within the usage. */
const PATHS = {
  cacheRead: [
    'cache_read_input_tokens',
    'prompt_tokens_details.cached_tokens',
    'input_tokens_details.cached_tokens',
    'prompt_cache_hit_tokens',
    'cached_tokens',
    'cachedContentTokenCount',
    'total_cached_tokens',
    'cacheReadInputTokens',
    'cacheReadInputTokenCount',
    'inputTokens.cacheRead',
    'inputTokenDetails.cacheReadTokens',
    'cachedInputTokens',
    'input_token_details.cache_read',
  ],
  cacheWrite: [
    'cache_creation_input_tokens',
    'prompt_tokens_details.cache_write_tokens',
    'input_tokens_details.cache_write_tokens',
    'cacheWriteInputTokens',
    'cacheWriteInputTokenCount',
    'inputTokens.cacheWrite',
    'inputTokenDetails.cacheWriteTokens',
    'input_token_details.cache_creation',
  ],
  cacheWriteHour: [
    'cache_creation.ephemeral_1h_input_tokens',
    'raw.cache_creation.ephemeral_1h_input_tokens',
  ],
  webSearches: ['server_tool_use.web_search_requests'],
}

function valueAt(value: unknown, path: string): unknown {
  return path.split('.').reduce((inner, key) => fields(inner)[key], value)
}

/** The first count that is given under one of `paths`. */
export function countIn(values: unknown[], paths: string[]): number | undefined {
  return values
    .flatMap((value) => paths.map((path) => valueAt(value, path)))
    .find((count): count is number => typeof count === 'number' && count >= 0)
}

function hourWritesOfBedrock(usages: Fields[]): number | undefined {
  const details = usages.flatMap(({ cacheDetails }) => objects(cacheDetails))
  return countIn(
    details.filter(({ ttl }) => ttl === '1h'),
    ['inputTokens'],
  )
}

/** Reads a reply's JSON or an SDK's result, or a list of a stream's events, where the later update the earlier. */
export function usageDetailsIn(reply: unknown): UsageDetails {
  const usages = objects([reply].flat())
    .flatMap((part) => objects(USAGE_PATHS.map((path) => valueAt(part, path))))
    .reverse()
  // With the user's own key, OpenRouter's cost is only its fee.
  const charging = usages.filter(({ is_byok }) => is_byok === false)
  return {
    cacheRead: countIn(usages, PATHS.cacheRead),
    cacheWrite: countIn(usages, PATHS.cacheWrite),
    cacheWriteHour: countIn(usages, PATHS.cacheWriteHour) ?? hourWritesOfBedrock(usages),
    webSearches: countIn(usages, PATHS.webSearches),
    charged: countIn(charging, ['cost']),
  }
}

export function usageDetailsOf(request: RecordedRequest, response: RecordedResponse): UsageDetails {
  return usageDetailsIn(payloadsOf(request, response)?.values ?? response.json)
}
