// One recorded project and one browser serve all of these, since both are slow to make.
import { test } from 'node:test'
import { launch, NO_BROWSER, watchedPage } from './browser.ts'
import { driftScreens } from './drift-screens.ts'
import { projectScreens } from './project-screens.ts'
import { reviewing } from './reviewing.ts'
import { serving } from './serving.ts'
import { recordShop } from './shop.ts'
import { trialScreens } from './trial-screens.ts'
import { truths } from './truths.ts'

test('llmh view', async (t) => {
  const shop = await recordShop(t)
  await t.test('the server', (t) => serving(t, shop))
  await t.test('the page', { skip: NO_BROWSER }, async (t) => {
    const browser = await launch()
    t.after(() => browser.close())
    const page = await watchedPage(t, browser)
    for (const tests of [projectScreens, reviewing, driftScreens, trialScreens, truths])
      await tests(t, page, shop)
  })
})
