import { DAY_MS, now, RealDate } from '../base/clock.ts'
import { stringifyJson } from '../base/json/json.ts'
import { sum } from '../base/moments.ts'
import type { Bill } from '../providers/billing/bill.ts'

/** US dollars for a million tokens. */
export interface Price {
  input: number
  output: number
  /** For input that was read from the provider's cache. Default: `input`. */
  cacheRead?: number
  /** For input that was written to it. Default: `input`. */
  cacheWrite?: number
}

const PROVIDER_IDS: Record<string, string> = {
  gemini: 'google',
  vertex: 'google',
  vertex_ai: 'google',
  bedrock: 'aws',
}

type Listing = [model: string, seller: { providerApiUrl?: string; providerId?: string }]

/** Where to look for a price, best first. A gateway calls a model `maker/name`, and passes on the maker's price. */
function listingsOf(model: string, { provider, url }: Bill): Listing[] {
  const at = (name: string, seller: string): Listing[] => [
    [name, { providerId: PROVIDER_IDS[seller] ?? seller }],
    [name, {}],
  ]
  const [, maker, name] = /([^/]+)\/([^/]+)$/.exec(model) ?? []
  return [
    // OpenAI's decisions have a price of their own, under the name of a chat model.
    ...(/\/decisions\/?(?:\?|$)/.test(url ?? '')
      ? [[model, { providerId: `${provider}-decisions` }] satisfies Listing]
      : []),
    ...(url === undefined ? [] : [[model, { providerApiUrl: url }] satisfies Listing]),
    ...at(model, provider),
    ...(maker === undefined || name === undefined ? [] : at(name, maker)),
  ]
}

/** What Anthropic's fast mode and its promise of a region multiply the price of tokens by. The list has neither. */
function premiumOf(model: string, { isFast, isInUs }: Bill): number {
  const fast = /opus-4[-.][67]/.test(model) ? 6 : 2
  return (isFast ? fast : 1) * (isInUs ? 1.1 : 1)
}

async function costInParts({ iterations = [], ...bill }: Bill, price?: Price): Promise<number | undefined> {
  const { provider, url, model, webSearches, isInUs } = bill
  const parts: Bill[] = [
    { provider, url, model, webSearches, usage: { inputTokens: 0, outputTokens: 0 } },
    ...iterations.map((each) => ({
      ...each,
      provider,
      url,
      isInUs,
      model: each.model ?? model,
      isFast: bill.isFast && !each.isAdvisor,
    })),
  ]
  const costs = await Promise.all(parts.map((part) => costOf(part, price)))
  return costs.every((cost) => cost !== undefined) ? sum(costs) : undefined
}

/**
 * A call's cost in US dollars, at `price` or else at list prices, or `undefined` where its usage or its model's
 * price is unknown. List prices are those that ship inside `@pydantic/genai-prices`: nothing is fetched.
 */
export async function costOf(bill: Bill, price?: Price): Promise<number | undefined> {
  const { provider, model, usage } = bill
  if (usage === undefined) return undefined
  if (bill.iterations !== undefined && bill.charged === undefined) return costInParts(bill, price)
  // Some gateways count cached tokens beside the input, and not within it.
  const { cacheRead: read = 0, cacheWrite: written = 0 } = bill
  const uncached =
    usage.inputTokens >= read + written ? usage.inputTokens - read - written : usage.inputTokens
  if (price !== undefined) {
    const { input, output, cacheRead = input, cacheWrite = input } = price
    return (uncached * input + read * cacheRead + written * cacheWrite + usage.outputTokens * output) / 1e6
  }
  if (bill.charged !== undefined) return bill.charged
  // A local model may share its name with a hosted one, but not its price.
  if (model === undefined || provider === 'ollama' || /^ollama\w*\//.test(model)) return undefined
  const { calcPrice } = await import('@pydantic/genai-prices')
  const counts = {
    input_tokens: uncached + read + written,
    output_tokens: usage.outputTokens,
    cache_read_tokens: read,
    cache_write_tokens: written,
    cache_write_1h_tokens: Math.min(bill.cacheWriteHour ?? 0, written),
    web_searches: bill.webSearches ?? 0,
  }
  // Noon UTC today, so that off-peak rates do not sway a test.
  const timestamp = new RealDate((Math.floor(now() / DAY_MS) + 0.5) * DAY_MS)
  const priceContext = bill.serviceTier === undefined ? undefined : { service_tier: bill.serviceTier }
  for (const [name, seller] of listingsOf(model, bill)) {
    const found = calcPrice(counts, name, { ...seller, timestamp, priceContext })
    if (found !== null)
      return found.total_price + (premiumOf(model, bill) - 1) * (found.input_price + found.output_price)
  }
  return undefined
}

const CHARACTERS_IN_A_TOKEN = 4
// Images and files travel as base64, and cost far less than so much text.
const ENCODED = /[A-Za-z\d+/=]{1000,}/g

/** A reckoning, for where no count is given. */
export function tokensIn(value: unknown): number {
  return Math.ceil(stringifyJson(value ?? '').replace(ENCODED, '').length / CHARACTERS_IN_A_TOKEN)
}
