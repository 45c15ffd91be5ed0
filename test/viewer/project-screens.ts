import assert from 'node:assert/strict'
import { pathToFileURL } from 'node:url'
import { expectExit } from '../support/project.ts'
import { assertFits, eventually, shows } from './browser.ts'
import { git, MARKUP, runTests } from './shop.ts'

export async function projectScreens(t, page, shop) {
  const project = shop()
  async function written(...command) {
    const { output } = await project.cli([...command, '--out', `${command[0]}.html`])
    assert.ok(project.exists(`${command[0]}.html`), output)
    return pathToFileURL(project.path(`${command[0]}.html`)).href
  }
  await page.open(await written('view'))
  const titles = page.locator('a.place:not(.heading) .clip')
  const choose = (title) =>
    page.getByRole('region', { name: 'Tests' }).getByRole('link', { name: title }).click()
  const call = (number) => page.getByRole('article', { name: `Call ${number}`, exact: true })

  await t.test('opens on the changes: each cause once, and the worst tests first', async () => {
    await shows(page.getByRole('heading', { level: 1 }), /^Answers are \d+% longer, beyond chance/)
    await shows(page.locator('.rate'), /characters in a typical answer[^]*95% interval/)
    await shows(page.locator('.lead'), /System prompt: brief → thorough, in 8 tests/)
    const cause = page.locator('.card.group').first()
    await shows(cause.locator('del, ins'), ['brief', 'thorough'])
    await shows(cause, /1 now refuses[^]*5 same[^]*3 pending/)
    assert.deepEqual((await titles.allInnerTexts()).slice(0, 2), [
      'explains a brake repair',
      'refunds a damaged wheel',
    ])
  })

  await t.test(
    'the search and the chosen test are in the address, and keys move through the list',
    async () => {
      await page.keyboard.type('/ANSWERS about\n')
      await eventually(() => titles.count(), 3)
      await page.keyboard.type('jk')
      await page.reload()
      await shows(page.getByRole('heading', { level: 1 }), ['answers about delivery times'])
      assert.equal(await page.getByRole('searchbox').inputValue(), 'ANSWERS about')
      await page.getByRole('searchbox').fill('')
    },
  )

  await t.test('a test is a conversation, with tool calls, word diffs, usage and checks', async () => {
    await choose('tracks an order')
    await shows(
      call(1),
      /Where is order 1042\?[^]*find_order[^]*"id": 1042[^]*\d+ in, \d+ out · \$0\.0\d+ · \d/,
    )
    await shows(call(2), /Tool result[^]*"depot": "Leeds"/)
    await shows(call(2).locator('del'), ['Leeds'])
    const [left, right] = await Promise.all(
      ['before', 'after'].map((name) => call(2).getByRole('group', { name }).boundingBox()),
    )
    assert.ok(left.y === right.y && left.x + left.width <= right.x)
    await shows(page.getByRole('article', { name: 'Golden' }), /Leeds[^]*York/)
    await shows(page.locator('.titles'), /2 files pending[^]*run npx llmh view/)
    await choose('explains a brake repair')
    await shows(
      page.getByRole('article', { name: 'Evaluation' }),
      /can't help[^]*Contains[^]*lever[^]*failed/,
    )
  })

  await t.test('the raw exchange is one click away', async () => {
    await choose('tracks an order')
    await page.getByRole('link', { name: 'Raw exchange, before, of call 2' }).click()
    await shows(page.getByRole('region', { name: 'request' }), /Be brief\.[^]*"tool_call_id"/)
    await shows(page.getByRole('region', { name: 'response' }), /"finish_reason": "stop"/)
    await page.keyboard.press('Escape')
    await eventually(() => page.getByRole('dialog').count(), 0)
    await shows(page.getByRole('heading', { level: 1 }), ['tracks an order'])
  })

  await t.test('a stored image is shown, a linked one is not fetched, and markup stays text', async () => {
    await choose('reads a photo')
    await eventually(
      () => page.locator('img').evaluate((img) => `${img.src.slice(0, 5)} ${img.naturalWidth}`),
      'blob: 96',
    )
    await shows(call(1), /image, not shown/)
    await choose('quotes <b>markup</b>')
    await shows(call(1).locator('.assistant .text'), [MARKUP])
    assert.equal(await page.locator('img, h1 b').count(), 0)
  })

  await t.test('compared results stand side by side', async () => {
    await page.getByRole('link', { name: 'Last run' }).click()
    await choose('knows the catalogue')
    await shows(page.getByRole('note').first(), /100% → 70% passed over 4 cases, -30 points \(95% interval/)
    await shows(
      page.locator('.screen [role=listitem]').first(),
      /^lock[^]*price list[^]*lock: £32[^]*agent[^]*ask in the shop[^]*is missing/,
    )
  })

  await t.test(
    'a data set is a grid with its repeats folded, its filters and the judge’s reasons',
    async () => {
      await page.getByRole('link', { name: 'catalogue', exact: true }).click()
      const ids = page.locator('.case > a > .strong')
      await shows(page.locator('.case .badge'), ['5/5', '5/5', '4/5', '4/5', '0/5', '0/5', '5/5', '5/5'])
      await page.getByRole('link', { name: /^regressed/i }).click()
      await shows(ids, ['pump', 'lock'])
      await page.getByRole('link', { name: /^flaky/i }).click()
      await shows(ids, ['pump'])
      await ids.click()
      await shows(
        page.locator('.case.open'),
        /What does the pump cost\?[^]*100% → 80%[^]*sends the customer away/,
      )
      await page.getByRole('link', { name: /^all/i }).click()
      await page.getByRole('searchbox', { name: 'Search cases' }).fill('£6')
      await shows(ids, ['bell'])
    },
  )

  await t.test('d keeps the calls that differ, and a long list holds only the rows in sight', async () => {
    await page.getByRole('link', { name: 'Calls and checks' }).click()
    await call(1).waitFor()
    assert.equal(await call(20).count(), 0)
    await eventually(async () => (await page.locator('.screen .pane').press('End'), call(20).count()), 1)
    await page.keyboard.press('d')
    await eventually(() => page.locator('.screen [role=listitem]').first().getAttribute('aria-setsize'), '6')
  })

  await t.test('it follows the system’s dark mode, and fits 400 px', async () => {
    const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor')
    await page.setViewportSize({ width: 400, height: 800 })
    await page.emulateMedia({ colorScheme: 'dark' })
    assert.equal(await background(), 'rgb(17, 21, 28)')
    await page.getByRole('button', { name: 'Light or dark' }).click()
    await eventually(background, 'rgb(255, 255, 255)')
    await page.getByRole('link', { name: 'catalogue', exact: true }).click()
    await page.locator('.case > a').first().click()
    await assertFits(page)
    await page.getByRole('link', { name: 'Changes' }).click()
    await page.locator('.card.group').first().waitFor()
    await assertFits(page)
    await page.getByRole('link', { name: 'All tests' }).click()
    await choose('refunds a damaged wheel')
    await call(1).waitFor()
    await assertFits(page)
  })

  await t.test('diff writes the same page', async () => {
    await page.open(`${await written('diff')}#test=cassettes/shop.test.js.d/tracks-an-order.yaml`)
    await shows(call(2).locator('del'), ['Leeds'])
  })

  await t.test(
    'with nothing changed it opens on the last run, whose misses have one cause and one command',
    async () => {
      git(project, 'clean', '--force', 'cassettes', 'golden')
      git(project, 'checkout', 'cassettes')
      expectExit(await runTests(project), 1)
      for (const command of ['view', 'report']) {
        await page.open(await written(command))
        await shows(page.locator('.top [aria-current=page]'), ['Last run'])
        await shows(page.locator('.card.group').first(), /brief → thorough[^]*8 failed[^]*LLMH_MODE=/)
      }
    },
  )
}
