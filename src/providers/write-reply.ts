import type { Json } from '../base/json/json.ts'
import type { Body, Framing, RecordedRequest, RecordedResponse } from '../wire/message.ts'
import { endpointOf } from './request-identity.ts'
import { anthropicWriter } from './protocols/anthropic/write-reply.ts'
import { bedrockConverseWriter } from './protocols/bedrock-converse/write-reply.ts'
import { geminiWriter } from './protocols/gemini/write-reply.ts'
import { ollamaWriters } from './protocols/ollama/write-reply.ts'
import { openaiChatWriter } from './protocols/openai-chat/write-reply.ts'
import { openaiResponsesWriter } from './protocols/openai-responses/write-reply.ts'
import type { Answer, Writer } from './writer.ts'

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
