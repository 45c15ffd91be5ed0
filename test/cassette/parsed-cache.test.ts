import assert from 'node:assert/strict'
import { test } from 'node:test'
import { throughCache } from '../../src/cassette/format/parsed-cache.ts'
import { readCassette } from '../../src/cassette/format/read-cassette.ts'
import { writeCassette } from '../../src/cassette/format/write-cassette.ts'
import { createProject } from '../support/project.ts'

function largeCassette(files, seed = 1) {
  const project = createProject(files)
  const calls = Array.from({ length: 100 }, (_, number) => ({
    request: { method: 'POST', url: 'http://127.0.0.1/v1', json: { seed, prompt: 'é word'.repeat(200) } },
    response: { status: 200, json: { answer: `Answer ${number}` } },
    metadata: { recordedAt: '2026-01-02T03:04:05Z', durationMs: 7 },
  }))
  writeCassette(project.path('a.yaml'), { calls })
  return { project, calls, read: () => readCassette(project.path('a.yaml'), project.dir).calls }
}

test('a large cassette is parsed once, and again after any edit', () => {
  const { project, calls, read } = largeCassette()
  assert.deepEqual(read(), calls)
  const cached = throughCache(
    project.dir,
    project.path('a.yaml'),
    Buffer.from(project.read('a.yaml')),
    assert.fail,
  )
  assert.deepEqual(cached.calls, calls)
  project.edit('a.yaml', 'Answer 0', 'Answer X')
  assert.equal(read()[0].response.json.answer, 'Answer X')
  project.edit('a.yaml', 'status: 200', 'status: two')
  assert.throws(read, { code: 'LLMH_BAD_CASSETTE' })
  assert.equal(project.list('.llmh/parsed').length, 1)
})

test('a damaged, cut or unwritable cache changes no result, nor does a big integer', () => {
  const { project, calls, read } = largeCassette()
  read()
  const [entry] = project.list('.llmh/parsed')
  for (const damage of [
    (text) => text.replace('Answer 0', 'Answer X'),
    (text) => text.slice(0, 999),
    () => '',
  ]) {
    project.write(entry, damage(project.read(entry)))
    assert.deepEqual(read(), calls)
  }
  for (const other of [largeCassette({ '.llmh/parsed': 'not a folder' }), largeCassette({}, 2n ** 70n)]) {
    assert.deepEqual([other.read(), other.read()], [other.calls, other.calls])
  }
})
