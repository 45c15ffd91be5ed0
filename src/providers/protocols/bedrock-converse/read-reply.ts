import { isObject } from '../../../base/json/json.ts'
import { type Fields, fields, joined, latest, objects, string, total } from '../../fields.ts'
import type { Protocol, Reading } from '../../protocol.ts'

function readBlocks(blocks: Fields[], uses: Fields[], finish: unknown, usage: Fields): Reading {
  const thoughts = objects(blocks.map((block) => block.reasoningContent))
  const cited = blocks.flatMap((block) => objects(fields(block.citationsContent).content).concat(block))
  return {
    text: joined(cited, 'text'),
    reasoning: thoughts.map((thought) => string(fields(thought.reasoningText ?? thought).text)).join(''),
    toolCalls: uses
      .filter((use) => use.type !== 'server_tool_use')
      .map(({ toolUseId, name, input }) => ({ id: toolUseId, name, arguments: input })),
    finish,
    inputTokens: total(
      usage.inputTokens,
      usage.cacheReadInputTokens ?? usage.cacheReadInputTokenCount,
      usage.cacheWriteInputTokens ?? usage.cacheWriteInputTokenCount,
    ),
    outputTokens: total(usage.outputTokens),
  }
}

function assembleUses(events: Fields[]): Fields[] {
  const uses = new Map<unknown, Fields>()
  for (const event of events) {
    const { contentBlockIndex, start, delta } = fields(event.contentBlockStart ?? event.contentBlockDelta)
    const piece = fields(start ?? delta).toolUse
    if (!isObject(piece)) continue
    const use = uses.get(contentBlockIndex)
    uses.set(contentBlockIndex, { ...use, ...piece, input: string(use?.input) + string(piece.input) })
  }
  return [...uses.values()]
}

/** Converse and ConverseStream. Amazon's Nova models answer InvokeModel in the same shapes. */
export const bedrockConverse: Protocol = {
  provider: 'bedrock',
  read(reply) {
    const { message } = fields(reply.output)
    if (!isObject(message) || !('stopReason' in reply)) return undefined
    const blocks = objects(message.content)
    const uses = objects(blocks.map((block) => block.toolUse))
    return readBlocks(blocks, uses, reply.stopReason, fields(reply.usage))
  },
  readStream({ events }) {
    if (!events.some((event) => event.messageStart ?? event.contentBlockDelta)) return undefined
    const deltas = objects(events.map((event) => fields(event.contentBlockDelta).delta))
    const { stopReason } = fields(latest(events, 'messageStop'))
    const usage = fields(fields(latest(events, 'metadata')).usage)
    return { ...readBlocks(deltas, assembleUses(events), stopReason, usage), complete: !!stopReason }
  },
}
