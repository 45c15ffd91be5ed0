// The real binaries of two agent SDKs. They also call home, so only scripts/try-agent-sdks.sh runs this, in a network
// namespace that has nothing but loopback.
import assert from 'node:assert/strict'
import { execSync } from 'node:child_process'
import { cpSync } from 'node:fs'
import { networkInterfaces } from 'node:os'
import { basename, join } from 'node:path'
import { test } from 'node:test'
import { fixturesOf } from '../support/fixtures.ts'
import { createProject, expectExit, link } from '../support/project.ts'
import { RECORD, startUpstream } from '../support/upstream.ts'

assert.deepEqual(Object.keys(networkInterfaces()), ['lo'])

function respond(response, number, item) {
  const usage = { input_tokens: 12, output_tokens: 5, total_tokens: 17 }
  const whole = { id: `resp_${number}`, object: 'response', status: 'completed', output: [item], usage }
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  for (const event of [
    { type: 'response.created', response: { ...whole, status: 'in_progress', output: [] } },
    { type: 'response.output_item.done', output_index: 0, item },
    { type: 'response.completed', response: whole },
  ])
    response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
  return response.end()
}

test('the Claude Agent SDK and the Codex SDK are recorded with their tests, each through a tool call', async (t) => {
  let folder
  const upstream = await startUpstream(t, ({ url, body, json, number }, response) => {
    const hasRead = body.includes('hello from the note')
    if (json === undefined) return response.writeHead(404).end()
    if (url.includes('/messages'))
      return hasRead || !json.tools?.length
        ? 'It says hello.'
        : { toolCalls: [{ name: 'Read', arguments: { file_path: `${folder}/note.txt` } }] }
    return respond(
      response,
      number,
      hasRead || body.includes('function_call_output')
        ? {
            type: 'message',
            id: `msg_${number}`,
            role: 'assistant',
            content: [{ type: 'output_text', text: 'It says hello.' }],
          }
        : {
            type: 'function_call',
            call_id: `call_${number}`,
            name: 'exec_command',
            arguments: '{"cmd":"cat note.txt"}',
          },
    )
  })
  const newProject = () => {
    const project = createProject(
      { 'a.test.js': fixturesOf(import.meta)('agents.js'), 'note.txt': 'hello from the note' },
      upstream.env,
    )
    for (const name of ['@anthropic-ai/claude-agent-sdk', '@openai/codex-sdk'])
      link(join(process.env.AGENT_SDKS, 'node_modules', name), project.path(`node_modules/${name}`))
    folder = project.dir
    project.write('.gitignore', '.*\nnode_modules\n')
    execSync(
      `git init -q && git add a.test.js && git -c user.name=Test -c user.email=test@example.com commit -qm ${basename(folder)}`,
      { cwd: folder },
    )
    return project
  }
  const run = async (project, code, env) =>
    expectExit(await project.test(env, ['--test-timeout=60000', 'a.test.js']), code).output
  const first = newProject()
  assert.doesNotMatch(await run(first, 0, { ...RECORD, CODEX_API_KEY: RECORD.OPENAI_API_KEY }), /llmh:/)
  assert.deepEqual(
    upstream.requests.map(({ url }) => url.split('?')[0]),
    ['/v1/messages', '/v1/messages', '/v1/responses', '/v1/responses'],
  )
  upstream.close()
  // Another folder, another home, another commit and no key, as in CI.
  const second = newProject()
  cpSync(first.path('cassettes'), second.path('cassettes'), { recursive: true })
  assert.doesNotMatch(await run(second, 0, { CI: '1', TZ: 'Asia/Tokyo', SHELL: '/bin/sh' }), /llmh:/)
  assert.match(
    await run(second, 1, { PROMPT: 'Read it twice.' }),
    /\(claude\): The request has changed[^]*\(codex\): The request has changed/,
  )
})
