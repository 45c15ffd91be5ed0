import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { expectExit, repository } from '../support/project.ts'
import { createSuite } from '../support/suite.ts'

async function withPending(t) {
  const body = `for (const name of ['one', 'two', 'three']) test(name, async () => assert.match(await ask(process.env.ASK), /old/))`
  const suite = await createSuite(t, body, { answer: () => 'The old answer' })
  await suite.record(0, { ASK: 'a cat' })
  suite.upstream.answer = () => 'The new\u001B[2J answer'
  await suite.record(1, { ASK: 'a dog' })
  return suite
}

test('without a terminal, review shows word diffs and decides by flags', async (t) => {
  const { project, cassette, cassettes } = await withPending(t)
  const { output } = expectExit(await project.cli(['review']), 1)
  assert.match(output, /a \[-cat-\]\{\+dog\+\}[^]*The \[-old-\]\{\+new\\u001b\[2J\+\} answer/)
  assert.match(
    expectExit(await project.cli(['review', '--accept', 'nothing']), 2).output,
    /Nothing pending matches nothing/,
  )
  expectExit(await project.cli(['review', '--accept', '--reject']), 2)
  assert.match(
    expectExit(await project.cli(['review', '--accept', 'ONE.yaml']), 0).output,
    /2 other tests are pending too/,
  )
  expectExit(await project.cli(['review', '--reject', 'two']), 0)
  assert.deepEqual(
    [cassette('one.yaml').includes('a dog'), cassette('two.yaml').includes('a dog')],
    [true, false],
  )
  assert.deepEqual(JSON.parse(expectExit(await project.cli(['review', '--json']), 1).stdout), {
    tests: [{ title: 'three', files: ['cassettes/a.test.js.d/three.yaml.new'], status: 'pending' }],
  })
  project.write('cassettes/a.test.js.d/three.yaml.new', 'version: [')
  assert.match(
    expectExit(await project.cli(['review', '--accept']), 2).output,
    /three.yaml.new:1: this is not valid YAML/,
  )
  project.remove('.llmh')
  expectExit(await project.cli(['review', '--reject']), 0)
  assert.deepEqual(cassettes(), ['one.yaml', 'three.yaml', 'two.yaml'])
  assert.equal(expectExit(await project.cli(['review']), 0).output, 'Nothing is pending.\n')
})

function answering(project, answers) {
  project.write('terminal.js', 'process.stdin.isTTY = true')
  const child = project.start(['--import', './terminal.js', join(repository, 'dist/cli.js'), 'review'])
  child.stdin.end(answers)
  return child.done
}

test('at a terminal, review asks test by test', async (t) => {
  const { project, cassette, cassettes } = await withPending(t)
  const { output } = expectExit(await answering(project, 'what?\nA\nskip\nr\n'), 1)
  assert.match(output, /3 tests: 1 accepted, 1 rejected, 1 pending/)
  assert.deepEqual(cassettes(), ['one.yaml', 'three.yaml', 'three.yaml.new', 'two.yaml'])
  assert.match(cassette('one.yaml'), /a dog/)
})

test('at a terminal, a damaged recording can only be rejected, and holds no other up', async (t) => {
  const { project, cassette, cassettes } = await withPending(t)
  project.write('cassettes/a.test.js.d/one.yaml.new', 'version: [')
  const { output } = expectExit(await answering(project, 'a\na\na\n'), 2)
  assert.match(
    output,
    /one.yaml.new:1: this is not valid YAML[^]*It stays pending[^]*2 accepted, 0 rejected, 1 pending/,
  )
  assert.match(cassette('one.yaml'), /a cat/)
  expectExit(await answering(project, 'r\n'), 0)
  assert.deepEqual(cassettes(), ['one.yaml', 'three.yaml', 'two.yaml'])
})
