// The judge and the models here are scripted. No reply came from a real one.
import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { writeCassette } from '../../src/cassette/format/write-cassette.ts'
import { runCorpus } from '../../src/drift/run/run-corpus.ts'
import { examplesOf } from '../support/docs.ts'
import { createProject, expectExit, repository } from '../support/project.ts'
import { completion, RECORD, sendJson, startUpstream } from '../support/upstream.ts'

const examples = examplesOf('docs/drift.md')
const [compare, tryModel] = examples['judge.sh']
  .trim()
  .split('\n')
  .map((line) =>
    line
      .match(/'[^']*'|\S+/g)
      .slice(2)
      .map((word) => word.replaceAll("'", '')),
  )
const QUESTIONS = Array.from({ length: 10 }, (_, at) => `Question ${at}`)
const [KIND, CURT] = ['Gladly, it ships today.', 'Listen, it ships today.']

function answer({ json }) {
  if (json.model !== 'gpt-4o') return CURT
  const isKindFirst = json.messages[0].content.includes(`<first-answer>\n${KIND}`)
  const reason = `The ${isKindFirst ? 'second' : 'first'} is curt.`
  return JSON.stringify({ reason, winner: isKindFirst ? 'first' : 'second' })
}

async function projectFor(t) {
  const upstream = await startUpstream(t, answer)
  const files = { 'open.csv': ['prompt', ...QUESTIONS].join('\n') }
  return {
    upstream,
    project: createProject(files, { ...upstream.env, OPENAI_API_KEY: RECORD.OPENAI_API_KEY }),
  }
}

test('compare asks its judge once for each pair, also across a failure', async (t) => {
  const { upstream, project } = await projectFor(t)
  const ran = await project.cli(['run', '--version', 'after', '--provider', 'openai', '--corpus', 'open.csv'])
  assert.match(expectExit(ran, 0).stderr, /Nothing is checked in open\.csv/)
  const paths = { corpus: project.path('open.csv'), db: project.path('.llmh/results.db') }
  await runCorpus({ version: 'before', caller: () => KIND, ...paths })

  upstream.requests.length = 0
  upstream.answer = (request, response) =>
    request.number > 8 ? sendJson(response, 401, { error: { message: 'No credit' } }) : answer(request)
  const stopped = expectExit(await project.cli([...compare, '--concurrency', '1']), 2)
  assert.match(stopped.stderr, /The judge failed\..*No credit.*Its verdicts so far are kept/)

  upstream.answer = answer
  const { stdout, stderr } = expectExit(await project.cli(compare), 1)
  assert.match(stderr, /^Making 12 calls to the judge/)
  assert.ok(stdout.replace(/^ {2}/gm, '').includes(examples['judged.txt']), stdout)
  assert.match(stdout, /^before → after: Regression, by the judge: worse in 1 of 1 task type\./m)
  assert.match(upstream.requests.at(-1).json.messages[0].content, /Rubric:\nPolite and correct\./)

  const again = expectExit(await project.cli([...compare, '--json']), 1)
  assert.equal(JSON.parse(again.stdout).judge.tasks[0].losses, 30)
  assert.equal(upstream.requests.length, 9 + 12)
})

function recordKindAnswers(project) {
  const calls = QUESTIONS.map((content) => {
    const json = { model: 'gpt-4o-mini', messages: [{ role: 'user', content }] }
    const reply = JSON.parse(
      JSON.stringify(completion({ json, number: 1 }, { text: KIND, toolCalls: undefined })),
    )
    return {
      request: { method: 'POST', url: 'http://127.0.0.1:9/v1/chat/completions', json },
      response: { status: 200, json: reply },
      metadata: { recordedAt: '2026-01-01T00:00:00.000Z', durationMs: 1 },
    }
  })
  writeCassette(project.path('cassettes/a.test.js.d/ships.yaml'), { test: 'ships', calls })
}

test('try-model has its judge compare the new replies with the recorded ones', async (t) => {
  const { project } = await projectFor(t)
  recordKindAnswers(project)
  const { stdout } = expectExit(
    await project.cli([...tryModel, '--threshold', '0.9', '--out', 'trial.md']),
    1,
  )
  assert.match(project.read('trial.md'), /^Judged by `gpt-4o`$/m)
  assert.match(stdout, /^ {2}a\.test\.js +10 +0 +0 +10 +0% .* worse: REGRESSION$/m)
  assert.match(stdout, /^ {2}ships \(\w+\), in a\.test\.js: The second is curt\.$/m)
  assert.match(stdout, / Regression, by the judge: worse in 1 of 1 test file\./m)
})

test('try-model holds a judge to --max-cost, and reports after Ctrl-C', async (t) => {
  const { upstream, project } = await projectFor(t)
  recordKindAnswers(project)
  const limited = await project.cli([
    ...tryModel,
    '--max-cost',
    '0.004',
    '--rubric',
    'Is kind.',
    '--concurrency',
    '1',
    '--json',
  ])
  const { spent, stoppedBy } = JSON.parse(limited.stdout)
  const judged = upstream.requests.splice(0).filter(({ json }) => json.model === 'gpt-4o').length
  assert.ok(judged > 0 && spent <= 0.004, limited.output)
  assert.equal(stoppedBy, judged < 20 ? 'max-cost' : undefined)
  const stopped = await project.cli([...tryModel, '--max-cost', '0.001', '--rubric', 'Is warm.'])
  assert.match(expectExit(stopped, 3).stdout, /stopped at --max-cost/)
  assert.equal(upstream.requests.splice(0).length, 10)

  const child = project.start([join(repository, 'dist/cli.js'), ...tryModel, '--concurrency', '1'])
  upstream.answer = (request) => {
    if (request.json.model === 'gpt-4o') child.kill('SIGINT')
    return answer(request)
  }
  assert.match(expectExit(await child.done, 130).stdout, /It was stopped, so the check is incomplete/)
  assert.ok(upstream.requests.filter(({ json }) => json.model === 'gpt-4o').length < 20)
})
