import assert from 'node:assert/strict'
import { cpSync, readFileSync, renameSync } from 'node:fs'
import { test } from 'node:test'
import { createFrameworkProject, expectExit } from '../support/project.ts'
import { RECORD, sendJson, startUpstream } from '../support/upstream.ts'

function answer({ url, json }, out) {
  if (url.includes(':generateContent')) {
    const part =
      json.contents.length > 1 ? { text: 'In Leeds.' } : { functionCall: { name: 'find', args: {} } }
    return sendJson(out, 200, {
      candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }],
    })
  }
  if (url.endsWith('language-model')) {
    const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } }
    return sendJson(out, 200, {
      content: [{ type: 'text', text: 'Hello.' }],
      finishReason: { unified: 'stop' },
      usage,
    })
  }
  const [{ content }, ...later] = json.messages
  if (later.length > 0) return 'Done.'
  if (content.startsWith('Read'))
    return { toolCalls: [{ name: 'read', arguments: { path: content.slice(5) } }] }
  return content === 'Grade it.'
    ? '{}'
    : { toolCalls: ['left', 'right'].map((name) => ({ name, arguments: {} })) }
}

test('the AI SDK replays in another checkout, at other speeds and after an upgrade, and real changes miss', async (t) => {
  const upstream = await startUpstream(t, answer)
  const files = {
    'a.test.js': readFileSync(new URL('fixtures/agents.js', import.meta.url), 'utf8'),
    'docs/menu.txt': 'Soup',
    'scratch/.keep': '',
  }
  const [first, second] = [0, 1].map(() => createFrameworkProject(files, { UPSTREAM: upstream.url }))
  const run = (project, env) =>
    project.node(['--test-reporter=spec', '--import', 'llmh/register', 'a.test.js'], env)
  expectExit(await run(first, RECORD), 0)
  assert.match(upstream.requests[1].json.contents[1].parts[0].functionCall.id, /^\w{16}$/)
  upstream.close()
  cpSync(first.path('cassettes'), second.path('cassettes'), { recursive: true })
  renameSync(first.dir, `${first.dir}-gone`)
  second.edit('cassettes/a.test.js.d/gateway.yaml', /(?<=user-agent: "?ai\/)[\d.]+/, '5.0.0')
  expectExit(await run(second, { SWAP: '1', TMPDIR: second.path('scratch') }), 0)

  second.write('llmh.config.json', '{ "tolerate": ["now", "uuid"] }')
  const strict = expectExit(await run(second, { SWAP: '1', CROSS: '1' }), 1).output
  const failed = (output) => [...new Set(output.match(/(?<=^✖ ).*(?= \([\d.]+ms\))/gm))]
  assert.deepEqual(
    failed(strict).filter((name) => name !== 'finishing order'),
    ['made-up ids', 'own loop', 'root', 'mkdtemp', 'schema order'],
  )
  const advised = new Set(strict.match(/(?<=^ *"tolerate": ).*/gm).flatMap((list) => JSON.parse(list)))
  assert.ok(advised.has('ids') && advised.has('paths'), strict)

  second.remove('llmh.config.json')
  const { output } = expectExit(await run(second, { SWAP: '1', CROSS: '1' }), 1)
  assert.deepEqual(failed(output), ['own loop', 'schema order'])
  assert.match(output, /schema\.properties \(order\)/)
  assert.doesNotMatch(output, /put this in/)
})
