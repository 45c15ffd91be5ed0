// A project of 30 tests that share one agent, with a scripted provider.
import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { createProject } from '../support/project.ts'
import { startUpstream } from '../support/upstream.ts'

export function git(project, ...words) {
  const env = { PATH: process.env.PATH, HOME: project.dir, GIT_CONFIG_NOSYSTEM: '1' }
  const author = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com']
  return execFileSync('git', [...author, ...words], {
    cwd: project.dir,
    env,
    encoding: 'utf8',
    stdio: 'pipe',
  })
}

export function commit(project) {
  if (!project.exists('.git')) git(project, 'init', '--quiet', '--initial-branch=main')
  git(project, 'add', '--all')
  git(project, 'commit', '--quiet', '--allow-empty', '--message=Save')
}

const testsFrom = (first) => `import { test } from 'node:test'
import { agent } from './agent.js'
for (let id = ${first}; id < ${first + 15}; id++) test('tracks order ' + id, () => agent('Where is order ' + id + '?'))
`

/** Once it is told to be thorough, it no longer looks up orders 7 and 23. */
function answer({ json: { messages } }) {
  const id = Number(/\d+/.exec(messages[1].content)?.[0])
  const skips = messages[0].content.includes('thorough') && [7, 23].includes(id)
  if (messages.length > 2 || skips) return `Order ${id} is on its way.`
  return { toolCalls: [{ name: 'find_order', arguments: { id } }] }
}

export async function createShop(t, files = { 'a.test.js': testsFrom(1), 'b c.test.js': testsFrom(16) }) {
  const upstream = await startUpstream(t, answer)
  const agent = readFileSync(new URL('fixtures/shop/agent.js', import.meta.url), 'utf8')
  return { upstream, project: createProject({ 'agent.js': agent, ...files }, upstream.env) }
}
