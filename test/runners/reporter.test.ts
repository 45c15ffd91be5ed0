import assert from 'node:assert/strict'
import { test } from 'node:test'
import { expectExit } from '../support/project.ts'
import { createRunnerSuite, vitestConfig } from '../support/runners.ts'
import { writeCassette } from '../../src/cassette/format/write-cassette.ts'
import { call } from '../project/recordings.ts'

const reporters = ['default', 'llmh/reporter']
const SET_UPS = {
  jest: {
    files: {
      'package.json': JSON.stringify({
        jest: { setupFilesAfterEnv: ['llmh/jest'], reporters, transform: {} },
      }),
    },
    args: ['jest/bin/jest.js', '--runInBand'],
    command: 'npx jest --runTestsByPath',
  },
  vitest: {
    files: {
      'vitest.config.js': vitestConfig({ reporters, server: { deps: { external: ['/dist/index.js'] } } }),
    },
    args: ['vitest/vitest.mjs', 'run'],
    command: 'npx vitest run',
  },
}

for (const [name, { files, args, command }] of Object.entries(SET_UPS)) {
  test(`under ${name}, llmh/reporter explains a cause once for all files`, async (t) => {
    const body = `test('asks', () => ask('Be thorough.'))`
    const { project, upstream } = await createRunnerSuite(
      t,
      name,
      { 'a.test.js': body, 'b.test.js': body },
      { files },
    )
    const json = { model: 'small', messages: [{ role: 'user', content: 'Be brief.' }] }
    for (const file of ['a', 'b']) {
      const calls = [call(json, 'Yes.', {}, `${upstream.url}/v1/chat/completions`)]
      writeCassette(project.path(`cassettes/${file}.test.js.d/asks.yaml`), { calls })
    }
    const { output } = expectExit(await project.node([`../node_modules/${args[0]}`, args[1]]), 1)
    assert.match(output, /llmh's report at the end says why[^]*llmh: 2 tests used llmh: 2 failed/)
    assert.equal(output.match(/\[-brief-\]/g).length, 1, output)
    assert.ok(output.includes(`LLMH_MODE=hybrid ${command} a.test.js b.test.js`), output)
  })
}
