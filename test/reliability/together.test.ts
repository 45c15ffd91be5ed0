// A kill leaves on disk what a disk that fails from that step on would, so both are tried in this process.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { join, relative } from 'node:path'
import { test } from 'node:test'
import { listFiles } from '../../src/base/files/list-files.ts'
import { seededRandom } from '../../src/compare/stats/random.ts'
import { decidePending } from '../../src/project/review/decide.ts'
import { pendingTests } from '../../src/project/review/review.ts'
import { runInScope } from '../../src/scope/current-scope.ts'
import { propose, withdraw } from '../../src/scope/proposals.ts'
import { afterKill, answersIn, beginTest, settingsIn, temporaryRoot } from '../support/scopes.ts'

const CASSETTE = 'cassettes/a.test.js.d/one.yaml'
const GOLDENS = ['golden/a.test.js.d/one.json', 'golden/named.json', 'golden/baselines/score.json']
const WRITES = [
  'mkdirSync',
  'openSync',
  'writeFileSync',
  'renameSync',
  'unlinkSync',
  'rmSync',
  'rmdirSync',
  'appendFileSync',
  'truncateSync',
]

const disk = { step: 0, fails: () => false }
const real = { ...fs }
for (const name of [...WRITES, 'fsyncSync']) {
  fs[name] = (...args) => {
    if (name === 'openSync' && !String(args[1]).includes('w')) return real.openSync(...args)
    if (name === 'mkdirSync' && real.existsSync(args[0])) return real.mkdirSync(...args)
    // What a power cut keeps is not tried here, and waiting for the disk would take most of the time.
    if (!disk.fails(++disk.step, args)) return name === 'fsyncSync' ? undefined : real[name](...args)
    if (name === 'writeFileSync' && typeof args[0] === 'number')
      real.writeSync(args[0], args[1].slice(0, args[1].length >> 1))
    if (name === 'appendFileSync')
      real.writeSync(real.openSync(args[0], 'a'), args[1].slice(0, args[1].length >> 1))
    throw Object.assign(new Error('The disk is full'), { code: 'ENOSPC' })
  }
}
syncBuiltinESMExports()

/** Gives how many steps `work` took. */
function withFaults(fails, work) {
  Object.assign(disk, { step: 0, fails })
  try {
    work()
  } catch (error) {
    assert.equal(error.code, 'LLMH_WRITE_FAILED', error.stack)
  } finally {
    disk.fails = () => false
  }
  return disk.step
}

/** It reads as a golden and as a baseline, since a damaged file is not accepted. */
const fileOf = (round) => `${JSON.stringify({ version: 2, value: round, scores: [] }, null, 2)}\n`
const roundIn = (text) => /"value": "(.*)"/.exec(text)?.[1] ?? text

/** A run of the test up to its end. Each of its files names the round. */
async function run(root, round, { calls = 1, goldens = GOLDENS, image = false, update = true } = {}) {
  const begun = await beginTest(settingsIn(root, 'record', update))
  const more = image ? { image: Buffer.alloc(20_000, round).toString('base64') } : {}
  for (let call = 0; call < calls; call++) await begun.ask(`${round} ${call}`, round, more)
  for (const file of goldens)
    runInScope(begun.scope, () => propose(begun.scope.settings, join(root, file), fileOf(round), update))
  return begun
}

/** The rounds in each file, as the next process finds them. */
function seenNext(root) {
  afterKill(root)
  const files = ['cassettes', 'golden'].flatMap((folder) => listFiles(join(root, folder)))
  return Object.fromEntries(
    files
      .filter((path) => !path.includes('blobs'))
      .map((path) => [
        relative(root, path),
        path.includes('.yaml') ? answersIn(path).join() : roundIn(fs.readFileSync(path, 'utf8')),
      ]),
  )
}

const filesOf = (round, { calls = 1, goldens = GOLDENS } = {}, ending = '') => ({
  [CASSETTE + ending]: Array(calls).fill(round).join(),
  ...Object.fromEntries(goldens.map((file) => [file + ending, round])),
})

const FAULTS = { kill: (at) => (step) => step >= at, 'failed write': (at) => (step) => step === at }

