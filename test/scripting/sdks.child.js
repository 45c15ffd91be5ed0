// A scripted tool loop through each vendor's SDK. There is no key, no server and no cassette.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import Anthropic from '@anthropic-ai/sdk'
import * as aws from '@aws-sdk/client-bedrock-runtime'
import { GoogleGenAI } from '@google/genai'
import { Mistral } from '@mistralai/mistralai'
import { CohereClient, CohereClientV2 } from 'cohere-ai'
import { llmCalls, mockLLM } from 'llmh'
import { Ollama } from 'ollama'
import OpenAI from 'openai'

const url = process.env.CLOSED_URL
const model = 'm'
const QUESTION = 'Where are orders 7 and 8?'
const name = 'find_order'
const parameters = { type: 'object', properties: { id: { type: 'integer' } }, required: ['id'] }
const functions = [{ type: 'function', function: { name, parameters } }]
const user = { role: 'user', content: QUESTION }

const openai = new OpenAI({ baseURL: `${url}/v1` })
const anthropic = new Anthropic({ baseURL: url })
const gemini = new GoogleGenAI({ httpOptions: { baseUrl: url } })
const bedrock = new aws.BedrockRuntimeClient({ endpoint: url, region: 'us-east-1' })
const ollama = new Ollama({ host: url })
const mistral = new Mistral({ serverURL: url })
const cohere = new CohereClientV2({ baseUrl: url })
const cohere1 = new CohereClient({ baseUrl: url })

async function all(stream) {
  const chunks = []
  for await (const chunk of await stream) chunks.push(chunk)
  return chunks
}
const join = (parts, pick) => (parts ?? []).map((part) => pick(part) ?? '').join('')
const parsed = (given) => (typeof given === 'string' ? JSON.parse(given) : given)
const decoded = (bytes) => JSON.parse(Buffer.from(bytes).toString())

function afterMessage({ content }, run) {
  const results = content
    .filter(({ type }) => type === 'tool_use')
    .map(({ id, input }) => ({ type: 'tool_result', tool_use_id: id, content: run(input) }))
  return {
    text: join(content, (block) => block.text),
    reasoning: join(content, (block) => block.thinking),
    more: [
      { role: 'assistant', content },
      { role: 'user', content: results },
    ],
  }
}

