// /api/chat and /api/generate. A stream is a row of replies of the plain shape.
import { isObject } from '../../../base/json/json.ts'
import { type Fields, fields, joined, latest, objects, total } from '../../fields.ts'
import type { Protocol, Reading } from '../../protocol.ts'

function isReply({ done, model, message, response }: Fields): boolean {
  const says = isObject(message) || typeof response === 'string'
  return says && typeof done === 'boolean' && typeof model === 'string'
}

function readReplies(replies: Fields[]): Reading {
  const messages = replies.map((reply) => fields(reply.message))
  return {
    model: latest(replies, 'model'),
    text: joined(messages, 'content') + joined(replies, 'response'),
    reasoning: joined(messages, 'thinking') + joined(replies, 'thinking'),
    toolCalls: messages
      .flatMap((message) => objects(message.tool_calls))
      .map((call) => ({
        id: call.id,
        name: fields(call.function).name,
        arguments: fields(call.function).arguments,
      })),
    finish: latest(replies, 'done_reason') ?? (latest(replies, 'done') ? 'stop' : undefined),
    inputTokens: total(latest(replies, 'prompt_eval_count')),
    outputTokens: total(latest(replies, 'eval_count')),
  }
}

export const ollama: Protocol = {
  provider: 'ollama',
  read: (reply) => (isReply(reply) ? readReplies([reply]) : undefined),
  readStream: ({ events }) =>
    events.some(isReply) ? { ...readReplies(events), complete: latest(events, 'done') === true } : undefined,
}
