// What each vendor's own SDK makes of a reply. Every client gets the bytes from memory and opens no socket.
import { Readable } from 'node:stream'
import Anthropic from '@anthropic-ai/sdk'
import * as aws from '@aws-sdk/client-bedrock-runtime'
import { GoogleGenAI } from '@google/genai'
import { HTTPClient, Mistral } from '@mistralai/mistralai'
import { CohereClient, CohereClientV2 } from 'cohere-ai'
import { Ollama } from 'ollama'
import OpenAI from 'openai'

const NOWHERE = 'http://127.0.0.1:9'
const ASK = { model: 'm', messages: [{ role: 'user', content: 'Hi' }] } as never as {
  model: string
  messages: []
}

async function all(stream) {
  const chunks = []
  for await (const chunk of await stream) chunks.push(chunk)
  return chunks
}

const join = (parts, pick) => (parts ?? []).map((part) => pick(part) ?? '').join('')
const parsed = (text) => (typeof text === 'string' ? JSON.parse(text || '{}') : text)
const callsOf = (calls) => (calls ?? []).map((call) => [call.function.name, parsed(call.function.arguments)])
const textOf = (content) => (typeof content === 'string' ? content : join(content, (part) => part.text))
const openai = (fetch) => new OpenAI({ apiKey: 'dummy', baseURL: NOWHERE, fetch })

async function chat({ fetch, streamed }) {
  const api = openai(fetch).chat.completions
  let result
  if (!streamed) result = await api.create(ASK)
  else {
    const stream = api.stream(ASK)
    // The helper refuses a stream with no role or no finish reason, after it has assembled it.
    stream.on('chunk', (_chunk, snapshot) => (result = snapshot))
    await stream.done().catch((error) => {
      if (!error.message.startsWith('missing ')) throw error
    })
  }
  const { message } = result.choices[0]
  const tokens = result.usage && [result.usage.prompt_tokens, result.usage.completion_tokens]
  return {
    result,
    text: textOf(message.content) + (message.refusal ?? ''),
    calls: callsOf(message.tool_calls),
    tokens,
  }
}

async function responses({ fetch, streamed }) {
  const api = openai(fetch).responses
  const result = await (streamed ? api.stream({ model: 'm', input: '' }).finalResponse() : api.create({}))
  const parts = result.output.flatMap((item) => (item.type === 'message' ? item.content : []))
  return {
    result,
    text: join(parts, (part) => part.text ?? part.refusal),
    calls: result.output.flatMap((item) =>
      item.type === 'function_call' ? [[item.name, parsed(item.arguments)]] : [],
    ),
    tokens: result.usage && [result.usage.input_tokens, result.usage.output_tokens],
  }
}

async function completions({ fetch, streamed }) {
  const asked = openai(fetch).completions.create({ model: 'm', prompt: '', stream: streamed })
  const result = streamed ? await all(asked) : await asked
  return { result, text: join([result].flat(), (chunk) => chunk.choices[0]?.text), calls: [] }
}

async function transcription({ fetch, streamed }) {
  const asked = openai(fetch).post('/audio/transcriptions', { stream: streamed })
  return { text: streamed ? join(await all(asked), (event) => event.delta) : (await asked).text, calls: [] }
}

async function anthropic({ fetch, streamed }) {
  const api = new Anthropic({ apiKey: 'dummy', baseURL: NOWHERE, fetch }).messages
  const ask = { ...ASK, max_tokens: 9 }
  const result = await (streamed ? api.stream(ask).finalMessage() : api.create(ask))
  const { input_tokens, cache_creation_input_tokens, cache_read_input_tokens, output_tokens } = result.usage
  return {
    result,
    text: textOf(result.content),
    reasoning: join(result.content, (block) => block.thinking),
    calls: result.content.flatMap((block) => (block.type === 'tool_use' ? [[block.name, block.input]] : [])),
    tokens: [
      input_tokens + (cache_creation_input_tokens ?? 0) + (cache_read_input_tokens ?? 0),
      output_tokens,
    ],
  }
}