/** Each makes one call, runs the tools that it is asked to, and gives what to add to the conversation. */
const TURNS = {
  async 'OpenAI chat'(past, stream, run) {
    const [api, ask] = [openai.chat.completions, { model, messages: [user, ...past], tools: functions }]
    const { message } = (await (stream ? api.stream(ask).finalChatCompletion() : api.create(ask))).choices[0]
    const results = (message.tool_calls ?? []).map((call) => ({
      role: 'tool',
      tool_call_id: call.id,
      content: run(call.function.arguments),
    }))
    return { text: message.content, more: [message, ...results] }
  },
  // The provider keeps this conversation, so only the results are sent.
  async 'OpenAI Responses'([previous_response_id, ...results], stream, run) {
    const input = results.length > 0 ? results : QUESTION
    const ask = {
      model,
      input,
      previous_response_id,
      tools: [{ type: 'web_search' }, { type: 'function', name, parameters }],
    }
    const { id, output } = await (stream
      ? openai.responses.stream(ask).finalResponse()
      : openai.responses.create(ask))
    const outputs = output
      .filter(({ type }) => type === 'function_call')
      .map((call) => ({ type: 'function_call_output', call_id: call.call_id, output: run(call.arguments) }))
    return {
      text: join(output, (item) => item.content?.[0].text),
      reasoning: join(output, (item) => item.summary?.[0].text),
      more: [id, ...outputs],
    }
  },
  async Anthropic(past, stream, run) {
    const ask = {
      model,
      max_tokens: 99,
      messages: [user, ...past],
      tools: [{ name, input_schema: parameters }],
    }
    return afterMessage(
      await (stream ? anthropic.messages.stream(ask).finalMessage() : anthropic.messages.create(ask)),
      run,
    )
  },
  async Gemini(past, stream, run) {
    const contents = [{ role: 'user', parts: [{ text: QUESTION }] }, ...past]
    const ask = { model, contents, config: { tools: [{ functionDeclarations: [{ name, parameters }] }] } }
    const chunks = stream
      ? await all(gemini.models.generateContentStream(ask))
      : [await gemini.models.generateContent(ask)]
    const parts = chunks.flatMap((chunk) => chunk.candidates[0].content.parts)
    const results = chunks
      .flatMap((chunk) => chunk.functionCalls ?? [])
      .map(({ id, args }) => ({ functionResponse: { id, name, response: { output: run(args) } } }))
    const said = (thought) => join(parts, (part) => (part.thought === thought ? part.text : ''))
    return {
      text: said(),
      reasoning: said(true),
      more: [
        { role: 'model', parts },
        { role: 'user', parts: results },
      ],
    }
  },
  async 'Gemini Interactions'([previous_interaction_id, ...results], stream, run) {
    const input = results.length > 0 ? results : QUESTION
    const asked = gemini.interactions.create({
      model,
      input,
      previous_interaction_id,
      stream,
      tools: [{ type: 'function', name, parameters }],
    })
    const events = stream ? await all(asked) : []
    const { id, steps } = stream ? events.at(-1).interaction : await asked
    const deltas = (index, pick) =>
      join(events, (event) => (event.index === index && event.delta ? pick(event.delta) : ''))
    const whole =
      steps ??
      events
        .filter(({ step }) => step)
        .map(({ step, index }) => ({
          ...step,
          arguments: deltas(index, (delta) => delta.arguments),
          content: [{ text: deltas(index, (delta) => delta.text) }],
        }))
    const outputs = whole
      .filter(({ type }) => type === 'function_call')
      .map((call) => ({ type: 'function_result', name, call_id: call.id, result: run(call.arguments) }))
    return { text: join(whole, (step) => step.content?.[0].text), more: [id, ...outputs] }
  },
  async 'Bedrock Converse'(past, stream, run) {
    const toolConfig = { tools: [{ toolSpec: { name, inputSchema: { json: parameters } } }] }
    const ask = {
      modelId: model,
      messages: [{ role: 'user', content: [{ text: QUESTION }] }, ...past],
      toolConfig,
    }
    const Command = stream ? aws.ConverseStreamCommand : aws.ConverseCommand
    const reply = await bedrock.send(new Command(ask))
    const events = stream ? await all(reply.stream) : []
    const deltas = (index, pick) =>
      join(events, ({ contentBlockDelta: event }) =>
        event?.contentBlockIndex === index ? pick(event.delta) : '',
      )
    const content = reply.output?.message.content ?? [
      { text: join(events, (event) => event.contentBlockDelta?.delta.text) },
      ...events
        .flatMap((event) => event.contentBlockStart ?? [])
        .map(({ start, contentBlockIndex }) => ({
          toolUse: {
            ...start.toolUse,
            input: parsed(deltas(contentBlockIndex, (delta) => delta.toolUse.input)),
          },
        })),
    ]
    const results = content
      .flatMap((block) => block.toolUse ?? [])
      .map(({ toolUseId, input }) => ({ toolResult: { toolUseId, content: [{ text: run(input) }] } }))
    const thoughts = [...content, ...events.flatMap((event) => event.contentBlockDelta?.delta ?? [])].flatMap(
      (block) => block.reasoningContent ?? [],
    )
    return {
      text: join(content, (block) => block.text),
      reasoning: join(thoughts, (each) => (each.reasoningText ?? each).text),
      more: [
        { role: 'assistant', content },
        { role: 'user', content: results },
      ],
    }
  },
  async 'Bedrock InvokeModel'(past, stream, run) {
    const body = JSON.stringify({
      anthropic_version: 'bedrock-2023-05-31',
      max_tokens: 99,
      messages: [user, ...past],
      tools: [{ name, input_schema: parameters }],
    })
    const Command = stream ? aws.InvokeModelWithResponseStreamCommand : aws.InvokeModelCommand
    const reply = await bedrock.send(new Command({ modelId: 'anthropic.claude-v9:0', body }))
    if (!stream) return afterMessage(decoded(reply.body), run)
    const events = (await all(reply.body)).map(({ chunk }) => decoded(chunk.bytes))
    const content = events
      .filter((event) => event.content_block)
      .map(({ index, content_block: block }) => {
        const said = (key) => join(events, (event) => (event.index === index ? event.delta?.[key] : ''))
        return {
          ...block,
          ...(block.type === 'tool_use'
            ? { input: parsed(said('partial_json')) }
            : { [block.type]: said(block.type) }),
        }
      })
    return afterMessage({ content }, run)
  },
  async Ollama(past, stream, run) {
    const asked = ollama.chat({ model, messages: [user, ...past], tools: functions, stream })
    const messages = (stream ? await all(asked) : [await asked]).map(({ message }) => message)
    const [text, tool_calls] = [
      join(messages, (each) => each.content),
      messages.flatMap((each) => each.tool_calls ?? []),
    ]
    const results = tool_calls.map((call) => ({
      role: 'tool',
      tool_name: name,
      content: run(call.function.arguments),
    }))
    return {
      text,
      reasoning: join(messages, (each) => each.thinking),
      more: [{ role: 'assistant', content: text, tool_calls }, ...results],
    }
  },
  async Mistral(past, stream, run) {
    const ask = { model, messages: [user, ...past], tools: functions }
    const messages = stream
      ? (await all(mistral.chat.stream(ask))).map(({ data }) => data.choices[0].delta)
      : [(await mistral.chat.complete(ask)).choices[0].message]
    const parts = messages.flatMap(({ content }) =>
      typeof content === 'string' ? { text: content } : (content ?? []),
    )
    const toolCalls = messages.flatMap((each) => each.toolCalls ?? [])
    const results = toolCalls.map((call) => ({
      role: 'tool',
      toolCallId: call.id,
      content: run(call.function.arguments),
    }))
    return {
      text: join(parts, (part) => part.text),
      reasoning: join(parts, (part) => part.thinking?.[0].text),
      more: [{ role: 'assistant', toolCalls }, ...results],
    }
  },
  async Cohere(past, stream, run) {
    const ask = { model, messages: [user, ...past], tools: functions }
    const events = stream ? await all(cohere.chatStream(ask)) : []
    const messages = stream
      ? events.flatMap(({ delta }) => delta?.message ?? [])
      : [(await cohere.chat(ask)).message]
    const toolCalls = []
    for (const piece of messages.flatMap((each) => each.toolCalls ?? [])) {
      if (piece.id) toolCalls.push(piece)
      else toolCalls.at(-1).function.arguments += piece.function.arguments
    }
    const parts = messages.flatMap((each) => each.content ?? [])
    const results = toolCalls.map((call) => ({
      role: 'tool',
      toolCallId: call.id,
      content: run(call.function.arguments),
    }))
    return {
      text: join(parts, (part) => part.text),
      reasoning: join(parts, (part) => part.thinking),
      more: [{ role: 'assistant', toolCalls }, ...results],
    }
  },
}

