import assert from 'node:assert/strict'
import { dirname, delimiter } from 'node:path'
import { test } from 'node:test'
import { lightProject } from '../reliability/light-project.ts'
import { expectExit } from '../support/project.ts'

test('the suggested command finds a test file whose path looks like a pattern', async (t) => {
  const { project } = await lightProject(t, `test('one', () => ask('hello'))`)
  const path = "[id]/+(it's) {a,b}/page.test.js"
  project.write(path, project.read('a.test.js'))
  const run = () => project.node(['--test-reporter=spec', '--import', 'llmh/register', path])
  const [command] = /LLMH_MODE=hybrid node .*/.exec(expectExit(await run(), 1).output)
  const script = `require('node:child_process').execSync(process.argv[1])`
  const PATH = dirname(process.execPath) + delimiter + process.env.PATH
  expectExit(await project.node(['-e', script, command], { PATH }), 0)
  assert.match(expectExit(await run(), 0).output, /pass 1/)
})
