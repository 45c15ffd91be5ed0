import assert from 'node:assert/strict'
import { test } from 'node:test'
import { evaluate, Metrics as M } from '../../src/index.ts'
import { completion, message } from '../support/upstream.ts'

const scoreOf = async (value, metric, options) => (await evaluate(value, [metric], options)).scores[0]
const call = (output, more) => ({
  request: { method: 'POST', url: 'https://api.openai.com/v1/chat/completions' },
  status: 200,
  durationMs: 400,
  output: {
    provider: 'openai',
    model: 'gpt-4o-mini',
    text: '',
    toolCalls: [],
    usage: { inputTokens: 1000, outputTokens: 500 },
    ...output,
  },
  ...more,
})

test('toolCalled reads each provider, whole or in part, as an object or as JSON text', async () => {
  const given = { city: 'Paris' }
  const said = [{ json: { model: 'm' }, number: 1 }, { toolCalls: [{ name: 'weather', arguments: given }] }]
  const [openai, anthropic] = [completion(...said), message(...said)]
  const gemini = {
    candidates: [
      {
        content: { role: 'model', parts: [{ functionCall: { name: 'weather', args: given } }] },
        finishReason: 'STOP',
      },
    ],
  }
  const bedrock = {
    output: {
      message: {
        role: 'assistant',
        content: [{ toolUse: { toolUseId: '1', name: 'weather', input: given } }],
      },
    },
    stopReason: 'tool_use',
  }
  const ollama = {
    model: 'm',
    done: true,
    message: {
      role: 'assistant',
      content: '',
      tool_calls: [{ function: { name: 'weather', arguments: given } }],
    },
  }
  const responses = {
    object: 'response',
    status: 'completed',
    output: [{ type: 'function_call', call_id: '1', name: 'weather', arguments: JSON.stringify(given) }],
  }
  const parts = [
    openai.choices[0].message,
    anthropic.content,
    anthropic.content[0],
    gemini.candidates[0].content,
    bedrock.output.message,
  ]
  for (const value of [openai, anthropic, gemini, bedrock, ollama, responses, ...parts].flatMap((each) => [
    each,
    JSON.stringify(each),
  ])) {
    const { scores } = await evaluate(value, [
      M.toolCalled('weather', { inputContains: '"city":"Paris"' }),
      M.toolCalled('weather', { inputContains: 'Rome' }),
      M.toolCalled('news'),
    ])
    assert.deepEqual(
      scores.map(({ name, score, pass }) => [name, score, pass]),
      [
        ['ToolCalled(weather)', 1, true],
        ['ToolCalled(weather)', 0.5, false],
        ['ToolCalled(news)', 0, false],
      ],
      JSON.stringify(value),
    )
  }
})

const loop = [
  call({
    toolCalls: [
      { name: 'find', arguments: { id: 7, fields: ['a'] } },
      { name: 'find', arguments: { id: 8 } },
    ],
  }),
  call({ toolCalls: [{ name: 'refund', arguments: { id: 7, note: 'arrived late' } }] }),
  call({ text: 'Done.', finishReason: 'stop' }),
]

test("toolCalled does not deny a call that an agent's result only leaves out", async () => {
  const noRefund = M.not(M.toolCalled('refund'))
  for (const value of ['Done.', { answer: 'Done.' }, loop]) {
    await assert.rejects(scoreOf(value, noRefund, { calls: loop }), {
      code: 'LLMH_NO_SCORE',
      message: /refund was called in a reply that led to this value\. Use Metrics\.toolTrajectory/,
    })
    assert.equal((await scoreOf(value, M.not(M.toolCalled('delete')), { calls: loop })).pass, true)
  }
  for (const reply of [loop[2], loop[2].output, { role: 'assistant', content: 'Done.' }])
    assert.equal((await scoreOf(reply, noRefund, { calls: loop })).pass, true)
})

