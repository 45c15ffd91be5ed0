// What the calls of a trial cost, or would cost.
import { LlmhError } from '../base/errors.ts'
import { printable } from '../base/terminal/printable.ts'
import { checkOption } from '../base/check-option.ts'
import { costOf, type Price, tokensIn } from '../models/cost.ts'
import { type Bill, billOf } from '../providers/billing/bill.ts'
import type { Output } from '../providers/output.ts'
import type { RecordedRequest, RecordedResponse } from '../wire/message.ts'

export interface SpendingOptions {
  /** In US dollars. No call starts that is expected to take the trial past this. Default: no limit. */
  maxCost?: number
  /** Of the model under trial, in dollars for a million tokens. Default: its list price. */
  price?: Price
}

/** A bill that always has its tokens. */
export interface TrialCharge extends Bill {
  usage: NonNullable<Bill['usage']>
  /** The reply states no usage, so the tokens are reckoned from the length of the text. */
  approximate?: boolean
}

export function checkSpending({ maxCost = 1, price }: SpendingOptions): void {
  checkOption('maxCost', maxCost, Number.isFinite(maxCost) && maxCost > 0, 'a number of dollars above 0')
  const isPrice = [price?.input, price?.output].every((rate) => Number.isFinite(rate) && rate! >= 0)
  checkOption('price', price, price === undefined || isPrice, '{ input, output }, each 0 or more')
}

/** Nothing for a call that no model is paid for, such as an upload or an error. */
export function chargeOf(
  request: RecordedRequest,
  response: RecordedResponse,
  output: Output | undefined,
): TrialCharge | undefined {
  const bill = billOf(request, response, output)
  if (bill === undefined) return undefined
  if (bill.usage !== undefined) return { ...bill, usage: bill.usage }
  const outputTokens = output ? tokensIn([output.reasoning ?? '', output.text, ...output.toolCalls]) : 0
  return { ...bill, usage: { inputTokens: tokensIn(request.json), outputTokens }, approximate: true }
}

/** A reply may name a snapshot that has no price of its own. That of the model `asked` for then holds. */
export async function costOfCharge(
  charge: TrialCharge,
  asked?: string,
  price?: Price,
): Promise<number | undefined> {
  return (await costOf(charge, price)) ?? costOf({ ...charge, model: asked })
}

/** What the same tokens would cost on `model`, with none of them in a cache. */
export function expectedCost(charge: TrialCharge, model: string, price?: Price): Promise<number | undefined> {
  const { provider, url, usage, webSearches } = charge
  return costOf({ provider, url, usage, webSearches, model }, price)
}

/** An unknown cost counted as zero would fit any limit. */
export function unpricedError(models: readonly string[]): LlmhError {
  return new LlmhError(
    'LLMH_BUDGET_UNKNOWN',
    `--max-cost needs a price, and none is known for ${printable(models.join(', '))}. Nothing was sent. Add --price IN,OUT, in dollars for a million tokens.`,
  )
}
