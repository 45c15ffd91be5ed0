import { stringifyJson } from '../../../base/json/json.ts'
import { STOP_REASONS } from '../anthropic/write-reply.ts'
import { type Answer, argumentsObject, argumentsText, piecesOf, type Writer } from '../../writer.ts'

function stopOf({ finishReason }: Answer): object {
  return { stopReason: finishReason === 'refusal' ? 'guardrail_intervened' : STOP_REASONS[finishReason] }
}

function metadataOf({ usage }: Answer): object {
  return {
    usage: { ...usage, totalTokens: usage.inputTokens + usage.outputTokens },
    metrics: { latencyMs: 0 },
  }
}

type Frame = [type: string, payload: object]

export const bedrockConverseWriter: Writer = {
  endpoint: /\/converse(?:-stream)?$/,
  plain(answer) {
    const uses = answer.toolCalls.map((call) => ({
      toolUse: { toolUseId: call.id, name: call.name, input: argumentsObject(call) },
    }))
    const content = [...(answer.text === '' ? [] : [{ text: answer.text }]), ...uses]
    return { output: { message: { role: 'assistant', content } }, ...stopOf(answer), ...metadataOf(answer) }
  },
  streamed(answer, { url }) {
    if (!url.includes('/converse-stream')) return undefined
    const blocks: Frame[][] = [
      piecesOf(answer.text).map((text) => ['contentBlockDelta', { delta: { text } }]),
      ...answer.toolCalls.map((call): Frame[] => [
        ['contentBlockStart', { start: { toolUse: { toolUseId: call.id, name: call.name } } }],
        ['contentBlockDelta', { delta: { toolUse: { input: argumentsText(call) } } }],
      ]),
    ]
    const frames: Frame[] = [
      ['messageStart', { role: 'assistant' }],
      ...blocks
        .filter((block) => block.length > 0)
        .flatMap((block, contentBlockIndex) =>
          [...block, ['contentBlockStop', {}] satisfies Frame].map(([type, payload]): Frame => [
            type,
            { contentBlockIndex, ...payload },
          ]),
        ),
      ['messageStop', stopOf(answer)],
      ['metadata', metadataOf(answer)],
    ]
    const events = frames.map(([event, payload]) => ({ event, data: stringifyJson(payload) }))
    return { framing: 'aws-event-stream', events }
  },
}
