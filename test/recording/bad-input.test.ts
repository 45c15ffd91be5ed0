import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createProject, expectExit } from '../support/project.ts'
import { createSuite } from '../support/suite.ts'

const start = (files, env) =>
  createProject({ 'a.js': `import { existsSync } from 'node:fs'\nconsole.log('started')`, ...files }).node(
    ['--import', 'llmh/register', 'a.js'],
    env,
  )
const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')

const STOPS = [
  [
    {},
    { LLMH_MODE: 'recrod' },
    /LLMH_MODE must be one of replay, record, hybrid, passthrough, and is 'recrod'. Did you mean "record"/,
  ],
  [{}, { LLMH_UPDATE: 'sure' }, /LLMH_UPDATE must be 1 or 0/],
  [{}, { LLMH_HOSTS: 'a.test,https://b.test/v1' }, /LLMH_HOSTS must be host or host:port.*https:\/\/b.test/],
  [
    { 'llmh.config.js': 'export default {\n  pace: 0,\n  casettesDir: "x",\n}' },
    {},
    /llmh.config.js:3: "casettesDir" is not a setting. Did you mean "cassettesDir"/,
  ],
  [
    { 'llmh.config.json': '{\n"hosts": "a.test"\n}' },
    {},
    /llmh.config.json:2: "hosts" must be a list of hosts/,
  ],
  [
    { 'llmh.config.json': '{\n"ignorePatterns": ["("]\n}' },
    {},
    /llmh.config.json:2: "ignorePatterns.0." is a broken pattern/,
  ],
  [{ 'llmh.config.json': '{\n"pace": 1,\n}' }, {}, /llmh.config.json:3: this config does not load/],
  [
    { 'llmh.config.json': '{\n"pace": 1,\n"mode": record\n}' },
    {},
    /llmh.config.json:3: this config does not load/,
  ],
  [{ 'llmh.config.json': '[]' }, {}, /llmh.config.json:1: a config must be an object/],
  [
    { 'llmh.config.ts': 'export default {\n  pace: 1\n  mode: "record" }' },
    {},
    /llmh.config.ts:3: this config does not load/,
  ],
  [
    { 'llmh.config.mjs': '\nthrow new Error("oops")' },
    {},
    /llmh.config.mjs:2: this config does not load: oops/,
  ],
  [
    { 'llmh.config.js': 'export default {\n  pace: 1\n  mode: 1 }' },
    {},
    /llmh.config.js:3: this config does not load/,
  ],
  [
    { 'llmh.config.js': '\nawait 1\nexport default {}' },
    {},
    /llmh.config.js:2: .*cannot use top-level await/,
  ],
  [{ 'llmh.config.js': 'export const config = {}' }, {}, /llmh.config.js:1: "config" is not a setting/],
  [
    { 'llmh.config.js': '\n<<<<<<< ours\n' },
    {},
    /llmh.config.js:2: this config holds merge-conflict markers/,
  ],
  [{ 'llmh.config.cjs': '' }, {}, /llmh.config.cjs:1: llmh does not read this name. Rename/],
  [{ 'llmh.config.js': '', 'llmh.config.json': '' }, {}, /llmh.config.json is a config too/],
]

for (const [files, env, message] of STOPS) {
  test(`the run stops before any code: ${message.source}`, async () => {
    const { output } = expectExit(await start(files, env), 2)
    assert.match(output, message)
    assert.doesNotMatch(output, /started|\n\s+at /)
  })
}

test('a config reads the same however it was saved', async () => {
  const wrong = 'export default {\r\n\r\n  pace: -1 }\r\n'
  for (const files of [
    { 'llmh.config.json': '\uFEFF{\r\n\r\n"pace": -1 }' },
    { 'llmh.config.json': utf16('{\r\n\r\n"pace": -1 }') },
    { 'llmh.config.js': utf16(wrong) },
    {
      'llmh.config.js': `import slow from './slow'\n\nexport default { pace: slow }`,
      'slow.js': 'export default -1',
    },
    { 'llmh.config.js': wrong, 'package.json': '{ "type": "commonjs" }' },
    { 'llmh.config.js': 'module.exports = {\n\n  pace: -1 }', 'package.json': '{}' },
  ]) {
    assert.match(
      expectExit(await start(files), 2).output,
      /^llmh: llmh.config.js(?:on)?:3: "pace" must be a number, 0 or more/,
    )
  }
})

test('a config runs once, also if it throws', async () => {
  const { output } = expectExit(
    await start({ 'llmh.config.js': 'console.log("ran")\nthrow new Error("oops")' }),
    2,
  )
  assert.equal(output.match(/ran\n/g).length, 1)
})

test('a damaged cassette stops its test in every mode, with no call and the file untouched', async (t) => {
  const damage = {
    yaml: [(text) => text.replace('method: POST', 'method: [POST'), /yaml.yaml:\d: this is not valid YAML/],
    conflict: [
      (text) => text.replace('calls:', '<<<<<<< HEAD\ncalls:'),
      /conflict.yaml:3: this (?:cassette holds merge-conflict markers|merge conflict cannot be read)/,
    ],
    newer: [
      (text) => text.replace('version: 4', 'version: 5'),
      /newer.yaml:1: this cassette has format version 5.*Upgrade llmh/,
    ],
    shape: [
      (text) => text.replace('status: 200', 'status: fine'),
      /shape.yaml:13: calls\[0\].response.status must be an HTTP status/,
    ],
    typo: [
      (text) => text.replace('response:', 'respones:'),
      /typo.yaml:1\d: calls\[0\].respones is not a field.*"response"/,
    ],
    cut: [(text) => text.slice(0, text.indexOf('choices')), /cut.yaml:\d+: calls\[0\].metadata is missing/],
    orphan: [
      (text) => text.replace('      method:', '      continues: 7\n      method:'),
      /orphan.yaml:5: calls\[0\].request.continues names the id 7, which no request in this file has/,
    ],
    empty: [() => '', /empty.yaml:1: this cassette is empty/],
  }
  const suite = await createSuite(
    t,
    `for (const name of ${JSON.stringify(Object.keys(damage))}) test(name, () => ask('hello').catch(() => {}))`,
  )
  await suite.record()
  for (const [name, [change]] of Object.entries(damage)) {
    suite.project.write(`cassettes/a.test.js.d/${name}.yaml`, change(suite.cassette(`${name}.yaml`)))
  }
  const before = suite.cassettes().map(suite.cassette)
  for (const LLMH_MODE of ['replay', 'record', 'hybrid']) {
    const { output } = await suite.replay(1, { LLMH_MODE, OPENAI_API_KEY: 'dummy-key-0001' })
    for (const [, message] of Object.values(damage)) assert.match(output, message)
    assert.match(output, /fail 8/)
    assert.deepEqual(suite.cassettes().map(suite.cassette), before)
  }
})