async function gemini({ fetch, streamed, body, url }) {
  // The SDK asks only for server-sent events, so it gets the objects of a JSON array as such.
  const asEvents = async () =>
    new Response(join(JSON.parse(body), (each) => `data: ${JSON.stringify(each)}\n\n`))
  const { models } = new GoogleGenAI({ apiKey: 'dummy', vertexai: false, httpOptions: { baseUrl: NOWHERE } })
  const [realFetch, warn] = [globalThis.fetch, console.warn]
  globalThis.fetch = streamed && !url.includes('alt=sse') ? asEvents : fetch
  console.warn = () => {}
  try {
    const ask = { model: 'm', contents: 'Hi' }
    const result = streamed ? await all(models.generateContentStream(ask)) : await models.generateContent(ask)
    const chunks = [result].flat()
    const { promptTokenCount, totalTokenCount } = chunks.at(-1).usageMetadata ?? {}
    return {
      result,
      text: join(chunks, (chunk) => chunk.text),
      calls: chunks.flatMap((chunk) => chunk.functionCalls ?? []).map(({ name, args }) => [name, args]),
      tokens: promptTokenCount && [promptTokenCount, totalTokenCount - promptTokenCount],
    }
  } finally {
    ;[globalThis.fetch, console.warn] = [realFetch, warn]
  }
}

function bedrockClient({ body, headers }) {
  return new aws.BedrockRuntimeClient({
    region: 'us-east-1',
    endpoint: NOWHERE,
    credentials: { accessKeyId: 'dummy', secretAccessKey: 'dummy' },
    requestHandler: {
      handle: async () => ({ response: { statusCode: 200, headers, body: Readable.from([body]) } }),
    },
  })
}

async function converse(reply) {
  const Command = reply.streamed ? aws.ConverseStreamCommand : aws.ConverseCommand
  const answer = await bedrockClient(reply).send(new Command({ modelId: 'm' }))
  const result = reply.streamed ? await all(answer.stream) : answer
  const deltas = reply.streamed ? result.flatMap((event) => event.contentBlockDelta ?? []) : []
  const inputAt = (index) =>
    join(deltas, (each) => (each.contentBlockIndex === index ? each.delta.toolUse?.input : ''))
  const blocks = answer.output?.message.content ?? [
    ...deltas.map(({ delta }) => ({ text: delta.text })),
    ...result
      .flatMap((event) => event.contentBlockStart ?? [])
      .map(({ start, contentBlockIndex }) => ({
        toolUse: { ...start.toolUse, input: parsed(inputAt(contentBlockIndex)) },
      })),
  ]
  const usage = answer.usage ?? result.at(-1).metadata.usage
  return {
    result,
    text: textOf(blocks),
    calls: blocks.flatMap(({ toolUse }) => (toolUse ? [[toolUse.name, toolUse.input]] : [])),
    tokens: [usage.totalTokens - usage.outputTokens, usage.outputTokens],
  }
}

/** The SDK only unwraps these. Claude's are then read by Anthropic's SDK. */
async function invoke(reply) {
  const Command = reply.streamed ? aws.InvokeModelWithResponseStreamCommand : aws.InvokeModelCommand
  const answer = await bedrockClient(reply).send(new Command({ modelId: 'm', body: '{}' }))
  const result = reply.streamed ? await all(answer.body) : answer
  const bodies = (reply.streamed ? result.map(({ chunk }) => chunk.bytes) : [answer.body]).map((bytes) =>
    JSON.parse(new TextDecoder().decode(bytes)),
  )
  if (!reply.url.includes('anthropic.')) {
    const text = join(bodies, (each) => each.outputText ?? each.generation ?? each.results?.[0].outputText)
    return { result, text, calls: [] }
  }
  const events = join(bodies, (each) => `event: ${each.type}\ndata: ${JSON.stringify(each)}\n\n`)
  const fetch = async () => (reply.streamed ? new Response(events) : Response.json(bodies[0]))
  return { ...(await anthropic({ ...reply, fetch })), result }
}

