import { DAY_MS, now, RealDate } from '../base/clock.ts'
import type { Output } from '../providers/output.ts'

/** US dollars for a million tokens. */
export interface Price {
  input: number
  output: number
}

export interface CostOptions {
  /** Where the call went. A reseller's price differs from the maker's. */
  url?: string
  /** When the call was made. Default: noon UTC today, so that off-peak rates do not sway a test. */
  at?: Date
  /** Used in place of the list price. */
  price?: Price
}

const PROVIDER_IDS: Record<string, string> = { gemini: 'google', vertex: 'google', bedrock: 'aws' }

/**
 * A reply's cost in US dollars, with every input token at the uncached rate, or `undefined` where
 * its usage or its model's price is unknown. Prices are those that ship inside
 * `@pydantic/genai-prices`: nothing is fetched.
 */
export async function costOf(
  { provider, model, usage }: Pick<Output, 'provider' | 'model' | 'usage'>,
  { url, at, price }: CostOptions = {},
): Promise<number | undefined> {
  if (usage === undefined) return undefined
  if (price !== undefined) return (usage.inputTokens * price.input + usage.outputTokens * price.output) / 1e6
  // A local model may share its name with a hosted one, but not its price.
  if (model === undefined || provider === 'ollama') return undefined
  const { calcPrice } = await import('@pydantic/genai-prices')
  const tokens = { input_tokens: usage.inputTokens, output_tokens: usage.outputTokens }
  const timestamp = at ?? new RealDate((Math.floor(now() / DAY_MS) + 0.5) * DAY_MS)
  const sellers = [
    ...(url === undefined ? [] : [{ providerApiUrl: url }]),
    { providerId: PROVIDER_IDS[provider] ?? provider },
    {},
  ]
  for (const seller of sellers) {
    const found = calcPrice(tokens, model, { ...seller, timestamp })
    if (found !== null) return found.total_price
  }
  return undefined
}
