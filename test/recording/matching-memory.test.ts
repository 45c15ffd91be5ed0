import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { test } from 'node:test'
import { fileURLToPath } from 'node:url'

test('matching 300 turns of 1 KB, which send 45 MB in all, keeps under 4 MB', () => {
  const script = fileURLToPath(new URL('fixtures/long-conversation.js', import.meta.url))
  const output = execFileSync(process.execPath, ['--expose-gc', '--import', 'tsx', script, '300'], {
    encoding: 'utf8',
  })
  const [kept, unused] = output.split(' ').map(Number)
  assert.equal(unused, 0)
  assert.ok(kept < 4e6, `${kept} bytes`)
})
