import type { Json } from '../base/json/json.ts'
import type { Body, Framing, RecordedRequest, RecordedResponse } from '../wire/message.ts'
import { endpointOf } from './request-identity.ts'
import { aiSdkWriter } from './protocols/ai-sdk/write-reply.ts'
import { anthropicTextWriter, anthropicWriter } from './protocols/anthropic/write-reply.ts'
import { bedrockConverseWriter } from './protocols/bedrock-converse/write-reply.ts'
import { bedrockInvokeWriters } from './protocols/bedrock-invoke/write-reply.ts'
import { cohereVersion1Writer, cohereVersion2Writer } from './protocols/cohere/write-reply.ts'
import { geminiInteractionsWriter } from './protocols/gemini-interactions/write-reply.ts'
import { geminiWriter } from './protocols/gemini/write-reply.ts'
import { llamaCppWriter } from './protocols/llama-cpp/write-reply.ts'
import { ollamaWriters } from './protocols/ollama/write-reply.ts'
import { openaiChatWriter, openaiTextWriter } from './protocols/openai-chat/write-reply.ts'
import { openaiResponsesWriter } from './protocols/openai-responses/write-reply.ts'
import type { Answer, Writer } from './writer.ts'

/** The first that fits a request is taken. */
const WRITERS = [
  openaiChatWriter,
  openaiResponsesWriter,
  anthropicWriter,
  anthropicTextWriter,
  geminiWriter,
  geminiInteractionsWriter,
  bedrockConverseWriter,
  ...bedrockInvokeWriters,
  ...ollamaWriters,
  cohereVersion1Writer,
  cohereVersion2Writer,
  aiSdkWriter,
  llamaCppWriter,
  openaiTextWriter,
]

const CONTENT_TYPES: Record<Framing, string> = {
  sse: 'text/event-stream',
  'sse-crlf': 'text/event-stream',
  ndjson: 'application/x-ndjson',
  'json-array': 'application/json',
  'aws-event-stream': 'application/vnd.amazon.eventstream',
}

export function goodReply(body: Body): RecordedResponse {
  const type = body.framing === undefined ? 'application/json' : CONTENT_TYPES[body.framing]
  return { status: 200, headers: { 'content-type': type }, ...body }
}

export function replyBy(writer: Writer, request: RecordedRequest, answer: Answer): RecordedResponse {
  const reply = goodReply(writer.streamed(answer, request) ?? { json: writer.plain(answer, request) as Json })
  return { ...reply, headers: { ...reply.headers, ...writer.headers?.(answer) } }
}

/** Nothing where the request asks for no answer of a model, or llmh cannot write its protocol. */
export function writerFor(request: RecordedRequest): Writer | undefined {
  if (request.method !== 'POST') return undefined
  const endpoint = endpointOf(request.url)
  return WRITERS.find((each) => each.endpoint.test(endpoint) && each.accepts?.(request) !== false)
}

/** A reply that gives `answer` in the protocol of `request`, streamed if it asks so. Nothing for other protocols. */
export function writeReply(request: RecordedRequest, answer: Answer): RecordedResponse | undefined {
  const writer = writerFor(request)
  return writer && replyBy(writer, request, answer)
}