/** Breaks the work that `prepare` gives at each of its steps, in a copy of the project that `history` makes. */
async function atEveryStep(t, history, prepare, check) {
  const top = temporaryRoot(t)
  fs.mkdirSync(join(top, 'start'))
  await history(join(top, 'start'))
  for (const [kind, fault] of Object.entries(FAULTS)) {
    const endings = new Set()
    for (let at = 1, steps = 1; at <= steps; at++) {
      const root = join(top, `${kind}-${at}`)
      fs.cpSync(join(top, 'start'), root, { recursive: true })
      steps = withFaults(fault(at), await prepare(root))
      // Only the pass in which no step fails is known to have made them all.
      if (steps >= at) steps = at + 1
      endings.add(await check(root, `${kind} at step ${at}`))
    }
    assert.deepEqual(endings, new Set(['old', 'new']))
  }
}

for (const seed of [1, 2]) {
  const random = seededRandom(seed)
  const shape = () => ({
    calls: 1 + Math.floor(random() * 3),
    goldens: GOLDENS.filter((_, index) => index === 0 || random() < 0.6),
    image: seed === 1,
  })
  const [old, earlier, fresh] = [shape(), shape(), shape()]
  const hasHistory = seed !== 1
  const approved = hasHistory ? filesOf('old', old) : {}
  async function history(root) {
    if (!hasHistory) return
    ;(await run(root, 'old', old)).end()
    ;(await run(root, 'earlier', earlier)).end('failed')
  }

  for (const outcome of ['passed', 'failed']) {
    test(`the save of a test that ${outcome} leaves old files or new, and every call (seed ${seed})`, (t) =>
      atEveryStep(
        t,
        history,
        async (root) => {
          const { end } = await run(root, 'new', fresh)
          return () => end(outcome)
        },
        (root, when) => {
          const seen = seenNext(root)
          const isNew = Object.keys(seen).some((file) => file.startsWith('golden') && seen[file] === 'new')
          const ending = outcome === 'passed' && isNew ? '' : '.new'
          const added = filesOf('new', { ...fresh, ...(!isNew && { goldens: [] }) }, ending)
          assert.deepEqual(seen, { ...approved, ...added }, when)
          assert.equal(pendingTests(settingsIn(root)).length, ending === '' ? 0 : 1, when)
          return isNew ? 'new' : 'old'
        },
      ))
  }

  test(`an accept leaves old files or new, and can be repeated (seed ${seed})`, (t) =>
    atEveryStep(
      t,
      async (root) => {
        await history(root)
        ;(await run(root, 'new', fresh)).end('failed')
      },
      (root) => {
        const settings = settingsIn(root)
        const shown = pendingTests(settings)
        return () => decidePending(settings, shown, 'accept')
      },
      (root, when) => {
        const [seen, accepted] = [seenNext(root), { ...approved, ...filesOf('new', fresh) }]
        const isNew = !(`${CASSETTE}.new` in seen)
        assert.deepEqual(seen, isNew ? accepted : { ...approved, ...filesOf('new', fresh, '.new') }, when)
        decidePending(settingsIn(root), pendingTests(settingsIn(root)), 'accept')
        assert.deepEqual(seenNext(root), accepted, when)
        return isNew ? 'new' : 'old'
      },
    ))
}

/** A project in which an accept was killed once it had replaced the cassette and one golden. */
async function halfAccepted(root) {
  ;(await run(root, 'old')).end()
  ;(await run(root, 'new')).end('failed')
  const settings = settingsIn(root)
  const shown = pendingTests(settings)
  const isHalfWay = () => roundIn(real.readFileSync(join(root, GOLDENS[0]), 'utf8')) === 'new'
  withFaults(isHalfWay, () => decidePending(settings, shown, 'accept'))
  assert.deepEqual(answersIn(join(root, CASSETTE)), ['new'])
}

test('a kill while the old files are put back is survived too', async (t) => {
  const root = temporaryRoot(t)
  await halfAccepted(root)
  for (let at = 1; withFaults(FAULTS.kill(at), () => settingsIn(root)) >= at;) at++
  assert.deepEqual(seenNext(root), { ...filesOf('old'), ...filesOf('new', {}, '.new') })
})

test('a file that was edited after the kill is not put back', async (t) => {
  const root = temporaryRoot(t)
  await halfAccepted(root)
  fs.writeFileSync(join(root, GOLDENS[0]), 'by hand')
  assert.equal(seenNext(root)[GOLDENS[0]], 'by hand')
})

