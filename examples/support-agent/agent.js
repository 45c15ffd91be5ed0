// A tea shop's support agent. It knows nothing of llmh.
import OpenAI from 'openai'
import { findOrder, RETURNS_POLICY, trackParcel } from './shop.js'

const client = new OpenAI({ baseURL: process.env.OPENAI_BASE_URL ?? 'http://127.0.0.1:8080/v1' })
const settings = { model: 'SmolLM2-135M-Instruct', temperature: 0, max_tokens: 60 }

/** Looks the order up, tracks its parcel, and tells the customer. */
export async function whereIsMyOrder(question) {
  const messages = [
    { role: 'system', content: 'You help the customers of a tea shop. Be brief.' },
    { role: 'user', content: question },
  ]
  // A model this small cannot choose among tools, so each turn offers it the one that comes next.
  for (const { definition, run } of [findOrder, trackParcel]) {
    const { choices } = await client.chat.completions.create({
      ...settings,
      messages,
      tools: [definition],
      tool_choice: 'required',
      parallel_tool_calls: false,
    })
    const { tool_calls } = choices[0].message
    messages.push({ role: 'assistant', tool_calls })
    for (const call of tool_calls) {
      messages.push({
        role: 'tool',
        tool_call_id: call.id,
        content: await run(JSON.parse(call.function.arguments)),
      })
    }
  }
  const { choices } = await client.chat.completions.create({ ...settings, messages })
  return choices[0].message.content
}

/** Streams the answer to a question about returns. */
export async function* explainReturns(question) {
  const today = new Date().toLocaleDateString('en-GB', { dateStyle: 'long' })
  const stream = await client.chat.completions.create({
    ...settings,
    stream: true,
    messages: [
      { role: 'system', content: `You help the customers of a tea shop. Today is ${today}.` },
      { role: 'user', content: `Policy: ${RETURNS_POLICY}\nQuestion: ${question}\nAnswer in one sentence.` },
    ],
  })
  for await (const { choices } of stream) yield choices[0]?.delta.content ?? ''
}

/** Turns a complaint into a ticket. */
export async function fileTicket(complaint) {
  const properties = { order: { type: 'integer' }, item: { type: 'string' } }
  const schema = { type: 'object', properties, required: ['order', 'item'], additionalProperties: false }
  const { choices } = await client.chat.completions.create({
    ...settings,
    messages: [{ role: 'user', content: `${complaint}\n\nGive the order number and the item as JSON.` }],
    response_format: { type: 'json_schema', json_schema: { name: 'ticket', schema } },
  })
  return JSON.parse(choices[0].message.content)
}
