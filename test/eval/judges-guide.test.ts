// The judge and the model here are scripted. No reply came from a real one.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { examplesOf } from '../support/docs.ts'
import { createProject, expectExit } from '../support/project.ts'
import { RECORD, startUpstream } from '../support/upstream.ts'

function answer({ json: { messages } }) {
  const [{ content: opening }, question] = messages
  const states = (tag) => new RegExp(`<${tag}>\n.*30 days`).test(opening)
  if (opening.startsWith('Say which'))
    return JSON.stringify({
      reason: 'It states the period.',
      winner: states('first-answer') ? 'first' : 'second',
    })
  if (opening.startsWith('Grade'))
    return JSON.stringify(
      states('answer') ? { reason: 'States the period.', score: 1 } : { reason: 'No period.', score: 0 },
    )
  return opening.includes('30 days') || question.content.includes('tea') ? 'Yes, within 30 days.' : 'Yes.'
}

test("the guide's tests record, replay offline, and print what it shows", async (t) => {
  const upstream = await startUpstream(t, answer)
  const examples = { ...examplesOf('docs/judges.md'), ...examplesOf('docs/did-it-get-worse.md') }
  const imports = Object.keys(examples)
    .filter((name) => name.endsWith('.test.js'))
    .map((name) => `import './${name}'\n`)
  const stray = `import { evaluateDataset, Metrics } from 'llmh'
    await evaluateDataset('stray.csv', () => 'a', { metrics: [Metrics.notEmpty()] })`
  const files = { 'a.test.js': imports.join('') + stray, 'stray.csv': 'id,input,n\na,Hi,1\nTotal,,1' }
  const project = createProject({ ...examples, ...files }, upstream.env)
  for (const env of [RECORD, { CI: '1' }]) {
    const args = ['--import', 'llmh/register', '--test-reporter=spec', 'a.test.js']
    const { output } = expectExit(await project.node(args, env), 0)
    assert.match(output, /pass 3\n/)
    assert.match(output, /^llmh: stray\.csv:3: this row has a blank "input"/m)
    for (const name of ['calibration.txt', 'comparison.txt'])
      assert.ok(output.includes(examples[name]), output)
    assert.equal(upstream.requests.length, 71)
  }
})
