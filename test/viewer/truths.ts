// The page shows what the files hold, and a decision falls only on what was seen. The model is scripted.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import { runCorpus } from '../../src/drift/run/run-corpus.ts'
import { createProject, expectExit } from '../support/project.ts'
import { RECORD, sendJson, startUpstream } from '../support/upstream.ts'
import { assertFits, eventually, shows } from './browser.ts'
import { FRAME, git, serve } from './shop.ts'

const FOLDER = 'cassettes/a.test.js.d'
const DOT = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=='
const TESTS = ['--import', 'llmh/register', 'a.test.js']

export async function truths(t, page) {
  let [isLimited, score] = [false, 1]
  const upstream = await startUpstream(t, ({ json: { model, messages } }, out) => {
    const asked = typeof messages[0].content === 'string' ? messages[0].content : 'a picture'
    if (asked.includes('Is polite')) return JSON.stringify({ reason: 'So it seems.', score })
    if (isLimited && asked === 'Limit')
      return sendJson(out, 429, { error: { message: 'Rate limit reached' } })
    return model === 'other' && /twin|Then Re: Case y/.test(asked) ? `Not ${asked}` : `Re: ${asked}`
  })
  const project = createProject(
    {
      'a.test.js': readFileSync(new URL('fixtures/truths.js', import.meta.url)),
      '1.png': Buffer.from(FRAME, 'base64'),
      '2.png': Buffer.from(DOT, 'base64'),
    },
    { ...upstream.env, NODE_V8_COVERAGE: '' },
  )
  const run = async (code, env) => expectExit(await project.node(TESTS, env), code)
  const pending = () => project.list().filter((path) => path.endsWith('.new'))
  await run(0, RECORD)
  git(project, 'init')
  git(project, 'add', '.')
  git(project, 'commit', '--message', 'Record')
  const { url } = await serve(t, project)
  const open = async (hash) => {
    await page.open('about:blank')
    await page.open(`${url}#${hash}`)
    await page.getByRole('heading', { level: 1 }).waitFor()
  }
  const [screen, dialog, status] = [
    page.locator('.screen'),
    page.getByRole('dialog'),
    page.getByRole('status'),
  ]
  const named = `tab=changes&test=${FOLDER}/named.yaml`

  await t.test(
    'a comparison, a ranking and a grid have the terminal’s figures and readable names',
    async () => {
      await open(`tab=run&test=${FOLDER}/scores.yaml`)
      await shows(screen, /from "brief" to "thorough"[^]*Measure0\s+100%\s+100%\s+0\s.*\s0\.99 → 0\.71/)
      await page.getByRole('link', { name: 'Data set 1' }).click()
      await shows(page.locator('.case .strong'), ['… bell.', '… pump.', '… lock.'])
      await assertFits(page)
      await open(`tab=run&test=${FOLDER}/ranks.yaml`)
      await shows(
        screen,
        /1\s+all\s+100%[^]*3\s+none\s+0%[^]*differ on 3 of 3 cases[^]*the price of a bell[^]*Six\.[^]*No idea/,
      )
      await page.getByRole('link', { name: 'Data set 1' }).click()
      assert.doesNotMatch(
        (await screen.innerText()) + (await project.cli(['report'])).stdout,
        /must reach|ranks fails/,
      )
    },
  )

  await t.test(
    'a trial sets each case’s replies side by side, keeps equal titles apart, and names a judge that wavers',
    async () => {
      const trial = [
        'try-model',
        'other',
        '--samples',
        '1',
        '--out',
        'trial.html',
        '--',
        process.execPath,
        ...TESTS,
      ]
      score = 0
      expectExit(await project.cli(trial), 3)
      score = 1
      await page.open(pathToFileURL(project.path('trial.html')).href)
      await page.getByRole('region', { name: 'Tests' }).getByRole('link', { name: 'twin' }).nth(1).click()
      await shows(screen, /^(?![^]*First twin)[^]*Not Second twin/)
      await page
        .getByRole('region', { name: 'Tests' })
        .getByRole('link', { name: 'two calls a case' })
        .click()
      await shows(
        page.getByRole('article'),
        /y #1\nrecorded\nCall 1: Re: Case y\nCall 2: Re: Then[^]*live\nCall 1: Re: Case y\nCall 2: Not Then[^]*1 case got the recorded/i,
      )
      await page.getByRole('region', { name: 'Tests' }).getByRole('link', { name: 'judged' }).click()
      await shows(screen, /The answers are the same, and their verdict is not[^]*a judge/)
      project.remove('trial.html')
    },
  )

  isLimited = true
  await run(1, { ...RECORD, ROUND: '2' })

  await t.test(
    'typing decides nothing, and a decision can be undone, from the page or the terminal',
    async () => {
      const before = pending()
      await open(named)
      await page.keyboard.type('order a pizza or a roll\nls -la\n')
      await page.keyboard.press('Escape')
      await open(named)
      await page.getByRole('button', { name: 'Reject' }).dblclick()
      await shows(dialog, /^Reject 1 test\?[^]*named/)
      assert.deepEqual(pending(), before)
      await dialog.getByRole('button', { name: 'Reject 1 test' }).click()
      await shows(status, /Rejected 1 test/)
      assert.equal(pending().length, before.length - 2)
      await page.goBack()
      await shows(screen, /no longer here/)
      await page.getByRole('button', { name: 'Undo' }).click()
      expectExit(await project.cli(['review', '--reject', 'own']), 0)
      await dialog.getByRole('button', { name: 'Undo 1 test' }).click()
      await shows(dialog, /Another decision is the last one now[^]*It rejected "[^"]*own/)
      expectExit(await project.cli(['review', '--undo']), 0)
      await open(named)
      await page.getByRole('button', { name: 'Undo' }).click()
      await dialog.getByRole('button', { name: 'Undo 1 test' }).click()
      await shows(status, /Pending again: 1 test/)
      assert.deepEqual(pending(), before)

      const cassette = project.read(`${FOLDER}/named.yaml`)
      expectExit(await project.cli(['review', '--accept', 'named']), 0)
      project.edit('golden/motto.json', 'Motto 2', 'Motto 3')
      assert.match(
        expectExit(await project.cli(['review', '--undo']), 2).stderr,
        /motto.json has changed since "named" was accepted/,
      )
      project.edit('golden/motto.json', 'Motto 3', 'Motto 2')
      assert.match(expectExit(await project.cli(['review', '--undo']), 0).stdout, /pending again:\n {2}named/)
      assert.deepEqual([pending(), project.read(`${FOLDER}/named.yaml`)], [before, cassette])
      assert.match(
        expectExit(await project.cli(['review', '--undo']), 2).stderr,
        /no accept or reject to undo/,
      )
    },
  )

  await t.test(
    'a test’s own failure is shown with its cause, and a damaged file is never accepted',
    async () => {
      await open(`tab=changes&test=${FOLDER}/own-assertion.yaml`)
      await shows(screen, /accepting them does not mend that[^]*Re: Colour 2/)
      assert.match(
        (await project.cli(['review', 'own'])).stdout,
        /accepting them does not mend that[^]*Re: Colour 2/,
      )
      await open('tab=run')
      await shows(screen, /limited[^]*429 Rate limit reached/)
      const whole = project.read('golden/motto.json.new')
      project.write('golden/motto.json.new', '{ "version": 2 }')
      await open(named)
      await shows(screen, /motto.json.new.* is damaged.*reject its test/)
      assert.ok(await page.getByRole('button', { name: 'Accept' }).isDisabled())
      assert.match(
        expectExit(await project.cli(['review']), 2).stdout,
        /own assertion[^]*motto.json.new.* is damaged|motto.json.new.* is damaged[^]*own assertion/,
      )
      expectExit(await project.cli(['review', '--accept', 'named']), 2)
      assert.match(
        project.read('golden/motto.json') + project.read(`${FOLDER}/named.yaml`),
        /Motto 1[^]*Motto 1/,
      )
      project.write('golden/motto.json.new', whole)
    },
  )

  await t.test('a swapped image is shown as both pictures, and a word diff is styled', async () => {
    await open('tab=changes')
    await page
      .getByRole('region', { name: 'Tests' })
      .getByRole('link', { name: 'another attachment' })
      .click()
    await eventually(
      () => screen.locator('img').evaluateAll((all) => all.map(({ naturalWidth }) => naturalWidth)),
      [96, 1],
    )
    await run(1, { ROUND: '2', CI: 'true' })
    await open(`tab=run&test=${FOLDER}/order-4.yaml`)
    assert.doesNotMatch(await screen.innerText(), /\[-|\{\+/)
    assert.ok((await screen.locator('del').count()) > 0)
    await run(1, { ...RECORD, ROUND: '2' })
  })

  await t.test('keys alone search by whole words, open the hit, scroll it and come back', async () => {
    await open('tab=changes')
    await page.keyboard.type('/order 4')
    await shows(page.locator('a.place:not(.heading) .clip'), ['order 4'])
    await page.setViewportSize({ width: 1280, height: 200 })
    await page.keyboard.press('Enter')
    await shows(page.getByRole('heading', { level: 1 }), ['order 4'])
    await page.keyboard.press('ArrowDown')
    await eventually(() => screen.locator('.pane').evaluate(({ scrollTop }) => scrollTop > 0), true)
    await page.keyboard.press('k')
    await page.goBack()
    await shows(page.getByRole('heading', { level: 1 }), ['order 4'])
  })

  await t.test(
    'the page follows a decision in the terminal, and shows what Accept will replace',
    async () => {
      await open('tab=run')
      expectExit(await project.cli(['review', '--accept', 'named']), 0)
      await page.getByRole('region', { name: 'Tests' }).getByRole('link', { name: 'named' }).click()
      await shows(screen, /^(?![^]*pending)[^]*replaced since the last run[^]*Re: Motto 2/)
      assert.match((await project.cli(['report'])).stdout, /accepted or rejected since this run/)
      await run(1, RECORD)
      await open(named)
      await shows(screen, /the present files, which Accept replaces[^]*Motto 2[^]*Motto 1/)
    },
  )

  await t.test('a test’s files move together without local state', async () => {
    project.remove('.llmh')
    await open(named)
    await page.keyboard.press('a')
    await page.keyboard.press('Enter')
    await shows(status, /Accepted 1 test/)
    assert.deepEqual(
      pending().filter((path) => /named|motto/.test(path)),
      [],
    )
    assert.doesNotMatch(project.read('golden/motto.json'), /pendingFor|Motto 2/)
  })

  await t.test('drift follows a run that is overwritten', async (t) => {
    const db = project.path('runs.db')
    const ask = (version, answer) =>
      runCorpus({ version, db, quick: true, samples: 3, overwrite: true, caller: () => answer })
    const answer = 'The harbour opens at dawn, and the ferry leaves from the northern pier.'
    await ask('old', answer)
    await ask('new', answer)
    const drift = await serve(t, project, ['--db', db, '--compare', 'old', 'new'])
    await page.open(`${drift.url}#tab=drift`)
    await shows(page.getByRole('heading', { level: 1 }), /^No change/)
    await ask('new', 'No.')
    await page.reload()
    await shows(page.getByRole('heading', { level: 1 }), /^Regression/)
  })

  await t.test('one error of many tests is one card, and a crash is no pass', async () => {
    await run(1, { LLMH_MODE: 'record', KEY: 'llmh-placeholder-key' })
    await open('tab=run')
    await eventually(async () => (await screen.innerText()).match(/there is no key for it/g)?.length, 2)
    project.edit('a.test.js', "from 'node:fs'", "from './missing.js'")
    await run(1, {})
    await open('tab=run')
    await shows(screen, /^1 test used llmh: 1 failed[^]*Cannot find module .*missing.js/)
  })
}
