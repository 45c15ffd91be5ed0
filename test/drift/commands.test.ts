import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { runCorpus } from '../../src/drift/run/run-corpus.ts'
import { withDatabase } from '../../src/drift/store/database.ts'
import { examplesOf } from '../support/docs.ts'
import { fixturesOf } from '../support/fixtures.ts'
import { createProject, expectExit } from '../support/project.ts'
import { completion, RECORD, sendJson, startUpstream } from '../support/upstream.ts'
import { corpusOf } from './samples.ts'

const fixture = fixturesOf(import.meta)

const examples = { ...examplesOf('docs/drift.md'), ...examplesOf('docs/did-it-get-worse.md') }
const KEY = { OPENAI_API_KEY: RECORD.OPENAI_API_KEY }

/** Runs each line of one of the page's scripts, and expects these exit codes. */
async function follow(project, script, codes) {
  const lines = examples[script].trim().split('\n')
  assert.equal(lines.length, codes.length)
  const printed: string[] = []
  for (const [at, line] of lines.entries())
    printed.push(expectExit(await project.cli(line.split(' ').slice(2)), codes[at]).stdout)
  return printed
}

test("the page's commands run, compare, shard and merge", async (t) => {
  const upstream = await startUpstream(t, ({ json }) =>
    json.model === 'gpt-4.1-mini' && json.messages[0].content.includes('step by step')
      ? 'Hard.'
      : 'That takes some thought.',
  )
  const project = createProject(examples, { ...upstream.env, ...KEY })
  const [ran, , compared] = await follow(project, 'first.sh', [0, 0, 1])
  assert.equal(ran, 'Making 180 calls to gpt-4o-mini.\n"before" has 180 of 180 answers.\n')
  assert.match(
    compared,
    /Regression in 1 of 5[^]*^ +reasoning +12 .* more_clipped +changed: REGRESSION$[^]*Distance is lexical/m,
  )
  assert.match(project.read('drift.html'), /^<!doctype html>/)

  const [, shard, , merged] = await follow(project, 'shards.sh', [0, 0, 0, 0, 0])
  assert.match(shard, /has 90 of 180 answers/)
  assert.match(merged, /^nightly +openai +gpt-4o-mini +standard\.jsonl +60 +3 +180 /m)
  assert.match(project.read('drift.md'), /No change detected in 5 task types/)

  const [, inspected] = await follow(project, 'custom.sh', [0, 0])
  assert.match(
    inspected,
    /^refund-days \(policy\)\n {2}prompt {3}We refund.*\n {2}1 right {2}parrot has no idea/,
  )
  assert.doesNotMatch(inspected, /greeting/)
  const rows = await withDatabase(project.path('.llmh/results.db'), 'read', (database) =>
    database.query(examples['accuracy.sql']),
  )
  assert.deepEqual(
    rows.filter(({ version }) => version === 'mine').map(({ accuracy }) => accuracy),
    [1, 1],
  )

  const stored = readFileSync(project.path('.llmh/results.db'))
  for (const [command, message] of [
    ['compare befor after', /no run tagged "befor".*Did you mean "before"/],
    ['compare before mine', /different corpora \(standard\.jsonl and support\.yaml\)/],
    ['compare before after --out chart.pdf', /--out must be a name that ends in/],
    ['compare drift/baseline.json after --out drift/baseline.json', /another file than the runs/],
    ['inspect mine --type polcy', /Did you mean "policy"/],
  ] as const) {
    assert.match(expectExit(await project.cli(command.split(' ')), 2).stderr, message)
  }
  assert.deepEqual(readFileSync(project.path('.llmh/results.db')), stored)
})

test("the page's code runs", async () => {
  assert.equal(
    expectExit(await createProject(examples).node(['drift.js']), 0).stdout,
    'true more_verbose\ntoo-few-samples\n',
  )
})

