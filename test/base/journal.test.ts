import assert from 'node:assert/strict'
import { appendFileSync, cpSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { writeAtomically } from '../../src/base/files/atomic-write.ts'
import { listFiles } from '../../src/base/files/list-files.ts'
import { Journal, Journals, readJournal } from '../../src/base/journal.ts'
import { seededRandom } from '../../src/compare/stats/random.ts'
import { readLastRun } from '../../src/project/last-run/read-last-run.ts'
import { readUsage } from '../../src/project/last-run/read-notes.ts'
import { pendingTests } from '../../src/project/review/review.ts'
import { runInScope } from '../../src/scope/current-scope.ts'
import { propose } from '../../src/scope/proposals.ts'
import { afterKill, answersIn, beginTest, settingsIn, temporaryRoot } from '../support/scopes.ts'

const CASSETTE = 'cassettes/a.test.js.d/one.yaml'
const textsIn = (entries) => entries.map(({ text }) => text)

test('a journal that is cut at any byte loses only its last line', (t) => {
  const random = seededRandom(1)
  const texts = Array.from({ length: 6 }, () => ['a\nb', '東😀', '"', '\\', ''][Math.floor(random() * 5)])
  const journal = Journal.inFolder(temporaryRoot(t))
  for (const text of texts) journal.append([{ kind: 'note', text }])
  const bytes = readFileSync(journal.path)
  for (let size = bytes.length; size >= 0; size--) {
    truncateSync(journal.path, size)
    const lines = bytes.subarray(0, size).filter((byte) => byte === 10).length
    assert.deepEqual(textsIn(readJournal(journal.path).entries), texts.slice(0, Math.max(0, lines - 1)))
  }
})

test('the journals of a folder are read in the order of their entries, each once it is whole', (t) => {
  const folder = temporaryRoot(t)
  const [one, other, all] = [Journal.inFolder(folder), Journal.inFolder(folder), new Journals(folder)]
  for (const [at, journal] of [one, other, one].entries()) journal.append([{ kind: 'note', text: at }])
  appendFileSync(other.path, '{"time":9e15,"te')
  assert.deepEqual(textsIn(all.entries()), [0, 1, 2])
  appendFileSync(other.path, 'xt":3}\n')
  assert.deepEqual(textsIn(all.entries()), [0, 1, 2, 3])
})

test('the journals of a newer llmh are left alone, and change no result', async (t) => {
  const root = temporaryRoot(t)
  const killed = await beginTest(settingsIn(root, 'record'))
  await killed.ask('hello')
  writeFileSync(join(root, '.llmh/journal/0-0.0.1.jsonl'), '{"journal":1}\n{"kind":"proposal","files":7}\n')
  const journals = listFiles(join(root, '.llmh/journal'))
  for (const path of journals) writeFileSync(path, readFileSync(path, 'utf8').replace(':1}', ':99}'))
  afterKill(root)
  const { ask, end } = await beginTest(settingsIn(root, 'record'))
  await ask('hello', 'Again')
  assert.deepEqual(end(), { failures: [], warnings: [] })
  assert.deepEqual(listFiles(join(root, 'cassettes')), [join(root, CASSETTE)])
  assert.equal(listFiles(join(root, '.llmh/journal')).length, journals.length)
})

test('local state that is deleted during a test changes no result, and a later kill still loses nothing', async (t) => {
  for (const isKilled of [false, true]) {
    const root = temporaryRoot(t)
    const { ask, end } = await beginTest(settingsIn(root, 'record'))
    for (const text of ['One', 'Two']) {
      rmSync(join(root, '.llmh'), { recursive: true, force: true })
      await ask(text, text)
    }
    if (isKilled) afterKill(root)
    else assert.deepEqual(end(), { failures: [], warnings: [] })
    assert.deepEqual(answersIn(join(root, CASSETTE + (isKilled ? '.new' : ''))), ['One', 'Two'])
  }
})

test('a long conversation takes room in step with its turns, and comes back whole', async (t) => {
  const root = temporaryRoot(t)
  const { ask } = await beginTest(settingsIn(root, 'record'))
  const history = []
  for (let turn = 0; turn < 60; turn++) {
    history.push({ said: `${turn} `.padEnd(2000, 'and so on, ') })
    await ask('Go on', 'Fine', { history })
  }
  const [journal] = listFiles(join(root, '.llmh/journal/calls'))
  assert.ok(readFileSync(journal).length < 60 * 2000 * 2)
  afterKill(root)
  const again = await beginTest(settingsIn(root, 'hybrid'))
  for (let turn = 1; turn <= 60; turn++) await again.ask('Go on', 'Fine', { history: history.slice(0, turn) })
  assert.deepEqual(again.paid, [])
})

test('a credential that a later call shows is taken out of the journal, which goes once its test is saved', async (t) => {
  const root = temporaryRoot(t)
  const value = 'Zq8xT2mKp9Lw4Rv7Nc3YbH6d'
  const held = () =>
    listFiles(join(root, '.llmh/journal'))
      .map((path) => readFileSync(path, 'utf8'))
      .join()
  const { ask, end } = await beginTest(settingsIn(root, 'record'))
  await ask(`See ${value}`, 'Seen')
  assert.match(held(), new RegExp(value))
  await ask('Log in', 'Done', { metadata: { api_key: value } })
  assert.doesNotMatch(held(), new RegExp(value))
  end()
  assert.equal(held(), '')
})

test('pending files stay one group when the journals of ended processes are merged', async (t) => {
  const root = temporaryRoot(t)
  const { scope, ask, end } = await beginTest(settingsIn(root, 'record'))
  await ask('hello')
  runInScope(scope, () => propose(scope.settings, join(root, 'elsewhere/scores.json'), '{}', true))
  end('failed')
  const [own] = listFiles(join(root, '.llmh/journal'))
  for (const copy of [1, 2]) writeFileSync(join(root, `.llmh/journal/0-0.0.${copy}.jsonl`), readFileSync(own))
  rmSync(own)
  assert.deepEqual(
    pendingTests(settingsIn(root)).map(({ files }) => files),
    [[CASSETTE, 'elsewhere/scores.json']],
  )
  assert.equal(listFiles(join(root, '.llmh/journal')).length, 1)
})

test('the frozen journals of format 1 open whole, beside a note of pending files from 0.2.0', async (t) => {
  const root = temporaryRoot(t)
  cpSync(new URL('../frozen/journal-1', import.meta.url), join(root, '.llmh'), { recursive: true })
  for (const name of ['scores', 'old']) writeAtomically(join(root, `elsewhere/${name}.json.new`), '{}')
  const note = { version: 1, title: 'old', files: ['elsewhere/old.json.new'] }
  writeAtomically(join(root, `.llmh/pending/${'a'.repeat(24)}.json`), JSON.stringify(note))
  const { causes, pending } = await readLastRun(settingsIn(root))
  assert.deepEqual(
    causes.map(({ summary }) => summary),
    ['User message: Hello → Goodbye'],
  )
  assert.match(causes[0].command, /^\(cd \S+ && LLMH_MODE=hybrid node --test .* a\.test\.js\)$/)
  assert.deepEqual(
    pending.flatMap(({ files }) => files),
    ['cassettes/a.test.js.d/greets.yaml', 'elsewhere/old.json', 'elsewhere/scores.json'],
  )
  assert.deepEqual(answersIn(join(root, 'cassettes/a.test.js.d/greets.yaml.new')), ['A scripted answer'])
  assert.equal(readUsage(root, 'a.test.js')[0].undecided, 1)
})
