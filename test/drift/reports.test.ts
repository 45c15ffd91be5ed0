import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { measureDrift } from '../../src/drift/measure-drift.ts'
import { toSvg } from '../../src/drift/report/chart.ts'
import { toMarkdown } from '../../src/drift/report/markdown.ts'
import { toPng } from '../../src/drift/report/png.ts'
import { reportWriter } from '../../src/drift/report/report-file.ts'
import { formatScorecard } from '../../src/drift/report/terminal.ts'
import { createProject } from '../support/project.ts'
import { LEXICAL, scripted, usual } from './samples.ts'

const MARKUP = '</div></svg><img src=x><script>document.title="ran"</script> & ``` | @someone'
const few = scripted(usual, { taskType: '<b>a|b\u001B[2J', prompts: 2 })
const steady = scripted(usual, { taskType: 'steady' })
const changed = scripted((prompt) => ({
  response: prompt === 7 ? MARKUP : 'The harbour opens at dawn.',
  passed: false,
}))
const report = {
  before: 'old <i>',
  after: 'new',
  ...(await measureDrift(
    [...scripted((p, s) => ({ response: usual(p, s), passed: true })), ...few, ...steady],
    [...changed, ...few, ...steady],
    LEXICAL,
  )),
}

test('the scorecard gives each verdict with its reason, and no control character', () => {
  const text = formatScorecard(report)
  assert.match(text, /^chat +12 .* less_accurate +changed: REGRESSION$/m)
  assert.match(
    text,
    /less_accurate: correct answers 100% → 0%, -100 points \(95% interval -100 to -\d+, p = 0\.001\)/,
  )
  assert.match(text, /steady\n {2}could have missed up to \d+% in length/)
  assert.match(text, /too-few-samples: unconfirmed[^]*6 answers a side.*--samples 5/)
  assert.match(text, /Regression in 1 of 3 task types\.$/)
  assert.ok(!text.includes('\u001B'))
})

test('in Markdown, names and answers stay inside code', () => {
  const text = toMarkdown(report)
  assert.ok(text.includes('| `<b>a\\|b\\u001b[2J` | 2 |'))
  assert.ok(text.includes(`\n\`\`\`\`text\n${MARKUP}\n\`\`\`\`\n`))
})

test('the PNG draws its text', async () => {
  const [one, other] = [await toPng(toSvg(report)), await toPng(toSvg({ ...report, after: 'neu' }))]
  assert.notDeepEqual(one, other)
  assert.deepEqual(one, await toPng(toSvg(report)))
})

test('a chart of many task types keeps those that regressed', () => {
  const tasks = [...Array(40).fill(report.tasks[2]), report.tasks[1]]
  assert.match(toSvg({ ...report, tasks }), /The worst 30 are shown[^]*REGRESSION/)
})

const executablePath = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((folder) => ['chromium', 'chromium-browser'].map((name) => join(folder, name)))
  .find(existsSync)

test(
  'the page shows the chart and the answers side by side, worst first, and loads nothing',
  { skip: !executablePath && 'there is no chromium on PATH' },
  async (t) => {
    const project = createProject()
    for (const name of ['report.html', 'chart.svg']) await reportWriter(project.path(name))(report)
    const { chromium } = await import('playwright-core')
    const browser = await chromium.launch({
      executablePath,
      args: [
        '--disable-gpu',
        '--disable-quic',
        '--disable-background-networking',
        '--disable-component-update',
        '--disable-sync',
      ],
    })
    t.after(() => browser.close())
    const page = await browser.newPage({ offline: true })
    const requests = []
    page.on('request', (request) => requests.push(request.url()))
    await page.goto(pathToFileURL(project.path('report.html')).href)

    assert.equal(await page.title(), 'Drift: old <i> → new')
    assert.deepEqual([requests.length, await page.locator('img, script, i').count()], [1, 0])
    assert.match(await page.locator('svg').textContent(), /correct answers 100% → 0%/)
    const worst = page.locator('details').first()
    assert.match(await worst.locator('summary').innerText(), /^chat-7 /)
    assert.equal(await worst.locator('section').last().locator('.text').first().innerText(), MARKUP)
    const [left, right] = await Promise.all(
      [0, 1].map((at) => worst.locator('section').nth(at).boundingBox()),
    )
    assert.ok(left.y === right.y && left.x + left.width <= right.x)

    const last = page.locator('details').last()
    assert.equal(await last.locator('.text').first().isVisible(), false)
    await last.locator('summary').click()
    assert.equal(await last.locator('.text').first().isVisible(), true)
    await page.setViewportSize({ width: 375, height: 700 })
    assert.ok(await page.evaluate('document.documentElement.scrollWidth <= 375'))

    await page.goto(pathToFileURL(project.path('chart.svg')).href)
    assert.deepEqual([await page.locator('parsererror').count(), await page.locator('svg').count()], [0, 1])
  },
)
