// generateContent, on the Gemini API and on Vertex. A stream is a row of replies of the plain shape.
import { isObject } from '../../../base/json/json.ts'
import { type Fields, fields, joined, latest, objects, total } from '../../fields.ts'
import type { Protocol, Reading } from '../../protocol.ts'

function isReply(reply: Fields): boolean {
  return (
    isObject(reply.usageMetadata) ||
    isObject(reply.promptFeedback) ||
    objects(reply.candidates).some((each) => 'finishReason' in each || 'parts' in fields(each.content))
  )
}

function readReplies(replies: Fields[]): Reading {
  const candidates = replies.flatMap((reply) => objects(reply.candidates)).filter(({ index }) => !index)
  const parts = candidates.flatMap(({ content }) => objects(fields(content).parts))
  const textOf = (thought: boolean): string =>
    joined(
      parts.filter((part) => Boolean(part.thought) === thought),
      'text',
    )
  const usages = replies.map((reply) => fields(reply.usageMetadata))
  const count = (...keys: string[]): number | undefined => total(...keys.map((key) => latest(usages, key)))
  const blocked = replies.some((reply) => fields(reply.promptFeedback).blockReason)
  return {
    model: latest(replies, 'modelVersion'),
    text: textOf(false),
    reasoning: textOf(true),
    toolCalls: objects(parts.map((part) => part.functionCall))
      .filter((call) => call.name)
      .map(({ id, name, args }) => ({ id, name, arguments: args })),
    finish: blocked ? 'refusal' : latest(candidates, 'finishReason'),
    inputTokens: count('promptTokenCount', 'toolUsePromptTokenCount'),
    outputTokens: count('candidatesTokenCount', 'thoughtsTokenCount'),
  }
}

export const gemini: Protocol = {
  provider: 'gemini',
  read: (reply) =>
    isReply(reply) && !('embedding' in reply || 'embeddings' in reply) ? readReplies([reply]) : undefined,
  readStream({ events }) {
    if (!events.some(isReply)) return undefined
    const reading = readReplies(events)
    return { ...reading, complete: reading.finish !== undefined }
  },
}
