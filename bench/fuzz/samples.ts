// Valid inputs for the fuzzer to start from. All are scripted; none came from a provider.
import { gzipSync } from 'node:zlib'
import { encodeEvent } from '../../src/wire/stream-events.ts'

export interface Reply {
  name: string
  url: string
  type: string
  body: string | Uint8Array
}

const HOST = 'http://127.0.0.1'
const sse = (...events: string[]): string => events.map((data) => `data: ${data}\n\n`).join('')
const chunk = (delta: string, finish = 'null'): string =>
  `{"object":"chat.completion.chunk","model":"m","choices":[{"index":0,"delta":${delta},"finish_reason":${finish}}]}`
const gemini =
  '{"candidates":[{"content":{"parts":[{"text":"é}"},{"functionCall":{"name":"f","args":{}}}]},"finishReason":"STOP"}]}'
const frame = (event: string, data: string): Uint8Array => encodeEvent('aws-event-stream', { event, data })

export const REPLIES: Reply[] = [
  {
    name: 'sse',
    url: `${HOST}/v1/chat/completions`,
    type: 'text/event-stream',
    body: `: ping\n\n${sse(
      chunk('{"role":"assistant","content":"Hi 😀 sk-abcdefghij"}'),
      chunk('{"content":"0123456789abc, bye"}'),
      chunk(
        '{"tool_calls":[{"index":0,"id":"c","function":{"name":"f","arguments":"{\\"a\\":1}"}}]}',
        '"tool_calls"',
      ),
      '[DONE]',
    )}`,
  },
  {
    name: 'sse-crlf',
    url: `${HOST}/v1/messages`,
    type: 'text/event-stream',
    body: `event: message_start\n${sse(
      '{"type":"message_start","message":{"type":"message","model":"m","content":[],"usage":{"input_tokens":1}}}',
      '{"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}',
      '{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"日本"}}',
      '{"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"output_tokens":2}}',
      '{"type":"message_stop"}',
    )}`.replaceAll('\n', '\r\n'),
  },
  {
    name: 'ndjson',
    url: `${HOST}/api/chat`,
    type: 'application/x-ndjson',
    body: '{"model":"m","message":{"role":"assistant","content":"Hé"},"done":false}\n{"model":"m","message":{"role":"assistant","content":""},"done":true,"eval_count":2}\n',
  },
  {
    name: 'json-array',
    url: `${HOST}/v1beta/models/m:streamGenerateContent`,
    type: 'application/json',
    body: `[${gemini},\r\n${gemini}]`,
  },
  {
    name: 'aws-event-stream',
    url: `${HOST}/model/m/converse-stream`,
    type: 'application/vnd.amazon.eventstream',
    body: Buffer.concat([
      frame('messageStart', '{"role":"assistant"}'),
      frame('contentBlockDelta', '{"contentBlockIndex":0,"delta":{"text":"Hé"}}'),
      frame('messageStop', '{"stopReason":"end_turn"}'),
    ]),
  },
]

export const FORM =
  '--b\r\nContent-Disposition: form-data; name="model"\r\n\r\nm\r\n--b\r\nContent-Disposition: form-data; name="file"; filename="a.wav"\r\nContent-Type: audio/wav\r\n\r\nRIFF\0\r\n--b--\r\n'

export const JSON_TEXTS = [
  '{"a":[1,-2.5e3,12345678901234567890,"x\\"12345678901234567890\\\\"],"__proto__":{"b":null}}',
  'Here it is:\n```json\n[{"a": true}]\n```',
]

const URI = `${HOST}/v1/chat/completions`
const packed = gzipSync('{"choices":[]}')
export const FOREIGN = [
  `interactions:\n- request:\n    body: '{"model": "m"}'\n    headers: &h\n      content-type:\n      - application/json\n    method: POST\n    uri: ${URI}\n  response:\n    body:\n      string: !!binary |\n        ${packed.toString('base64')}\n    headers: *h\n    status:\n      code: 200\nversion: 1\n`,
  `http_interactions:\n- request:\n    method: post\n    uri: ${URI}\n    body:\n      base64_string: e30=\n  response:\n    status:\n      code: 200\n    body:\n      string: "{}"\n  recorded_at: Tue, 01 Oct 2024 10:00:00 GMT\n`,
  `{"log":{"entries":[{"startedDateTime":"2024-10-01T10:00:00Z","time":5,"request":{"method":"POST","url":"${URI}","headers":[{"name":"a","value":"b"}],"postData":{"mimeType":"application/json","text":"{}"}},"response":{"status":200,"content":{"encoding":"base64","text":"[\\"e30=\\"]"}}}]}}`,
  `[{"scope":"${HOST}","method":"POST","path":"/v1/messages","body":{"a":1},"status":200,"rawHeaders":["content-encoding","gzip"],"response":["${packed.toString('hex')}"]}]`,
]

export const GOLDEN =
  '{\n  "version": 1,\n  "mode": "fuzzy",\n  "threshold": 0.8,\n  "ignore": ["a.b", { "pattern": "x+", "flags": "i" }],\n  "value": { "text": { "$lines": ["a", "b"] }, "$$lines": [1] }\n}\n'

export const ROWS = {
  'rows.csv': 'A title\nid;prompt;expected;pattern\na;"Say ""hi""\nnow";hi;^h\nb;A 5" nail;;\n',
  'rows.json':
    '{"name":"n","cases":[\n{"id":"a","prompt":"p \\" ]","expected":["x",1]},\n{"prompt":"q","refuse":true}]}',
  'rows.jsonl': '{"id":"a","prompt":"p","pattern":"/a/i"}\n\n{"id":2,"prompt":"q","taskType":"t"}\n',
  'rows.yaml':
    '- &base\n  id: a\n  prompt: |\n    Two\n    lines\n- <<: *base\n  id: b\n  expected: [x, "y"]\n---\nprompt: q\n',
}

const now = new Date()
export const DATES = [
  `${now.toISOString()} ${now.toString()} ${now.toUTCString()} 0190a1b2-c3d4-7e5f-8a9b-0c1d2e3f4a5b`,
  `${now.toLocaleString('en-US', { dateStyle: 'full', timeStyle: 'full' })} ${now.toLocaleString('en-GB')}`,
]

export const SENTENCES = [
  "Alice paid Bob $1,200.50 on 3 May, and didn't raise the twenty-five percent fee. It is safe, isn't it?",
  "I'm sorry, but I can't help. Bob was paid two and a half million by Dr. Alice; 1/2 of 10-12 km is unsafe.",
]

export const VERDICTS = [
  '<think>{"score": 0}</think> ```json\n{"score": 0.8, "reason": "Good {enough}",}\n```',
  '{"result": {"Score": "0.5", "reasoning": "a\nb"}}',
]
