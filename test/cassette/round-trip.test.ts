import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import fc from 'fast-check'
import { parse } from 'yaml'
import { readCassette } from '../../src/cassette/format/read-cassette.ts'
import { writeCassette } from '../../src/cassette/format/write-cassette.ts'
import { decodeBody, encodeBody } from '../../src/wire/body.ts'
import { canonicalJson, parseJson, stringifyJson } from '../../src/base/json/json.ts'
import { createProject, repository } from '../support/project.ts'

const metadata = { recordedAt: '2026-01-02T03:04:05Z', durationMs: 7 }
const callWith = (request, response) => ({
  request: { method: 'POST', url: 'http://127.0.0.1/v1/chat/completions', ...request },
  response: { status: 200, ...response },
  metadata,
})

const AWKWARD = [
  ...' |  |\n|\n\n|\t|\r|#|: |- |"|\'|\\|---|...|%|<<|<<<<<<< |=======|yes|null|1e3|0o7|~|[|{|,'.split('|'),
  ...'\u0085|\u00A0|\u2028|\uFEFF|\uD800|\0|🙂|$blob|$|__proto__|  - request:'.split('|'),
  'word '.repeat(18),
]
const text = fc.oneof(
  fc.array(fc.constantFrom(...AWKWARD), { maxLength: 7 }).map((parts) => parts.join('')),
  fc.string({ unit: 'binary' }),
)
const big = fc.bigInt({ min: 2n ** 53n, max: 2n ** 80n }).chain((n) => fc.constantFrom(n, -n))
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(
      text,
      text,
      big,
      fc.integer(),
      fc.double({ noNaN: true, noDefaultInfinity: true }),
      fc.boolean(),
      fc.constant(null),
    ),
    fc.array(tie('json'), { maxLength: 4 }),
    fc.array(fc.tuple(text, tie('json')), { maxLength: 4 }).map(Object.fromEntries),
  ),
}))
const seeded = { seed: 1, numRuns: Number(process.env.PROPERTY_RUNS ?? 150) }

test('any JSON survives its text, big integers included', () => {
  fc.assert(
    fc.property(json, (value) => canonicalJson(parseJson(stringifyJson(value))) === canonicalJson(value)),
    seeded,
  )
  assert.deepEqual(parseJson('[9007199254740993, "9007199254740993", 1.0000000000000000e2]'), [
    9007199254740993n,
    '9007199254740993',
    100,
  ])
})

test('any JSON, text and stream survive a cassette, also after git or an editor converted it', () => {
  const project = createProject()
  const events = fc.array(fc.oneof(fc.record({ event: text, data: text }), fc.record({ raw: text })), {
    maxLength: 3,
  })
  fc.assert(
    fc.property(json, text, events, (value, words, events) => {
      const calls = [
        callWith({ json: value }, { text: words }),
        callWith({ text: words }, { framing: 'sse', events }),
      ]
      writeCassette(project.path('a.yaml'), { test: words, calls })
      const written = project.read('a.yaml')
      for (const saved of [written, Buffer.from(`\uFEFF${written.replaceAll('\n', '\r\n')}`, 'utf16le')]) {
        project.write('a.yaml', saved)
        assert.equal(
          canonicalJson(readCassette(project.path('a.yaml'))),
          canonicalJson({ test: words, calls }),
        )
      }
    }),
    seeded,
  )
})

test('any bytes come back equal, whatever type they claim', () => {
  const project = createProject()
  const types = fc.constantFrom('text/plain', 'text/event-stream', 'application/x-ndjson', 'audio/wav', '')
  fc.assert(
    fc.property(
      fc.oneof(
        fc.uint8Array(),
        text.map((each) => Buffer.from(`data: ${each}\n\n${each}`)),
      ),
      types,
      (bytes, type) => {
        writeCassette(project.path('a.yaml'), { calls: [callWith({}, decodeBody(bytes, type))] })
        assert.deepEqual([...encodeBody(readCassette(project.path('a.yaml')).calls[0].response)], [...bytes])
      },
    ),
    seeded,
  )
})

test('prompts are block text, and each event is one line', () => {
  const project = createProject()
  const events = [{ event: 'delta', data: '{"text":"it\'s\\n"}' }, { data: '[DONE]' }]
  const content = '\n    You are brief. \n\n    Say so.\n  '
  writeCassette(project.path('a.yaml'), {
    calls: [
      callWith(
        { json: { system: 'Be brief.\n  Be kind.\n', content, vector: [1, 2.5] } },
        { framing: 'sse', events },
      ),
    ],
  })
  const written = project.read('a.yaml')
  assert.match(written, /system: \|\n +Be brief\.\n +Be kind\.\n/)
  assert.match(written, /\n +\\ +You are brief\. \\n\\\n/)
  assert.match(written, /vector: \[1, 2.5\]\n/)
  assert.equal(written.match(/^ +- \{.*\}$/gm).length, 2)
  assert.equal(parse(written, { version: '1.1' }).calls[0].metadata.recordedAt, metadata.recordedAt)
})

test('a large image is stored once, and a missing or changed blob is named', () => {
  const project = createProject()
  const url = `data:image/png;base64,${Buffer.alloc(5_000_000, '\x89PNG', 'latin1').toString('base64')}`
  const calls = Array.from({ length: 10 }, (_, turn) =>
    callWith({ json: { turn, url } }, { text: 'é'.repeat(300_000) }),
  )
  assert.ok(writeCassette(project.path('a.yaml'), { calls }) < 10_000)
  const [image] = project.list('blobs').filter((name) => name.endsWith('.png'))
  assert.equal(project.list('blobs').length, 3)
  assert.equal(readFileSync(project.path(image)).length, 5_000_000)
  assert.deepEqual(readCassette(project.path('a.yaml')).calls, calls)
  project.write(image, 'other')
  assert.throws(() => readCassette(project.path('a.yaml')), /a.yaml:3: blobs\/\w+.png has been changed/)
  project.remove(image)
  assert.throws(
    () => readCassette(project.path('a.yaml')),
    /blobs\/\w+.png, which belongs beside it, is missing/,
  )
  project.edit('a.yaml', /\w+\.png/, '../package.json')
  assert.throws(() => readCassette(project.path('a.yaml')), /is not the name of a blob/)
})

test('the frozen sample of format version 2 opens whole', () => {
  const { test: title, calls } = readCassette(join(repository, 'test/frozen/cassette-2/sample.yaml'))
  assert.equal(title, 'every field')
  assert.deepEqual(calls[0].request.json, {
    model: 'scripted',
    seed: 9007199254740993n,
    $blob: 'own key',
    prompt: 'Two\nlines',
  })
  assert.deepEqual(calls[0].metadata.uuids, ['11111111-1111-4111-8111-111111111111'])
  assert.equal(
    Buffer.from(encodeBody(calls[0].response)).toString(),
    'event: delta\ndata: {"text":"Hi"}\n\n: ping\n\n',
  )
  assert.deepEqual([...calls[1].request.form[1].bytes], [0, 1, 2])
  assert.deepEqual([calls[1].response.text, calls[1].metadata.attempts], ['Slow down', 3])
})
