// Installs llmh as a user does, into an empty folder. It needs the registry, so only .ci/run calls it.
import assert from 'node:assert/strict'
import { execSync } from 'node:child_process'
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { createProject, expectExit, repository } from '../support/project.ts'
import { RECORD, startUpstream } from '../support/upstream.ts'

const TEST = `import assert from 'node:assert/strict'
import { test } from 'node:test'
import Anthropic from '@anthropic-ai/sdk'
import OpenAI from 'openai'

const [openai, anthropic] = [new OpenAI(), new Anthropic()]
const request = { model: 'small', max_tokens: 9, messages: [{ role: 'user', content: 'Hello' }] }

test('asks both', async () => {
  assert.equal((await openai.chat.completions.create(request)).choices[0].message.content, 'Answer 1')
  assert.equal(await anthropic.messages.stream(request).finalText(), 'Answer 2')
})`

const TYPED = `import 'llmh/register'
import { test } from 'node:test'
import { defineConfig, evaluate, Metrics } from 'llmh'
export default defineConfig({ pace: 1 })
test('typed', async (t) => t.snapshotLLM((await evaluate('a', [Metrics.notEmpty()])).passRate, { mode: 'exact' }))
// @ts-expect-error The types must be real ones, not any.
defineConfig({ mode: 'recrod' })`

const sources = {
  'a tarball': (dir) => {
    execSync(`npm pack --ignore-scripts --silent --pack-destination "${dir}"`, { cwd: repository })
    return join(
      dir,
      readdirSync(dir).find((name) => name.endsWith('.tgz')),
    )
  },
  'a git URL': () => `git+${pathToFileURL(repository).href}`,
}

for (const [name, source] of Object.entries(sources)) {
  test(`installed from ${name}, llmh records and replays`, async (t) => {
    const dir = mkdtempSync(join(tmpdir(), 'llmh-install-'))
    t.after(() => rmSync(dir, { recursive: true }))
    const run = (command) => execSync(command, { cwd: dir, encoding: 'utf8' })
    run('npm init --yes')
    run(`npm install --save-dev --loglevel=error "${source(dir)}" openai @anthropic-ai/sdk @types/node@20`)
    const { packages } = JSON.parse(readFileSync(join(dir, 'package-lock.json'), 'utf8'))
    assert.deepEqual(
      Object.keys(packages).filter((path) => packages[path].hasInstallScript && !path.endsWith('/llmh')),
      [],
    )

    const upstream = await startUpstream(t)
    writeFileSync(join(dir, 'both.test.mjs'), TEST)
    const project = createProject({}, upstream.env, dir)
    expectExit(await project.test(RECORD), 0)
    upstream.close()
    assert.match(expectExit(await project.test(), 0).output, /pass 1\n/)
    assert.match(run('npx llmh review'), /Nothing is pending/)

    for (const name of ['typed.mts', 'required.cts']) writeFileSync(join(dir, name), TYPED)
    run(
      `"${join(repository, 'node_modules/.bin/tsc')}" --noEmit --strict --module nodenext --types node typed.mts required.cts`,
    )
  })
}
