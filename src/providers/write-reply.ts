import type { Json } from '../core/json.ts'
import type { Body, Framing, RecordedRequest, RecordedResponse } from '../core/message.ts'
import { endpointOf } from './request-identity.ts'
import { anthropicWriter } from './writers/anthropic.ts'
import { bedrockConverseWriter } from './writers/bedrock-converse.ts'
import { geminiWriter } from './writers/gemini.ts'
import { ollamaWriters } from './writers/ollama.ts'
import { openaiChatWriter } from './writers/openai-chat.ts'
import { openaiResponsesWriter } from './writers/openai-responses.ts'
import type { Answer, Writer } from './writers/writer.ts'

const WRITERS = [
  openaiChatWriter,
  openaiResponsesWriter,
  anthropicWriter,
  geminiWriter,
  bedrockConverseWriter,
  ...ollamaWriters,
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
  return goodReply(writer.streamed(answer, request) ?? { json: writer.plain(answer) as Json })
}

/** A reply that gives `answer` in the protocol of `request`, streamed if it asks so. Nothing for other protocols. */
export function writeReply(request: RecordedRequest, answer: Answer): RecordedResponse | undefined {
  const endpoint = endpointOf(request.url)
  const writer = WRITERS.find((each) => each.endpoint.test(endpoint))
  return writer && replyBy(writer, request, answer)
}
