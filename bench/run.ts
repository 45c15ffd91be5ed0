// npm run bench [-- WORDS]: the rows whose titles hold WORDS, or all of them.
import { availableParallelism, cpus, loadavg } from 'node:os'

if (Number.parseInt(process.versions.node) < 22) {
  console.error('The benchmark needs Node 22.20 or later, as nock 15 does.')
  process.exit(2)
}

const { ROWS } = await import('./rows.ts')
const words = process.argv.slice(2).join(' ')
const rows = ROWS.filter(({ title }) => title.includes(words))
if (rows.length === 0) {
  console.error(
    `No row has "${words}" in its title. The rows are:\n${ROWS.map(({ title }) => `  ${title}`).join('\n')}`,
  )
  process.exit(2)
}

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN
const rounded = (value: number): string => value.toLocaleString('en', { maximumSignificantDigits: 3 })

console.log(
  `Node ${process.versions.node}, ${availableParallelism()} cores of ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)}\n`,
)
console.log('| | floor | llmh | Polly | nock | aimock |\n| --- | --- | --- | --- | --- | --- |')
for (const { title, tools, rounds, unit = 'ms', prepare, measure } of rows) {
  for (const tool of tools) await prepare?.(tool)
  const samples = new Map<string, number[]>(tools.map((tool) => [tool, []]))
  for (let round = 0; round < rounds; round++) {
    // In turn, and each round from another start, so that a busy spell hits all alike.
    const start = round % tools.length
    for (const tool of [...tools.slice(start), ...tools.slice(0, start)])
      samples.get(tool)?.push(await measure(tool))
  }
  const floor = samples.get('floor')
  const cells = ['floor', 'llmh', 'polly', 'nock', 'aimock'].map((tool) => {
    const values = samples.get(tool)
    if (values === undefined) return ''
    if (floor === undefined || tool === 'floor') return `${rounded(median(values))} ${unit}`
    return `${(median(values) / median(floor)).toFixed(2)}×`
  })
  console.log(`| ${[title, ...cells].join(' | ')} |`)
}
