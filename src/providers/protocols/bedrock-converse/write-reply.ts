import { stringifyJson } from '../../../base/json/json.ts'
import { STOP_REASONS } from '../anthropic/write-reply.ts'
import {
  type Answer,
  argumentsObject,
  argumentsText,
  ifSaid,
  jsonPiecesOf,
  piecesOf,
  SIGNATURE,
  type Writer,
} from '../../writer.ts'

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

const deltaFrame = (delta: object): Frame => ['contentBlockDelta', { delta }]

export const bedrockConverseWriter: Writer = {
  endpoint: /\/converse(?:-stream)?$/,
  plain(answer) {
    const uses = answer.toolCalls.map((call) => ({
      toolUse: { toolUseId: call.id, name: call.name, input: argumentsObject(call) },
    }))
    const content = [
      ...ifSaid(answer.reasoning, (text) => ({
        reasoningContent: { reasoningText: { text, signature: SIGNATURE } },
      })),
      ...ifSaid(answer.text, (text) => ({ text })),
      ...uses,
    ]
    return { output: { message: { role: 'assistant', content } }, ...stopOf(answer), ...metadataOf(answer) }
  },
  streamed(answer, { url }) {
    if (!url.includes('/converse-stream')) return undefined
    const blocks: Frame[][] = [
      ...ifSaid(answer.reasoning, (reasoning) =>
        [...piecesOf(reasoning).map((text) => ({ text })), { signature: SIGNATURE }].map((reasoningContent) =>
          deltaFrame({ reasoningContent }),
        ),
      ),
      piecesOf(answer.text).map((text) => deltaFrame({ text })),
      ...answer.toolCalls.map((call): Frame[] => [
        ['contentBlockStart', { start: { toolUse: { toolUseId: call.id, name: call.name } } }],
        ...jsonPiecesOf(argumentsText(call)).map((input) => deltaFrame({ toolUse: { input } })),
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
