import assert from 'node:assert/strict'
import { shows } from './browser.ts'
import { serve } from './shop.ts'

const FOLDER = 'cassettes/shop.test.js.d'

export async function reviewing(t, page, shop) {
  const project = shop()
  const { url, child } = await serve(t, project)
  const pending = () => project.list().filter((path) => path.endsWith('.new'))
  const choose = (title) =>
    page.getByRole('region', { name: 'Tests' }).getByRole('link', { name: title }).click()

  await t.test('without its token the page is refused, and with it a reload keeps the screen', async () => {
    await page.open(`${url.replace(/\?.*/, '')}#test=${FOLDER}/tracks-an-order.yaml`)
    await shows(page.locator('body'), /^Open the whole address that llmh view printed/)
    await page.open(url)
    await choose('tracks an order')
    await page.reload()
    await shows(page.getByRole('article', { name: 'Call 2' }), /York/)
  })

  await t.test('a file that changed since it was shown is not accepted, and is shown anew', async () => {
    await page.open(url)
    await choose('tracks an order')
    await shows(page.getByRole('article', { name: 'Call 2' }), /York/)
    const before = pending()
    project.edit(`${FOLDER}/tracks-an-order.yaml.new`, /York/g, 'Hull')
    await page.keyboard.press('a')
    await page.keyboard.press('Enter')
    await shows(page.getByRole('dialog'), /changed since they were shown/)
    assert.deepEqual(pending(), before)
    await page.keyboard.press('Escape')
    await shows(page.getByRole('article', { name: 'Call 2' }), /Hull/)
  })

  await t.test('Accept takes a test’s cassette and golden together, and moves on to the next', async () => {
    // Only a test that has been in sight for a moment is accepted with no question.
    await page.waitForTimeout(700)
    await page.getByRole('button', { name: 'Accept' }).click()
    await shows(page.getByRole('status'), /Accepted 1 test\./)
    assert.match(project.read(`${FOLDER}/tracks-an-order.yaml`), /Hull/)
    assert.match(project.read(project.list('golden').find((path) => path.includes('tracks'))), /York/)
    assert.deepEqual(
      pending().filter((path) => path.includes('tracks')),
      [],
    )
    await shows(page.locator('.titles'), /^(?!tracks)[^]*pending/)
  })

  await t.test('r rejects a test, but not while it is typed into the search', async () => {
    const cassette = `${FOLDER}/explains-a-brake-repair.yaml`
    const approved = project.read(cassette)
    await choose('explains a brake repair')
    await page.keyboard.type('/repair\n')
    await shows(page.locator('a.place:not(.heading) .clip'), ['explains a brake repair'])
    assert.ok(project.exists(`${cassette}.new`))
    await page.keyboard.press('r')
    await page.getByRole('button', { name: 'Reject 1 test' }).click()
    await shows(page.getByRole('status'), /Rejected 1 test\./)
    assert.deepEqual([project.exists(`${cassette}.new`), project.read(cassette)], [false, approved])
  })

  await t.test('a whole cause is accepted by keys, once it is confirmed', async () => {
    shop(project)
    await page.open(url)
    const left = () => project.list('cassettes').filter((path) => path.endsWith('.new'))
    await page.getByRole('heading', { level: 1 }).waitFor()
    await page.keyboard.press('j')
    await shows(page.locator('.titles'), /^System prompt: brief → thorough/)
    await page.keyboard.press('r')
    await shows(page.getByRole('dialog'), /^Reject 3 tests\?/)
    await page.getByRole('button', { name: 'Cancel' }).click()
    await page.keyboard.press('a')
    await shows(page.getByRole('dialog'), /^Accept 3 tests\?/)
    assert.equal(left().length, 4)
    await page.keyboard.press('Enter')
    await shows(page.getByRole('status'), /Accepted 3 tests\./)
    assert.deepEqual(left(), [`${FOLDER}/knows-the-catalogue.yaml.new`])
    assert.match(project.read(`${FOLDER}/refunds-a-damaged-wheel.yaml`), /photo of the damage/)
  })

  await t.test('a damaged file, no git and no run are named, and the rest is shown', async () => {
    project.write(`${FOLDER}/knows-the-catalogue.yaml.new`, 'calls: [')
    for (const folder of ['.git', '.llmh']) project.remove(folder)
    await page.getByRole('button', { name: 'Read the files again' }).click()
    await page.getByRole('link', { name: 'Changes' }).click()
    const summary = page.getByRole('region', { name: 'Summary' })
    await shows(summary, /knows-the-catalogue\.yaml\.new:\d+: .*Mend it/)
    await shows(summary, /^1 baseline changed[^]*git[^]*Could not be read[^]*unreadable/)
    await page.getByRole('link', { name: 'Last run' }).click()
    await shows(summary.getByRole('note'), /[Rr]un (?:the|your) tests/)
  })

  await t.test('the page says so when the server has stopped', async () => {
    child.kill()
    await child.done
    await page.getByRole('button', { name: 'Read the files again' }).click()
    await shows(page.getByRole('note').first(), /llmh view has stopped/)
    assert.ok(await page.getByRole('button', { name: 'Read the files again' }).isVisible())
  })
}
