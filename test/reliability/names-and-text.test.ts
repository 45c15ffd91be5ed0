import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { test } from 'node:test'
import fc from 'fast-check'
import { foldCase, safeName } from '../../src/base/files/paths.ts'
import { commandLine, inMode, shellQuote } from '../../src/base/terminal/command.ts'
import { namedGoldenPath } from '../../src/golden/golden-paths.ts'
import { checkedName, isPortablePart } from '../../src/scope/scope-name.ts'
import { resolveSettings } from '../../src/config/settings.ts'
import { OpenCassettes } from '../../src/network/proxy/open-cassettes.ts'
import { fixturesOf } from '../support/fixtures.ts'
import { createProject, expectExit } from '../support/project.ts'
import { CLI, lightProject, TESTS } from './light-project.ts'

const fixture = fixturesOf(import.meta)

const AWKWARD = '\u001B[2J\u001B]0;x\u0007\r\u009B1m\u202E \'"‘’ $(echo x) `echo y` !! %PATH% ;&|<>*?\\'
const UNPRINTABLE = /[^\P{Cc}\n\t]|\u202E/u
const words = fc.sample(
  fc.string({ unit: fc.constantFrom(...Array.from(`${AWKWARD}\n\té😀-=@~#,`)), minLength: 1 }),
  { numRuns: 200, seed: 1 },
)

test('titles that a disk takes for the same get different files, and none names a device', () => {
  const titles = [
    'strasse',
    'straße',
    'Strasse',
    'οδος',
    'οδοσ',
    'µm',
    'μm',
    'é',
    'e\u0301',
    'ı',
    'i',
    'nul',
    'com¹',
    'LPT1',
    'a.',
    'a ',
    'a:b',
  ]
  const names = titles.map(safeName)
  assert.equal(new Set(names.map(foldCase)).size, titles.length)
  assert.ok(names.every(isPortablePart), names.join())
  for (const device of ['nul', 'COM¹', 'aux.v2', 'con .x', 'conin$']) {
    assert.throws(() => checkedName(`a\\${device}`), { code: 'LLMH_BAD_NAME' })
    assert.match(namedGoldenPath('golden', device), /_[\da-f]{8}\.json$/)
  }
})

test('chosen names that differ only in letter case are refused before one overwrites the other', async (t) => {
  const { project } = await lightProject(t, fixture('chosen-names-differ.js'))
  expectExit(await project.node(TESTS, { LLMH_MODE: 'record' }), 0)
})

test('so are the names that the clients of a proxy give', async () => {
  const cassettes = new OpenCassettes({
    settings: resolveSettings(createProject().dir, {}),
    fallback: 'other',
  })
  await cassettes.start('Refund')
  await assert.rejects(cassettes.start('refund'), /differ only in letter case/)
  const served = []
  await cassettes.serve(undefined, async ({ name }) => void served.push(name))
  assert.deepEqual(served, ['Refund'])
})

for (const { shell, program, flags, echo } of [
  { shell: 'posix', program: 'bash', flags: ['-c'], echo: (word) => `printf '%s\\0' ${word}` },
  {
    shell: 'powershell',
    program: 'pwsh',
    flags: ['-NoProfile', '-Command'],
    echo: (word) => `& { [Console]::Write($args[0] + [char]0) } ${word}`,
  },
]) {
  test(`any word of a suggested command is safe to print, and reaches ${program} as it was`, (t) => {
    const quoted = words.map((word) => shellQuote(word, shell))
    for (const word of quoted) assert.doesNotMatch(word, /[^\P{Cc}\t]|\u202E/u)
    const mode = shell === 'posix' ? 'printenv LLMH_MODE' : 'echo $env:LLMH_MODE'
    const script = [
      ...quoted.map(echo),
      commandLine(inMode('hybrid', { words: [], line: mode }), shell),
      mode,
    ].join('\n')
    const { stdout, error } = spawnSync(program, [...flags, script], {
      encoding: 'utf8',
      env: { ...process.env, LLMH_MODE: undefined },
    })
    if (error !== undefined) return t.skip(`${program} is not installed`)
    assert.deepEqual(stdout.trimEnd().split('\0'), [...words, 'hybrid'])
  })
}

test('a title, a prompt and a reply stay text in every message, and the suggested command runs that test', async (t) => {
  const { project, upstream } = await lightProject(
    t,
    `import { assertBaseline, assertMetrics, evaluate, Metrics } from 'llmh'
    const text = ${JSON.stringify(AWKWARD)}
    test(text, async (t) => t.snapshotLLM({ [text]: await ask(text + ROUND, { model: text, [text]: ROUND }) }, text + 'x'))
    test('metrics', () => assertMetrics(text + ROUND, [Metrics.exactMatch(text + 'one'), Metrics.regex(/one/)]))
    test('baseline', async () => assertBaseline('b', await evaluate(ROUND, [Metrics.custom(text, (said) => said === 'one')])))`,
  )
  // Node's own reporters print a title as it is. This one prints what llmh says, and nothing else.
  project.write('said.js', fixture('title-prompt-reply.js'))
  const run = async (code, env) =>
    expectExit(await project.node(['--test-reporter=./said.js', ...TESTS.slice(-3)], env), code).output
  await run(0, { LLMH_MODE: 'record', ROUND: 'one' })
  const missed = await run(1, { ROUND: 'two' })
  const changed = await run(1, { LLMH_MODE: 'record', ROUND: 'two' })
  const { output: reviewed } = expectExit(await project.node([CLI, 'review']), 1)
  for (const output of [missed, changed, reviewed]) {
    assert.match(output, /\\u001b\[2J/)
    assert.doesNotMatch(output, UNPRINTABLE)
  }
  const [command] = /LLMH_MODE=hybrid node .*/.exec(missed)
  const script = `process.exitCode = require('node:child_process').spawnSync('bash', ['-c', process.argv[1]]).status`
  project.remove('cassettes')
  const { length } = upstream.requests
  expectExit(await project.node(['-e', script, command], { ROUND: 'one' }), 0)
  assert.equal(upstream.requests.length, length + 1)
})
