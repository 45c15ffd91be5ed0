import assert from 'node:assert/strict'
import { test } from 'node:test'
import { readingOf } from '../../src/cassette/reply.ts'
import { evaluate, Metrics } from '../../src/index.ts'

const OPENAI = 'https://api.openai.com/v1'
const GATEWAY = 'https://gateway.example/v1/chat/completions'
const CLAUDE = 'https://api.anthropic.com/v1/messages'
const GEMINI = 'https://generativelanguage.googleapis.com/v1beta/models'
const chat = (model, usage) => ({
  model,
  choices: [{ message: { role: 'assistant', content: 'Hi' }, finish_reason: 'stop' }],
  usage: { prompt_tokens: 1e5, completion_tokens: 0, ...usage },
})
const claude = (usage) => ({
  type: 'message',
  role: 'assistant',
  model: 'claude-haiku-4-5',
  content: [{ type: 'text', text: 'Hi' }],
  stop_reason: 'end_turn',
  usage: { input_tokens: 0, output_tokens: 0, ...usage },
})
const WRITTEN = { cache_creation_input_tokens: 1e5 }
const CACHED = { prompt_tokens_details: { cached_tokens: 1e5 } }

function call(url, json) {
  const request = { method: 'POST', url }
  return { request, status: 200, durationMs: 1, ...readingOf({ request, response: { status: 200, json } }) }
}

async function spent(value, calls?, price?) {
  const { scores } = await evaluate(value, [Metrics.maxCost(9, { price })], { calls })
  return Number(/[\d.]+/.exec(scores[0].reason)[0])
}

for (const [what, url, json, dollars] of [
  ['a cache write', CLAUDE, claude(WRITTEN), 0.125],
  [
    'a cache write for an hour',
    CLAUDE,
    claude({ ...WRITTEN, cache_creation: { ephemeral_1h_input_tokens: 1e5 } }),
    0.2,
  ],
  ['a cache read', CLAUDE, claude({ input_tokens: 1000, cache_read_input_tokens: 1e5 }), 0.011],
  ['a web search', CLAUDE, claude({ server_tool_use: { web_search_requests: 2 } }), 0.02],
  ["OpenAI's cache", `${OPENAI}/chat/completions`, chat('gpt-4o-mini', CACHED), 0.0075],
  ['a cache with no price of its own', `${OPENAI}/chat/completions`, chat('gpt-4', CACHED), 3],
  [
    "Gemini's cache",
    `${GEMINI}/gemini-2.5-flash:generateContent`,
    {
      candidates: [{ content: { parts: [{ text: 'Hi' }] } }],
      usageMetadata: { promptTokenCount: 1e5, cachedContentTokenCount: 1e5 },
    },
    0.003,
  ],
  ["a gateway's name", GATEWAY, chat('openai/gpt-4o-mini', {}), 0.015],
  ["a gateway's name with two prefixes", GATEWAY, chat('shop/anthropic/claude-haiku-4.5', CACHED), 0.01],
  ["OpenRouter's own figure", GATEWAY, chat('any/model', { cost: 0.5, is_byok: false }), 0.5],
  [
    'embeddings',
    `${OPENAI}/embeddings`,
    { model: 'text-embedding-3-small', data: [], usage: { prompt_tokens: 1e5 } },
    0.002,
  ],
  [
    "Voyage's embeddings",
    'https://api.voyageai.com/v1/embeddings',
    { model: 'voyage-3.5', usage: { total_tokens: 1e5 } },
    0.006,
  ],
] as const) {
  test(`cost follows the bill for ${what}`, async () =>
    assert.equal(await spent('Hi', [call(url, json)]), dollars))
}

test("an SDK's own response is priced with its cache, at list prices or the user's", async () => {
  assert.equal(await spent(claude(WRITTEN)), 0.125)
  assert.equal(await spent(claude(WRITTEN), undefined, { input: 10, output: 0 }), 1)
  assert.equal(await spent(claude(WRITTEN), undefined, { input: 10, output: 0, cacheWrite: 20 }), 2)
  assert.throws(
    () => Metrics.maxCost(1, { price: { input: 1, output: 1, cacheRead: -1 } }),
    /price.cacheRead/,
  )
})

test('calls that use no tokens cost nothing, and an unknown cost is still an error', async () => {
  const answer = call(CLAUDE, claude(WRITTEN))
  const free = [`${CLAUDE}/count_tokens`, `${OPENAI}/moderations`, `${OPENAI}/files`].map((url) =>
    call(url, {}),
  )
  assert.equal(await spent('Hi', [...free, answer]), 0.125)
  for (const unknown of [
    call(`${OPENAI}/images/generations`, { data: [] }),
    call(`${GEMINI}/gemini-embedding-001:embedContent`, { embedding: {} }),
    call(GATEWAY, chat('ollama/mistral-small', {})),
  ])
    await assert.rejects(spent('Hi', [unknown, answer]), { code: 'LLMH_BUDGET_UNKNOWN' })
})
