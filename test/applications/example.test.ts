import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { examplesOf } from '../support/docs.ts'
import { expectExit } from '../support/project.ts'
import { RECORD } from '../support/upstream.ts'
import { NO_BROWSER } from '../viewer/browser.ts'
import { model, createApplication } from './application.ts'
import { createExpressChat, example } from './chats.ts'

test(
  'the chat on Express is recorded, replayed, reported on, sampled and tried',
  { skip: NO_BROWSER },
  async (t) => {
    const app = await createExpressChat(t)
    const { project, upstream } = app
    const recorded = await app.record()
    assert.doesNotMatch(recorded.output, /llmh:/)
    assert.equal(project.list('cassettes').length, 6)
    assert.match(
      project.read('cassettes/chat.spec.js.d/looks-up-the-weather-in-oslo.yaml'),
      /tool:\/\/weather\/oslo/,
    )
    assert.doesNotMatch(project.read('cassettes/chat.spec.js.d/looks-up-the-weather-in-oslo.yaml'), /lima/)
    assert.match(project.read(project.list('golden')[0]), /Re: Hello!/)
    assert.doesNotMatch((await app.replay()).output, /llmh:/)
    assert.match(expectExit(await app.cli(['report']), 0).stdout, /6 passed|7 passed|8 passed/)

    const command = ['--', process.execPath, ...app.command, '-g', 'oslo|greets']
    expectExit(await app.cli(['sample', '--samples', '1', ...command], { ...RECORD, LLMH_MODE: '' }), 0)
    assert.equal(project.list('cassettes').filter((name) => name.includes('samples')).length, 2)
    upstream.answer = (request) =>
      request.json.model === 'other' && /Hello/.test(request.json.messages.at(-1).content)
        ? 'Go away.'
        : model(request)
    const trial = await app.cli(['try-model', 'other', '--samples', '1', '--json', ...command], {
      ...RECORD,
      LLMH_MODE: '',
    })
    const verdicts = Object.fromEntries(
      JSON.parse(trial.stdout).tests.map(({ title, verdict }) => [title, verdict]),
    )
    assert.equal(verdicts['looks up the weather in oslo'], 'passed')
    assert.equal(verdicts['greets as it did'], 'undecided')

    project.edit('server.js', 'in one sentence', 'in two sentences')
    const missed = await app.replay(1, {}, ['-g', 'greets|markup'])
    assert.deepEqual(missed.failed, ['greets as it did'])
    assert.match(missed.tests['greets as it did'].said, /In the server \(server.js\)[^]*two/)
    const attached = missed.tests['greets as it did'].attachments.find(({ name }) => name === 'llmh miss')
    assert.match(
      readFileSync(attached.path, 'utf8'),
      /LLMH_MODE=hybrid npx playwright test --config test.config.js chat.spec.js/,
    )
  },
)

test("the guide's set-up and its server for each test record and replay", { skip: NO_BROWSER }, async (t) => {
  const guide = examplesOf('docs/applications.md')
  const app = await createApplication(
    t,
    { ...example('server.js', 'public/index.html', 'package.json'), ...guide, 'seed.db': '' },
    { npm_config_update_notifier: 'false' },
  )
  await app.record()
  app.project.edit('playwright.config.js', /^  webServer.*/m, '')
  app.project.edit(
    'chat.spec.js',
    'import { expect, test } from',
    "import { test } from './fresh-server.js'\nimport { expect } from",
  )
  assert.doesNotMatch((await app.replay()).output, /llmh:/)
  assert.deepEqual(app.project.list('cassettes'), ['cassettes/chat.spec.js.d/greets.yaml'])
})
