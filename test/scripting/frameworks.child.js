// Scripted tool loops and structured output through agent frameworks. There is no key, no server and no cassette.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createAnthropic } from '@ai-sdk/anthropic'
import { createGoogleGenerativeAI } from '@ai-sdk/google'
import { createOpenAI } from '@ai-sdk/openai'
import { tool as langChainTool } from '@langchain/core/tools'
import { createReactAgent } from '@langchain/langgraph/prebuilt'
import { ChatOpenAI } from '@langchain/openai'
import * as agents from '@openai/agents'
import * as ai from 'ai'
import { llmCalls, mockLLM } from 'llmh'
import { z } from 'zod/v4'

const url = process.env.CLOSED_URL
const prompt = 'Where are orders 7 and 8?'
const name = 'find_order'
const description = 'Finds an order.'
const order = z.object({ id: z.number().int().positive() })
const summary = z.object({
  total: z.number().int(),
  email: z.email(),
  day: z.iso.date(),
  id: z.uuid(),
  status: z.enum(['sent', 'lost']),
})
const total = z.object({ total: z.number() })

agents.setTracingDisabled(true)

const openai = createOpenAI({ baseURL: `${url}/v1` })
const gateway = ai.createGateway({ baseURL: `${url}/v3/ai` })
const MODELS = {
  Responses: openai('gpt-5'),
  chat: openai.chat('gpt-4o'),
  // For this model, the provider gets structured output by forcing a tool.
  Anthropic: createAnthropic({ baseURL: `${url}/v1` })('claude-3-haiku-20240307'),
  Gemini: createGoogleGenerativeAI({ baseURL: `${url}/v1beta` })('gemini-2.5-flash'),
  gateway: gateway('openai/gpt-5'),
}
const chatOpenAI = (options) =>
  new ChatOpenAI({ model: 'gpt-4o', configuration: { baseURL: `${url}/v1` }, ...options })

/** Each runs an agent with one tool, and gives its text, or its object where there is a schema. */
const AGENTS = {
  ...Object.fromEntries(
    Object.entries(MODELS).map(([api, model]) => [
      `the AI SDK on ${api}`,
      async (execute, stream, schema) => {
        const tools = { [name]: ai.tool({ description, inputSchema: order, execute }) }
        const output = schema && ai.Output.object({ schema })
        const result = await (stream ? ai.streamText : ai.generateText)({
          model,
          prompt,
          tools,
          output,
          stopWhen: ai.stepCountIs(5),
        })
        return schema ? result.output : result.text
      },
    ]),
  ),
  async LangGraph(execute, streaming, responseFormat) {
    const tools = [langChainTool(execute, { name, description, schema: order })]
    const state = await createReactAgent({ llm: chatOpenAI({ streaming }), tools, responseFormat }).invoke({
      messages: [prompt],
    })
    return state.structuredResponse ?? state.messages.at(-1).content
  },
  async 'the Agents SDK'(execute, stream, outputType) {
    const tools = [agents.tool({ name, description, parameters: order, execute })]
    const runner = new agents.Runner({
      modelProvider: new agents.OpenAIProvider({ baseURL: `${url}/v1` }),
      tracingDisabled: true,
    })
    const result = await runner.run(new agents.Agent({ name: 'Support', tools, outputType }), prompt, {
      stream,
    })
    if (stream) await result.completed
    return result.finalOutput
  },
}

for (const [framework, agent] of Object.entries(AGENTS)) {
  for (const stream of [false, true]) {
    const title = `${framework}, ${stream ? 'streamed' : 'plain'}`
    const run = async (schema) => {
      const ran = []
      const answer = await agent(async ({ id }) => `Found ${ran.push(id)}.`, stream, schema)
      return { ran, answer }
    }

    test(`${title}: a queue`, async () => {
      mockLLM([
        { reasoning: 'I need both orders.', toolCalls: [7, 8].map((id) => ({ name, arguments: { id } })) },
        'Both are in Leeds.',
      ])
      assert.deepEqual(await run(), { ran: [7, 8], answer: 'Both are in Leeds.' })
      assert.equal(llmCalls()[1].input.messages.at(-1).text, 'Found 2.')
    })

    test(`${title}: json`, async () => {
      mockLLM({ json: { total: 3 }, times: Infinity })
      assert.deepEqual(await run(total), { ran: [], answer: { total: 3 } })
    })

    test(`${title}: auto with structured output`, async () => {
      mockLLM({ auto: true })
      const { ran, answer } = await run(summary)
      assert.equal(ran.length, 1)
      assert.deepEqual(summary.parse(answer), answer)
    })
  }
}

test('LangChain gets structured output through a forced tool', async () => {
  mockLLM([{ json: { total: 3 } }, { auto: true }])
  const ask = (schema) =>
    chatOpenAI().withStructuredOutput(schema, { method: 'functionCalling' }).invoke(prompt)
  assert.deepEqual(await ask(total), { total: 3 })
  assert.ok(summary.safeParse(await ask(summary)).success)
  assert.deepEqual(
    llmCalls().map(({ output }) => output.toolCalls.length),
    [1, 1],
  )
})

test('the AI SDK gets reasoning, a finish reason and usage', async () => {
  const said = {
    text: 'It is in',
    reasoning: 'Let me think.',
    finishReason: 'length',
    usage: { inputTokens: 30, outputTokens: 4 },
  }
  mockLLM({ ...said, times: Infinity })
  for (const model of [MODELS.Responses, MODELS.Anthropic, MODELS.Gemini, MODELS.gateway]) {
    for (const result of [await ai.generateText({ model, prompt }), ai.streamText({ model, prompt })]) {
      const { inputTokens, outputTokens } = await result.usage
      const [text, reasoning, finishReason] = [
        await result.text,
        await result.reasoningText,
        await result.finishReason,
      ]
      assert.deepEqual({ text, reasoning, finishReason, usage: { inputTokens, outputTokens } }, said)
    }
  }
})

test('the AI SDK finds the nearest text by scripted vectors', async () => {
  mockLLM([])
  for (const model of [
    openai.embedding('text-embedding-3-small'),
    gateway.embeddingModel('openai/text-embedding-3-small'),
  ]) {
    const {
      embeddings: [asked, near, far],
    } = await ai.embedMany({
      model,
      values: ['refund policy', 'Our refund policy is simple.', 'We sell tea.'],
    })
    assert.ok(ai.cosineSimilarity(asked, near) > ai.cosineSimilarity(asked, far) + 0.3)
  }
})
