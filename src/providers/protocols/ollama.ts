// /api/chat and /api/generate. A stream is a row of replies of the plain shape.
import { isObject } from '../../base/json/json.ts'
import { at, type Fields, fields, joined, latest, members, objects, total } from '../fields.ts'
import { hasAny, hasModel, type Protocol, type RequestBody, type Route } from '../protocol.ts'
import type { Reading, ReplyReader } from '../reply-reader.ts'
import { mediaPart, type RequestReader, textPart, turnAt } from '../request-reader.ts'
import { type MadeUpAnswer, argumentsObject, piecesOf, unnamedEvent, type Writer } from '../writer.ts'
import { readChatMessage, readChatTools } from './openai-chat.ts'

const OLLAMA_KEY =
  /^(?:model|messages|prompt|input|suffix|system|template|context|images|raw|tools|format|options|stream|think|truncate|dimensions|keep_alive|logprobs|top_logprobs)$/

/** Many applications have an `/api/chat` of their own. They send ids, message parts or no model. */
function isOllama(body: RequestBody): boolean {
  if (!hasModel(body) || !hasAny(body, 'messages', 'prompt', 'input')) return false
  if (Array.isArray(body.messages) && body.messages.some((each) => isObject(each) && 'parts' in each)) {
    return false
  }
  if (hasAny(body, 'id', 'trigger')) return false
  return typeof body.stream === 'boolean' || Object.keys(body).every((key) => OLLAMA_KEY.test(key))
}

const routes: Route[] = [
  { family: 'ollama', path: /\/api\/(?:chat|generate|embed|embeddings)$/, body: isOllama },
]

const requests: RequestReader = {
  provider: 'ollama',
  path: /\/api\/(?:chat|generate)$/,
  promptFields: ['system', 'messages', 'prompt', 'images', 'tools'],
  read(body) {
    const [prompt, format] = [at(body, 'prompt'), at(body, 'format')]
    const images = members(at(body, 'images')).flatMap((image) => mediaPart('image', image))
    return {
      turns: [
        ...turnAt(at(body, 'system'), 'system'),
        ...members(at(body, 'messages')).map((message) => readChatMessage(message)),
        ...turnAt(prompt, 'user', [...textPart(prompt.value), ...images]),
      ],
      tools: readChatTools(body),
      responseSchema: isObject(format.value) ? format : undefined,
    }
  },
}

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

const replies: ReplyReader = {
  provider: 'ollama',
  read: (reply) => (isReply(reply) ? readReplies([reply]) : undefined),
  readStream: ({ events }) =>
    events.some(isReply) ? { ...readReplies(events), complete: latest(events, 'done') === true } : undefined,
}

interface Said {
  text?: string
  thinking?: string
  calls?: object[]
}

function writerOf(endpoint: RegExp, say: (said: Said) => object): Writer {
  const head = ({ model, created }: MadeUpAnswer): object => ({
    model,
    created_at: new Date(created * 1000).toISOString(),
  })
  const last = (answer: MadeUpAnswer): object => ({
    ...head(answer),
    ...say({
      text: answer.text,
      thinking: answer.reasoning || undefined,
      calls: answer.toolCalls.map((call) => ({
        id: call.id,
        function: { name: call.name, arguments: argumentsObject(call) },
      })),
    }),
    done: true,
    // Ollama has no word for a refusal.
    done_reason: answer.finishReason === 'length' ? 'length' : 'stop',
    prompt_eval_count: answer.usage.inputTokens,
    eval_count: answer.usage.outputTokens,
  })
  return {
    endpoint,
    plain: last,
    streamed(answer, { json }) {
      if (fields(json).stream === false) return undefined
      const pieces = [
        ...piecesOf(answer.reasoning).map((thinking) => ({ thinking })),
        ...piecesOf(answer.text).map((text) => ({ text })),
      ].map((said) => ({ ...head(answer), ...say(said), done: false }))
      return {
        framing: 'ndjson',
        events: [...pieces, last({ ...answer, text: '', reasoning: '' })].map(unnamedEvent),
      }
    },
  }
}

const ollamaWriters = [
  writerOf(/^\/api\/chat$/, ({ text = '', thinking, calls = [] }) => ({
    message: { role: 'assistant', content: text, thinking, ...(calls.length > 0 && { tool_calls: calls }) },
  })),
  writerOf(/^\/api\/generate$/, ({ text = '', thinking }) => ({ response: text, thinking })),
]

export const ollama: Protocol = { routes, requests: [requests], replies, writers: ollamaWriters }
