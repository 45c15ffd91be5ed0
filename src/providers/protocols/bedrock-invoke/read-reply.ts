// InvokeModel passes on each maker's own format. These are the ones that no other protocol reads.
import { type Fields, fields, latest, objects, total } from '../../fields.ts'
import type { Protocol, Reading } from '../../protocol.ts'

/** Titan, Llama, Claude's text completions, and Mistral's and Cohere's text models. */
const TEXT_KEYS = ['outputText', 'generation', 'completion', 'text']
const FINISH_KEYS = ['completionReason', 'stop_reason', 'finish_reason']

function readReplies(replies: Fields[]): Reading | undefined {
  const results = replies.map(
    (reply) => objects(reply.results ?? reply.outputs ?? reply.generations ?? reply.choices)[0] ?? reply,
  )
  const texts = results.flatMap((result) => TEXT_KEYS.map((key) => result[key]))
  const said = texts.filter((text) => typeof text === 'string')
  if (said.length === 0) return undefined
  const first = (parts: Fields[], keys: string[]): unknown =>
    keys.map((key) => latest(parts, key)).find((value) => value !== undefined)
  const metrics = fields(latest(replies, 'amazon-bedrock-invocationMetrics'))
  return {
    text: said.join(''),
    finish: first(results, FINISH_KEYS),
    inputTokens: total(
      metrics.inputTokenCount ?? first(replies, ['inputTextTokenCount', 'prompt_token_count']),
    ),
    outputTokens: total(
      metrics.outputTokenCount ??
        first(results, ['tokenCount', 'totalOutputTextTokenCount', 'generation_token_count']),
    ),
  }
}

export const bedrockInvoke: Protocol = {
  provider: 'bedrock',
  path: /\/model\/.+\/invoke[a-z-]*$/,
  read: (reply) => readReplies([reply]),
  readStream({ events }) {
    const reading = readReplies(events)
    const measured = latest(events, 'amazon-bedrock-invocationMetrics') !== undefined
    return reading && { ...reading, complete: measured || reading.finish !== undefined }
  },
}