for (const [sdk, turn] of Object.entries(TURNS)) {
  for (const stream of [false, true]) {
    const title = `${sdk}, ${stream ? 'streamed' : 'plain'}`
    const loop = async () => {
      const ran = []
      const run = (given) => `Order ${ran[ran.push(parsed(given).id) - 1]} is in Leeds.`
      const first = await turn([], stream, run)
      return { ran, first, last: await turn(first.more, stream, run) }
    }

    test(`${title}: a queue`, async () => {
      const toolCalls = [7, 8].map((id) => ({ name, arguments: { id } }))
      mockLLM([
        { reasoning: 'I need both orders.', toolCalls },
        (input) => `I heard: ${input.messages.at(-1).text}`,
      ])
      const { ran, first, last } = await loop()
      assert.deepEqual(ran, [7, 8])
      if ('reasoning' in first) assert.equal(first.reasoning, 'I need both orders.')
      assert.match(last.text, /^I heard: .*Order 8 is in Leeds/)
      assert.deepEqual(
        llmCalls().map(({ output }) => output.finishReason),
        ['tool_calls', 'stop'],
      )
    })

    test(`${title}: auto`, async () => {
      mockLLM({ auto: true })
      const { ran, last } = await loop()
      assert.deepEqual(ran.map(Number.isInteger), [true])
      assert.equal(last.text, 'This is a scripted reply.')
    })
  }
}

test('the older APIs give scripted text', async () => {
  mockLLM({ text: 'It is in Leeds.', times: 6 })
  const ask = { model, prompt: QUESTION }
  const texts = [
    (await openai.completions.create(ask)).choices[0].text,
    join(await all(openai.completions.create({ ...ask, stream: true })), (chunk) => chunk.choices[0].text),
    (await cohere1.chat({ model, message: QUESTION })).text,
    join(await all(cohere1.chatStream({ model, message: QUESTION })), (event) => event.text),
    (await ollama.generate(ask)).response,
    decoded(
      (
        await bedrock.send(
          new aws.InvokeModelCommand({
            modelId: 'amazon.titan-text-lite-v1',
            body: JSON.stringify({ inputText: QUESTION }),
          }),
        )
      ).body,
    ).results[0].outputText,
  ]
  assert.deepEqual(texts, Array(6).fill('It is in Leeds.'))
})

test('a text has the same vector through every SDK', async () => {
  mockLLM({ auto: true })
  const [text, size] = ['green tea', 256]
  const invoke = async (modelId, body) =>
    decoded((await bedrock.send(new aws.InvokeModelCommand({ modelId, body: JSON.stringify(body) }))).body)
  const ask = { model, input: text, dimensions: size }
  const [vector, ...others] = [
    // Unless it is told otherwise, this SDK asks for base64 and decodes it.
    (await openai.embeddings.create(ask)).data[0].embedding,
    (await openai.embeddings.create({ ...ask, input: ['x', text], encoding_format: 'float' })).data[1]
      .embedding,
    (await gemini.models.embedContent({ model, contents: text, config: { outputDimensionality: size } }))
      .embeddings[0].values,
    (await ollama.embed(ask)).embeddings[0],
    (await mistral.embeddings.create({ model, inputs: [text], outputDimension: size })).data[0].embedding,
    (
      await cohere.embed({
        model,
        texts: [text],
        inputType: 'search_query',
        embeddingTypes: ['float'],
        outputDimension: size,
      })
    ).embeddings.float[0],
    (await invoke('amazon.titan-embed-text-v2:0', { inputText: text, dimensions: size })).embedding,
    (await invoke('cohere.embed-v4:0', { texts: [text], output_dimension: size })).embeddings[0],
  ]
  assert.equal(vector.length, size)
  for (const other of others) assert.deepEqual(other, vector)
  assert.equal(
    (await cohere1.embed({ model: 'embed-english-v3.0', texts: [text] })).embeddings[0].length,
    1024,
  )
  assert.equal((await ollama.embeddings({ model: 'nomic-embed-text', prompt: text })).embedding.length, 768)
})
