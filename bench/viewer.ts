// Measures the size of the viewer's page and how long large tests take to open in Chromium, and fails past the limits.
// Usage, after a build and with chromium on the PATH: npx tsx bench/viewer.ts
import { statSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { launch } from '../test/viewer/browser.ts'
import { createProject, expectExit, repository } from '../test/support/project.ts'
import { RECORD, startUpstream } from '../test/support/upstream.ts'
import { git, serve } from '../test/viewer/shop.ts'

const MOST_BYTES = 600_000
const MOST_MS = 2000
const ROUNDS = 5

const TESTS = `
import { test } from 'node:test'
import { evaluateDataset, Metrics } from 'llmh'

test('loop', async () => {
  const messages = [{ role: 'system', content: process.env.SYSTEM }, { role: 'user', content: 'Read the book.' }]
  for (let turn = 1; turn <= 200; turn++) {
    const response = await fetch(process.env.OPENAI_BASE_URL + '/chat/completions', {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ model: 'gpt-4o-mini', messages }),
    })
    const { message } = (await response.json()).choices[0]
    messages.push(message, { role: 'tool', tool_call_id: message.tool_calls[0].id, content: ('Words of page ' + turn + '. ').repeat(56) })
  }
})

test('grid', async () => {
  const cases = Array.from({ length: 5000 }, (_, id) => ({ id: 'case-' + id, input: 'Question ' + id }))
  const answer = ({ input }, { repeat }) => ('An answer to ' + input + ', take ' + repeat + '. ').repeat(6)
  const metrics = [Metrics.notEmpty(), Metrics.contains('7'), Metrics.regex(/take [12]/)]
  await evaluateDataset(cases, answer, { metrics, repeats: 3, progress: false })
})`

const cleanUps: (() => unknown)[] = []
process.on('exit', () => cleanUps.forEach((cleanUp) => cleanUp()))
const scope = { after: (cleanUp: () => unknown) => cleanUps.push(cleanUp) }
const upstream = await startUpstream(scope, ({ json }) => ({
  toolCalls: [{ name: 'read_page', arguments: { page: json.messages.length / 2 } }],
}))
const project = createProject({ 'large.test.js': TESTS }, upstream.env)
const record = async (SYSTEM: string): Promise<unknown> =>
  expectExit(await project.test({ ...RECORD, SYSTEM }), 0)
await record('Be brief.')
for (const args of [['init'], ['add', '.'], ['commit', '--message', 'Record']]) git(project, ...args)
await record('Be thorough.')
expectExit(await project.cli(['view', '--out', 'large.html']), 0)

const browser = await launch()
cleanUps.push(() => browser.close())
const sources = {
  file: pathToFileURL(project.path('large.html')).href,
  server: (await serve(scope, project)).url,
}
const SCREENS = {
  '200 turns, before and after': ['#tab=changes&test=cassettes/large.test.js.d/loop.yaml', '.call'],
  '5,000 cases, 3 metrics, 3 repeats': ['#tab=run&test=cassettes/large.test.js.d/grid.yaml', '.case'],
}

/** From the start of a new page's navigation until the first row is visible. */
async function openMs(url: string, row: string): Promise<number> {
  const page = await browser.newPage()
  await page.goto(url, { waitUntil: 'commit' })
  await page.locator(row).first().waitFor({ timeout: 120_000 })
  const ms = await page.evaluate(() => performance.now())
  await page.close()
  return ms
}

const sizeOf = (path: string): number => statSync(path).size
const bytes =
  sizeOf(join(repository, 'dist/viewer/page.js')) + sizeOf(join(repository, 'dist/viewer/page.css'))
console.log(`The page's script and style: ${Math.round(bytes / 1000)} kB.`)
console.log(`The file with both tests: ${(sizeOf(project.path('large.html')) / 1e6).toFixed(1)} MB.\n`)
if (bytes > MOST_BYTES) process.exitCode = 1
console.log(`| Screen | From | Median of ${ROUNDS} | Slowest |\n| --- | --- | --- | --- |`)
for (const [name, [hash, row = '']] of Object.entries(SCREENS)) {
  for (const [source, url] of Object.entries(sources)) {
    const times: number[] = []
    for (let round = 0; round < ROUNDS; round++) times.push(Math.round(await openMs(url + hash, row)))
    times.sort((a, b) => a - b)
    console.log(`| ${name} | ${source} | ${times[ROUNDS >> 1]} ms | ${times.at(-1)} ms |`)
    if (times[ROUNDS >> 1]! > MOST_MS) process.exitCode = 1
  }
}
for (const cleanUp of cleanUps.splice(0)) await cleanUp()
if (process.exitCode) console.error(`The limits are ${MOST_BYTES / 1000} kB and ${MOST_MS} ms.`)
