// Each protocol's smallest good reply. They all say "Hello there", and none came from a model.
import { crc32 } from 'node:zlib'
import { completion, completionEvents, message, messageEvents, sendJson } from '../support/upstream.ts'

const said = { text: 'Hello there' }
const PIECES = ['Hello', ' there']

function stream(response, type, parts) {
  response.writeHead(200, { 'content-type': type })
  for (const part of parts) response.write(part)
  response.end()
}

function uint32(value) {
  const bytes = Buffer.alloc(4)
  bytes.writeUInt32BE(value)
  return bytes
}

function bedrockFrame(type, value) {
  const fields = { ':event-type': type, ':content-type': 'application/json', ':message-type': 'event' }
  const headers = Buffer.concat(
    Object.entries(fields).flatMap(([name, text]) => [
      Buffer.from([name.length, ...Buffer.from(name), 7, 0, text.length]),
      Buffer.from(text),
    ]),
  )
  const payload = Buffer.from(JSON.stringify(value))
  const prelude = Buffer.concat([uint32(16 + headers.length + payload.length), uint32(headers.length)])
  const frame = Buffer.concat([prelude, uint32(crc32(prelude)), headers, payload])
  return Buffer.concat([frame, uint32(crc32(frame))])
}

function bedrock({ url }, response) {
  const usage = { inputTokens: 3, outputTokens: 2, totalTokens: 5 }
  if (url.endsWith('/converse')) {
    const output = { message: { role: 'assistant', content: [said] } }
    return sendJson(response, 200, { output, stopReason: 'end_turn', usage })
  }
  stream(response, 'application/vnd.amazon.eventstream', [
    bedrockFrame('messageStart', { role: 'assistant' }),
    ...PIECES.map((text) => bedrockFrame('contentBlockDelta', { contentBlockIndex: 0, delta: { text } })),
    bedrockFrame('contentBlockStop', { contentBlockIndex: 0 }),
    bedrockFrame('messageStop', { stopReason: 'end_turn' }),
    bedrockFrame('metadata', { usage }),
  ])
}

function gemini({ url }, response) {
  const reply = (text, finishReason) => ({
    candidates: [{ content: { role: 'model', parts: [{ text }] }, finishReason }],
  })
  if (!url.includes('stream')) return sendJson(response, 200, reply(said.text, 'STOP'))
  const events = [reply(PIECES[0], undefined), reply(PIECES[1], 'STOP')]
  stream(
    response,
    'text/event-stream',
    events.map((event) => `data: ${JSON.stringify(event)}\r\n\r\n`),
  )
}

function ollama({ json }, response) {
  const reply = (content, done) => ({ model: json.model, message: { role: 'assistant', content }, done })
  if (!json.stream) return sendJson(response, 200, reply(said.text, true))
  const lines = [...PIECES.map((piece) => reply(piece, false)), reply('', true)]
  stream(
    response,
    'application/x-ndjson',
    lines.map((line) => `${JSON.stringify(line)}\n`),
  )
}

function responses({ json }, response) {
  const content = [{ type: 'output_text', text: said.text, annotations: [] }]
  sendJson(response, 200, {
    id: 'resp_1',
    object: 'response',
    created_at: 1_700_000_000,
    status: 'completed',
    model: json.model,
    output: [{ type: 'message', id: 'msg_1', role: 'assistant', status: 'completed', content }],
    usage: { input_tokens: 3, output_tokens: 2 },
  })
}

export function say(request, response) {
  const { url, json, number } = request
  if (url.split('?')[0].endsWith('/token')) {
    return sendJson(response, 200, {
      access_token: `live-token-${number}`,
      token_type: 'Bearer',
      expires_in: 3600,
    })
  }
  if (url.includes('/converse')) return bedrock(request, response)
  if (/generateContent/i.test(url)) return gemini(request, response)
  if (url === '/api/chat' && json?.model) return ollama(request, response)
  if (url.endsWith('/responses')) return responses(request, response)
  const isAnthropic = url.endsWith('/messages')
  if (!json?.messages || !(isAnthropic || url.includes('/chat/completions')))
    return sendJson(response, 200, { url })
  if (!json.stream) return sendJson(response, 200, (isAnthropic ? message : completion)(request, said))
  stream(response, 'text/event-stream', (isAnthropic ? messageEvents : completionEvents)(request, said))
}