test('a missing key stops a run before any call', async () => {
  // fetch is taken away, so that nothing could leave even if the check were broken.
  const project = createProject(
    { 'offline.cjs': 'globalThis.fetch = undefined' },
    { NODE_OPTIONS: '--require ./offline.cjs' },
  )
  const { stderr } = expectExit(await project.cli(['run', '--version', 'v', '--provider', 'anthropic']), 2)
  assert.match(stderr, /Set ANTHROPIC_API_KEY/)
  assert.match(expectExit(await project.cli(['show']), 0).stdout, /There are no runs/)
})

test("failed calls exit 1, the project's scrubbers apply, and a module that stays open does not hold the command", async () => {
  const project = createProject({
    'llmh.config.json': '{ "scrub": ["email"] }',
    'corpus.jsonl': corpusOf(2),
    'model.js': `setInterval(() => {}, 1000)
      export const getCaller = () => (prompt) => { if (prompt.endsWith('1')) throw new Error('Out of memory'); return 'Ask ida@example.com' }`,
  })
  const { stdout, stderr } = expectExit(
    await project.cli(
      'run --version v --module model.js --corpus corpus.jsonl --samples 1 --verbose'.split(' '),
    ),
    1,
  )
  assert.match(stderr, /1 call failed.*Repeat the command[^]*p1: Out of memory/)
  assert.match(stdout, /1 wrong {2}Ask /)
  assert.doesNotMatch(stdout + project.read('.llmh/results.db'), /ida@example\.com/)
  assert.equal(JSON.parse((await project.cli(['show', '--json'])).stdout)[0].answered, 1)
})

test('try-model finds what a replay cannot, names the test, and leaves the cassettes alone', async (t) => {
  const upstream = await startUpstream(t, ({ json }) =>
    json.model === 'gpt-4o-mini' ? '{"city":"Oslo"}' : 'It is Oslo.',
  )
  const project = createProject(
    {
      'city.test.js': fixture('try-model-finds-city.js'),
    },
    { ...upstream.env, ...KEY },
  )
  expectExit(await project.node(['--import', 'llmh/register', 'city.test.js'], RECORD), 0)
  const cassettes = () => project.list('cassettes').map((name) => [name, project.read(name)])
  const recorded = cassettes()

  const [planned, tried, same] = await follow(project, 'try.sh', [0, 1, 0])
  assert.match(
    planned,
    /^Would send .* to gpt-4\.1-mini in place of gpt-4o-mini at 127\.0\.0\.1:\d+: 1 call\./,
  )
  assert.match(tried, /city\.test\.js > Extracts the city: CHANGED\n +The answer was JSON, and is /)
  assert.match(same, /of 1 test: 1 unchanged/)
  const asked = upstream.requests.length
  assert.equal(upstream.requests.at(-1).headers.authorization, `Bearer ${KEY.OPENAI_API_KEY}`)

  const unnamed = expectExit(await project.cli(['try-model'], { OPENAI_BASE_URL: undefined }), 2)
  assert.match(unnamed.stderr, /no key to a host that only a cassette names/)
  assert.equal(upstream.requests.length, asked)

  upstream.answer = (request, response) =>
    sendJson(response, 200, {
      ...completion(request, { text: '{"city":"Oslo"}' }),
      model: 'gpt-4o-mini-2',
      usage: undefined,
    })
  const { tests } = JSON.parse(expectExit(await project.cli(['try-model', '--json']), 1).stdout)
  assert.deepEqual(
    tests[0].changes.map(({ kind }) => kind),
    ['other-format', 'other-model'],
  )
  assert.deepEqual(cassettes(), recorded)
})

test('compare fails where one run has no answer of a task type', async () => {
  const project = createProject()
  const db = project.path('.llmh/results.db')
  await runCorpus({ version: 'whole', db, quick: true, caller: () => 'Yes.' })
  await runCorpus({ version: 'part', db, quick: true, shard: '1/5', caller: () => 'Yes.' })
  const { stdout } = expectExit(await project.cli(['compare', 'whole', 'part', '--distance', 'lexical']), 1)
  assert.match(stdout, /Incomplete: nothing to compare in 4 of 5 task types/)
})