test('a kill or a failed write while a call is added leaves the calls before it, and never half of one', async (t) => {
  for (const [kind, fault] of Object.entries(FAULTS)) {
    const counts = new Set()
    for (let at = 1, steps = 1; at <= steps; at++) {
      const root = temporaryRoot(t)
      const { ask } = await run(root, 'new', { calls: 2 })
      Object.assign(disk, { step: 0, fails: fault(at) })
      await ask('third', 'new')
      disk.fails = () => false
      if (disk.step >= at) steps = at + 1
      counts.add(seenNext(root)[`${CASSETTE}.new`])
    }
    assert.deepEqual(counts, new Set(['new,new', 'new,new,new']), kind)
  }
})

test('many calls outlive a failed save, and are not paid for again', async (t) => {
  const root = temporaryRoot(t)
  const { end } = await run(root, 'new', { calls: 80 })
  let verdict
  withFaults(
    (_step, [, to]) => to === join(root, CASSETTE),
    () => (verdict = end()),
  )
  assert.match(verdict.failures[0].message, /Cannot write \S+one.yaml. The disk is full/)
  assert.match(verdict.warnings[0], /answered wait in \S+one.yaml.new[^]*hybrid/)
  const again = await beginTest(settingsIn(root, 'hybrid'))
  for (let call = 0; call < 80; call++) assert.equal(await again.ask(`new ${call}`), 'new')
  again.end()
  assert.deepEqual([again.paid, seenNext(root)], [[], filesOf('new', { calls: 80, goldens: [] })])
})

test('once a reply cannot be kept, no further call is paid for', async (t) => {
  const root = temporaryRoot(t)
  const { ask, paid, end } = await run(root, 'new')
  disk.fails = () => true
  const answers = [await ask('second'), await ask('third')]
  disk.fails = () => false
  assert.match(answers[1], /Cannot write/)
  end()
  assert.deepEqual(paid, ['new', 'Re: second'])
  assert.deepEqual(answersIn(join(root, `${CASSETTE}.new`)), paid)
})

test('a damaged pending recording does not keep a running test from storing its calls', async (t) => {
  const root = temporaryRoot(t)
  ;(await run(root, 'earlier')).end('failed')
  fs.writeFileSync(join(root, `${CASSETTE}.new`), 'version: [')
  await run(root, 'new', { calls: 2, update: false })
  assert.deepEqual(seenNext(root), filesOf('new', { calls: 2, goldens: [] }, '.new'))
})

test('a skipped test gives back what was pending before it', async (t) => {
  const root = temporaryRoot(t)
  ;(await run(root, 'earlier')).end('failed')
  ;(await run(root, 'new')).end('skipped')
  assert.deepEqual(seenNext(root), filesOf('earlier', {}, '.new'))
  assert.equal(pendingTests(settingsIn(root)).length, 1)
})

test('of two runs at once, the last to end leaves all of its files', async (t) => {
  for (const endings of [
    ['passed', 'passed'],
    ['failed', 'passed'],
    ['passed', 'failed'],
    ['failed', 'failed'],
  ]) {
    const root = temporaryRoot(t)
    const [left, right] = [await run(root, 'left'), await run(root, 'right')]
    right.end(endings[0])
    left.end(endings[1])
    decidePending(settingsIn(root), pendingTests(settingsIn(root)), 'accept')
    assert.deepEqual(seenNext(root), filesOf('left'), endings.join())
  }
})

test('a run that agreed with a file which another run has since replaced waits as a whole', async (t) => {
  const goldens = [GOLDENS[0]]
  const changes = {
    async cassette(root) {
      const begun = await run(root, 'left', { goldens: [] })
      runInScope(begun.scope, () => withdraw(begun.scope.settings, join(root, goldens[0])))
      return [begun, { [CASSETTE]: 'left', [goldens[0]]: 'old' }]
    },
    async golden(root) {
      const begun = await beginTest(settingsIn(root, 'replay', true))
      await begun.ask('old 0')
      runInScope(begun.scope, () =>
        propose(begun.scope.settings, join(root, goldens[0]), fileOf('left'), true),
      )
      return [begun, { [CASSETTE]: 'old', [goldens[0]]: 'left' }]
    },
  }
  for (const change of Object.values(changes)) {
    const root = temporaryRoot(t)
    ;(await run(root, 'old', { goldens })).end()
    const [left, its] = await change(root)
    ;(await run(root, 'right', { goldens })).end()
    assert.match(left.end().warnings.join(), /Left pending, because another run/)
    const seen = seenNext(root)
    assert.deepEqual([seen[CASSETTE], seen[goldens[0]]], ['right', 'right'])
    decidePending(settingsIn(root), pendingTests(settingsIn(root)), 'accept')
    assert.deepEqual(seenNext(root), its)
  }
})
