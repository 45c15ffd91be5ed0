import { pathToFileURL } from 'node:url'
import { expectExit } from '../support/project.ts'
import { RECORD } from '../support/upstream.ts'
import { assertFits, shows } from './browser.ts'
import { git, serve } from './shop.ts'

/** Goes back to the first prompt and its recordings, and tries a model that answers as the new prompt does. */
export async function tryShop(project, args) {
  git(project, 'checkout', '.')
  git(project, 'clean', '--force', 'cassettes', 'golden')
  expectExit(
    await project.cli(['try-model', 'gpt-4.1-mini', ...args], { ...RECORD, LLMH_MODE: undefined }),
    1,
  )
}

export const TESTS = ['--', process.execPath, '--liftoff-only', '--import', 'llmh/register', 'shop.test.js']

export async function trialScreens(t, page, shop) {
  const project = shop()
  const file = (name) => pathToFileURL(project.path(name)).href

  await t.test('a trial shows each test’s pass rate, and live replies beside the recorded ones', async () => {
    await tryShop(project, ['--out', 'trial.html', ...TESTS])
    await page.open(file('trial.html'))
    await shows(page.getByRole('heading', { level: 1 }), /^On gpt-4\.1-mini, of 9 tests: 4 broken/)
    const rate = page.locator('.rate', { hasText: 'refunds a damaged wheel' })
    await shows(rate, /broken 0\/5 passed \(0% to 43\.4%\), control 5\/5/)
    await rate.getByRole('link').click()
    await shows(
      page.getByRole('article'),
      /no longer calls refund[^]*refund\({ "id": 2210 }\)[^]*photo of the damage/,
    )
    await shows(page.locator('summary'), /The control: 5 live runs/)
    await page.setViewportSize({ width: 400, height: 800 })
    await assertFits(page)
  })

  await t.test('llmh view has the last trial, and says so if its file is damaged', async (t) => {
    await page.open(`${(await serve(t, project)).url}#tab=trial`)
    await shows(page.getByRole('heading', { level: 1 }), /4 broken/)
    project.write('.llmh/last-trial.json', '{')
    await page.getByRole('button', { name: 'Read the files again' }).click()
    await shows(page.getByRole('note').first(), /last-trial\.json.*is not JSON.*run llmh try-model again/)
    await shows(page.locator('.top nav a'), ['Changes', 'Last run'])
  })

  await t.test('a model without a price does not get the old one’s cost', async () => {
    await project.cli(['try-model', 'unlisted', '--samples=1', '--out', 'unpriced.html'], {
      ...RECORD,
      LLMH_MODE: undefined,
    })
    await page.open(file('unpriced.html'))
    await shows(page.locator('.figures'), /Cost\s*unknown\s*was \$/)
  })

  await t.test('a trial of recorded requests shows each test’s changes', async () => {
    await tryShop(project, ['--only', 'refunds', '--distance', 'lexical', '--out', 'requests.html'])
    await page.open(file('requests.html'))
    const rate = page.locator('.rate', { hasText: 'refunds a damaged wheel' })
    await shows(rate, /changed/)
    await rate.getByRole('link').click()
    await shows(page.locator('.edit').first(), /The model no longer calls refund/)
  })
}
