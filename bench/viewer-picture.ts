// Draws docs/viewer.png from the project of the viewer's tests, whose model is scripted.
// Usage, after a build and with chromium on the PATH: npx tsx bench/viewer-picture.ts
import { join } from 'node:path'
import { launch } from '../test/viewer/browser.ts'
import { createProject, repository } from '../test/support/project.ts'
import { recordShop, serve } from '../test/viewer/shop.ts'

const cleanUps: (() => unknown)[] = []
const scope = { after: (cleanUp: () => unknown) => cleanUps.push(cleanUp) }

const copyInto = await recordShop(scope)
const project = copyInto(createProject({}, {}, createProject().path('bike-shop')))
const browser = await launch()
const page = await browser.newPage({ viewport: { width: 1280, height: 770 }, deviceScaleFactor: 1.25 })
await page.goto((await serve(scope, project)).url)
await page.getByText('at our depot').waitFor()
await page.screenshot({ path: join(repository, 'docs/viewer.png') })
await browser.close()
for (const cleanUp of cleanUps) await cleanUp()
