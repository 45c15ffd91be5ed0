// A test file with one tool loop through the `openai` SDK. It prints what its process used.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import OpenAI from 'openai'

export interface Loop {
  turns: number
  resultBytes: number
  /** A cache mark moves to the newest message at each turn. */
  marked?: boolean
}

export interface Usage {
  cpuSeconds: number
  /** Bytes that are still in use after the last turn. */
  heap: number
}

const { turns, resultBytes, marked } = JSON.parse(process.env.BENCH_LOOP ?? '') as Loop
const parameters = { type: 'object', properties: { page: { type: 'number' } } }
const tools = [
  {
    type: 'function' as const,
    function: { name: 'read_page', description: 'Reads a page of the log.', parameters },
  },
]
const pageOf = (turn: number): string =>
  Array.from({ length: resultBytes / 50 }, (_, line) =>
    `Page ${turn}, line ${line}: the parcel left the depot`.padEnd(49, '.'),
  ).join('\n')

function withMark(messages: OpenAI.ChatCompletionMessageParam[]): OpenAI.ChatCompletionMessageParam[] {
  const last = messages.at(-1) as OpenAI.ChatCompletionToolMessageParam
  const block = { type: 'text' as const, text: last.content as string, cache_control: { type: 'ephemeral' } }
  return messages.with(-1, { ...last, content: [block] })
}

let heap = 0
process.on('exit', () => {
  const { user, system } = process.cpuUsage()
  console.log(`usage ${JSON.stringify({ cpuSeconds: (user + system) / 1e6, heap } satisfies Usage)}`)
})

await test('loop', async () => {
  const client = new OpenAI({ apiKey: 'dummy-key-0001', maxRetries: 0 })
  const messages: OpenAI.ChatCompletionMessageParam[] = [
    { role: 'system', content: 'You read logs, page by page, until you find the parcel.\n'.repeat(40) },
    { role: 'user', content: 'Where is it?' },
  ]
  for (let turn = 1; turn <= turns; turn++) {
    const { choices } = await client.chat.completions.create({
      model: 'scripted',
      tools,
      messages: marked ? withMark(messages) : messages,
    })
    const { message } = choices[0]!
    assert.equal(message.tool_calls?.[0]?.id, `call_${turn}`)
    messages.push(message, { role: 'tool', tool_call_id: `call_${turn}`, content: pageOf(turn) })
  }
  globalThis.gc?.()
  const { heapUsed, arrayBuffers } = process.memoryUsage()
  heap = heapUsed + arrayBuffers
})