for (const [steps, options, score, reason] of [
  [['find', 'refund'], {}, 1],
  [
    [
      { name: 'find', arguments: { fields: ['a'] } },
      { name: 'refund', arguments: { note: /late/, id: (id) => id > 5 } },
    ],
    {},
    1,
  ],
  [['refund', 'find'], {}, 0.5, /step 2, find, was called out of order; the calls were find, find, refund/],
  [['refund', 'find', { name: 'find', arguments: { id: 7 } }], { order: 'any' }, 1],
  [['find', 'find', 'refund'], { order: 'exact' }, 1],
  [['find', 'refund'], { order: 'exact' }, 2 / 3, /find was not expected/],
  [
    [{ name: 'refund', arguments: { id: 8 } }],
    {},
    0,
    /was called with \{ id: 7, note: 'arrived late' \}, not \{ id: 8 \}/,
  ],
  [['refund', 'refund'], {}, 0.5, /too few times/],
  [['email'], {}, 0, /email, was not called/],
  [['find'], { forbidden: ['refund'] }, 0, /refund is forbidden/],
  [[], { forbidden: ['delete'] }, 1],
]) {
  test(`a trajectory of ${JSON.stringify([steps, options])} scores ${Number(score)}`, async () => {
    const got = await scoreOf(loop, M.toolTrajectory(steps, options))
    assert.deepEqual([got.score, got.pass], [score, reason === undefined])
    if (reason) assert.match(got.reason, reason)
  })
}

test('budgets add up the calls, and a limit that is just met passes', async () => {
  const calls = [...loop, call({}, { status: 429, output: undefined, durationMs: 50 })]
  const metrics = [
    M.maxTokens(4500),
    M.maxTokens(1499, { count: 'output' }),
    M.maxTokens(3000, { count: 'input' }),
    M.maxCost(0.00135),
    M.maxCost(0.001),
    M.maxCost(1, { price: { input: 100, output: 1000 } }),
    M.maxLatency(1000),
    M.maxLatency(400, { count: 'slowest' }),
  ]
  const { scores } = await evaluate('Done.', metrics, { calls })
  assert.deepEqual(
    scores.map(({ pass, reason }) => [pass, reason]),
    [
      [true, '4500 tokens in 3 calls, within the budget of 4500 tokens'],
      [false, '1500 tokens in 3 calls, over the budget of 1499 tokens'],
      [true, '3000 tokens in 3 calls, within the budget of 3000 tokens'],
      [true, '$0.00135 in 3 calls, within the budget of $0.00135'],
      [false, '$0.00135 in 3 calls, over the budget of $0.001'],
      [false, '$1.8 in 3 calls, over the budget of $1'],
      [false, '1250 ms in 4 calls, over the budget of 1000 ms'],
      [true, '400 ms in 4 calls, within the budget of 400 ms'],
    ],
  )
})

test("a response's own usage serves where no call was seen, priced by its model", async () => {
  for (const [provider, model] of [
    ['anthropic', 'claude-haiku-4-5-20251001'],
    ['gemini', 'gemini-2.5-flash'],
    ['bedrock', 'amazon.nova-lite-v1:0'],
    ['openai', 'claude-haiku-4-5'],
  ]) {
    const { scores } = await evaluate(call({ provider, model }).output, [M.maxCost(0), M.maxCost(0.01)])
    assert.deepEqual(
      scores.map(({ pass }) => pass),
      [false, true],
      model,
    )
  }
})

test('a figure that is unknown is an error, and never counted as zero', async () => {
  for (const [value, metric, message] of [
    ['text', M.maxTokens(9), /no LLM call was seen/],
    [call().output, M.maxLatency(9), /no LLM call was seen/],
    [call({ usage: undefined }), M.maxTokens(9), /include_usage/],
    [[call({}, { output: undefined, unreadable: 'it is audio' }), call()], M.maxTokens(9), /it is audio/],
    [call({ model: 'home-made' }), M.maxCost(9), /no price is known for the model "home-made"/],
  ]) {
    await assert.rejects(scoreOf(value, metric), { code: 'LLMH_BUDGET_UNKNOWN', message })
  }
})

test('a forbidden tool is not taken as uncalled where no call was seen', async () => {
  const metric = M.toolTrajectory([], { forbidden: ['delete_order'] })
  await assert.rejects(scoreOf('I deleted it.', metric), { message: /no LLM call was seen/ })
  assert.equal((await scoreOf('Kept.', metric, { calls: [call({ text: 'Kept.' })] })).pass, true)
})