async function ollama({ fetch, streamed }) {
  const asked = new Ollama({ host: NOWHERE, fetch }).chat({ ...ASK, stream: streamed })
  const result = streamed ? await all(asked) : await asked
  const chunks = [result].flat()
  return {
    result,
    text: join(chunks, (chunk) => chunk.response ?? chunk.message.content),
    reasoning: join(chunks, (chunk) => chunk.thinking ?? chunk.message?.thinking),
    calls: chunks.flatMap((chunk) => callsOf(chunk.message?.tool_calls)),
    tokens: [chunks.at(-1).prompt_eval_count, chunks.at(-1).eval_count],
  }
}

async function mistral({ fetch, streamed }) {
  const api = new Mistral({
    apiKey: 'dummy',
    serverURL: NOWHERE,
    httpClient: new HTTPClient({ fetcher: fetch }),
  }).chat
  const result = streamed ? await all(api.stream(ASK)) : await api.complete(ASK)
  const chunks = streamed ? result.map(({ data }) => data) : [result]
  const messages = chunks.flatMap(({ choices: [choice] }) => choice?.delta ?? choice?.message ?? [])
  return {
    result,
    text: join(messages, (message) => textOf(message.content)),
    calls: messages.flatMap((message) => callsOf(message.toolCalls)),
    tokens: [chunks.at(-1).usage.promptTokens, chunks.at(-1).usage.completionTokens],
  }
}

async function cohere({ fetch, streamed, url }) {
  const options = { token: 'dummy', baseUrl: NOWHERE, fetch }
  const isOld = url.includes('/v1/')
  const client = isOld ? new CohereClient(options) : new CohereClientV2(options)
  const ask = isOld ? { message: 'Hi' } : ASK
  const result = streamed ? await all(client.chatStream(ask)) : await client.chat(ask)
  const end = streamed ? (result.at(-1).response ?? result.at(-1).delta) : result
  const { inputTokens, outputTokens } = (end.meta ?? end.usage).tokens
  const pieces = (type) => (streamed ? result.filter((event) => event.type === type) : [])
  const called = (event) => event.delta.message.toolCalls.function
  const streamedCalls = pieces('tool-call-start').map((start) => [
    called(start).name,
    parsed(
      join(pieces('tool-call-delta'), (each) => (each.index === start.index ? called(each).arguments : '')),
    ),
  ])
  return {
    result,
    text:
      end.text ??
      textOf(end.message?.content) + join(pieces('content-delta'), (each) => each.delta.message.content.text),
    calls: [...callsOf(end.message?.toolCalls), ...streamedCalls],
    tokens: [inputTokens, outputTokens],
  }
}

const READERS = [
  [/mistral\.ai\/v1\/chat/, mistral],
  [/\/chat\/completions/, chat],
  [/\/responses/, responses],
  [/\/completions/, completions],
  [/\/audio\/trans/, transcription],
  [/\/messages(?:\?|$)|rawPredict/i, anthropic],
  [/generateContent/i, gemini],
  [/\/converse/, converse],
  [/\/model\/(?!.*embed).*\/invoke/, invoke],
  [/\/api\/(?:chat|generate)/, ollama],
  [/\/v[12]\/chat$/, cohere],
] as const

/** `{ result, text, reasoning?, calls, tokens? }`, or nothing for an endpoint that gives no answer. */
export function readByVendor({ url, headers, body, streamed }) {
  const type = headers['content-type'] ?? (streamed ? 'text/event-stream' : 'application/json')
  const fetch = async () => new Response(body, { headers: { 'content-type': type } })
  const read = READERS.find(([pattern]) => pattern.test(url))?.[1]
  return read?.({ url, headers: { 'content-type': type }, body, streamed, fetch })
}
