import assert from 'node:assert/strict'
import { test } from 'node:test'
import { refusalOf } from '../../src/scripting/replies/refused-conversation.ts'
import { expectExit } from '../support/project.ts'
import { createRunnerSuite, RUNNERS } from '../support/runners.ts'
import { RECORD, startUpstream } from '../support/upstream.ts'

const commandIn = (said) => /(?:\(cd .*|LLMH_MODE=.*)/.exec(said)[0]

test('one case more is one call more, by the same command in the miss and in the report', async (t) => {
  const body = `test('cases', async () => { for (let at = 0; at < process.env.CASES; at++) await ask('case ' + at) })`
  const suite = await createRunnerSuite(t, 'node', { 'a.test.js': body })
  await suite.run(0, { ...RECORD, CASES: '40' })
  const command = commandIn((await suite.run(1, { CASES: '41' })).said)
  assert.equal(commandIn((await suite.project.cli(['report'])).stdout), command)
  expectExit(await suite.shell(command, { CASES: '41' }), 0)
  assert.equal(suite.upstream.requests.length, 41)
})

test("a command keeps the runner's config, and works from the folder that the user is in", async (t) => {
  const suite = await createRunnerSuite(
    t,
    'vitest',
    { 'a.test.js': `test('one', () => ask('hello'))` },
    { files: { 'sub/empty': '' } },
  )
  suite.project.write('llm.config.js', RUNNERS.vitest.files['vitest.config.js'])
  suite.project.remove('vitest.config.js')
  const INIT_CWD = suite.project.path('sub')
  const command = commandIn((await suite.run(1, { INIT_CWD }, ['--config', 'llm.config.js'])).said)
  assert.match(command, /^\(cd \.\. && LLMH_MODE=hybrid npx vitest run --config llm.config.js a.test.js/)
  assert.equal(commandIn((await suite.project.cli(['report'], { INIT_CWD })).stdout), command)
  assert.match(commandIn((await suite.project.cli(['report'])).stdout), /^LLMH_MODE/)
  expectExit(await suite.shell(`cd sub && ${command}`), 0)
  await suite.run(0, {}, ['--config', 'llm.config.js'])
})

test('a hook that waits in vain for a host names it, with the setting that records it', async (t) => {
  const traces = await startUpstream(t, (_request, response) => response)
  const body = `afterAll(() => fetch('${traces.url}/runs', { method: 'POST' }), 300)\ntest('one', () => {})`
  const suite = await createRunnerSuite(t, 'vitest', { 'a.test.js': body })
  const { said } = await suite.run(1)
  suite.project.write('llmh.config.js', `export default { ${/did not answer.*\n +(.*)/.exec(said)[1]} }`)
  suite.project.edit('a.test.js', ', 300', '')
  traces.answer = (_request, response) => response.end()
  await suite.record()
  traces.close()
  await suite.run(0)
})

test("a template's edit is one cause, and so is a new example", async (t) => {
  const body = `const { BULLET = '-', SHOT } = process.env
    for (const count of [1, 2, 3]) test('list ' + count, () => ask(['tea', 'milk', 'jam'].slice(0, count).map((item) => BULLET + ' ' + item).join('\\n')))
    const shot = SHOT ? [{ role: 'user', content: 'Two and two?' }, { role: 'assistant', content: 'Four.' }] : []
    test('shots', () => ask('', { messages: [{ role: 'system', content: 'Add.' }, ...shot, { role: 'user', content: 'One and one?' }] }))`
  const suite = await createRunnerSuite(t, 'node', { 'a.test.js': body })
  await suite.record()
  await suite.run(1, { BULLET: '*', SHOT: '1' })
  const { causes } = JSON.parse((await suite.project.cli(['report', '--json'])).stdout)
  assert.deepEqual(
    causes.map(({ summary, tests }) => [summary, tests.length]),
    [
      ['User message: - → *', 3],
      ['Conversation: added 2 messages, user: Two and two? assistant: Four.', 1],
    ],
  )
})

test('list names the tools that no recording calls, and mockLLM a conversation that would be refused', async (t) => {
  const body = `const offered = ['find', 'refund'].map((name) => ({ type: 'function', function: { name } }))
    test('recorded', () => ask('hello', { tools: offered }))
    test('scripted', () => (llmh.mockLLM('Done.'), ask('', { messages: [{ role: 'tool', tool_call_id: 'a', content: '7' }] })))`
  const suite = await createRunnerSuite(t, 'mocha', { 'a.test.js': body })
  suite.upstream.answer = () => ({ toolCalls: [{ name: 'find', arguments: {} }] })
  assert.match((await suite.record()).said, /would refuse: the result at messages\[0\] answers no call/)
  assert.match((await suite.project.cli(['list'])).stdout, /called in none of these recordings: refund\./)
})

test('a conversation is refused for a call without its result, and for lost thinking', () => {
  const why = (path, json) =>
    refusalOf(
      { method: 'POST', url: `https://api.example/v1/${path}`, json: { model: 'm', max_tokens: 9, ...json } },
      new Set(['a']),
    )
  const user = { role: 'user', content: 'Hi' }
  const calls = {
    role: 'assistant',
    tool_calls: ['a', 'b'].map((id) => ({
      id,
      type: 'function',
      function: { name: `tool_${id}`, arguments: '{}' },
    })),
  }
  const result = (tool_call_id) => ({ role: 'tool', tool_call_id, content: '7' })
  assert.equal(
    why('chat/completions', { messages: [user, calls, result('b'), result('a'), user] }),
    undefined,
  )
  assert.match(
    why('chat/completions', { messages: [user, calls, result('a'), user] }),
    /tool_b at messages\[1\]/,
  )
  assert.equal(
    why('responses', {
      previous_response_id: 'r',
      input: [{ type: 'function_call_output', call_id: 'a', output: '7' }],
    }),
    undefined,
  )
  const turn = (...first) => [
    user,
    { role: 'assistant', content: [...first, { type: 'tool_use', id: 'a', name: 'find', input: {} }] },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'a', content: '7' }] },
  ]
  const thinking = { type: 'enabled', budget_tokens: 1024 }
  assert.match(why('messages', { thinking, messages: turn() }), /messages\[1\] has lost the thinking block/)
  assert.equal(
    why('messages', { thinking, messages: turn({ type: 'thinking', thinking: 'Hm.', signature: 's' }) }),
    undefined,
  )
  assert.equal(why('messages', { messages: turn() }), undefined)
})
