import { type Fields, joined, latest, total } from '../../fields.ts'
import type { Protocol, Reading } from '../../protocol.ts'

const isReply = (reply: Fields): boolean => typeof reply.content === 'string' && 'stop' in reply

function readReplies(replies: Fields[]): Reading {
  const end = replies.find((reply) => reply.stop)
  return {
    model: latest(replies, 'model'),
    text: joined(replies, 'content'),
    finish: end && (end.stop_type === 'limit' || end.stopped_limit ? 'length' : 'stop'),
    inputTokens: total(latest(replies, 'tokens_evaluated')),
    outputTokens: total(latest(replies, 'tokens_predicted')),
  }
}

/** llama.cpp's own `/completion`. Its `/v1` endpoints follow OpenAI's. */
export const llamaCpp: Protocol = {
  provider: 'llama.cpp',
  path: /\/(?:completions?|infill)$/,
  read: (reply) => (isReply(reply) ? readReplies([reply]) : undefined),
  readStream: ({ events }) =>
    events.some(isReply) ? { ...readReplies(events), complete: latest(events, 'stop') === true } : undefined,
}
