// Times the built package's metrics. Usage: npm run build && npx tsx bench/evaluation.ts
import { cpus } from 'node:os'

const { evaluate, Metrics } = (await import(
  new URL('../dist/index.js', import.meta.url).href
)) as typeof import('../src/index.ts')

const ROUNDS = 5

async function time(label: string, work: () => Promise<unknown>): Promise<void> {
  const times: number[] = []
  for (let round = 0; round < ROUNDS; round++) {
    const start = process.cpuUsage()
    await work()
    // Processor time, because other work on the machine would count on a clock.
    const { user, system } = process.cpuUsage(start)
    times.push(Math.round((user + system) / 1000))
  }
  console.log(
    `${label}: first ${times[0]} ms, median of ${ROUNDS} ${times.toSorted((a, b) => a - b)[ROUNDS >> 1]} ms`,
  )
}

/** Seeded text with no long run in common with another seed's: the worst case for edit distance. */
function prose(length: number, seed: number): string {
  let state = seed
  return Array.from({ length }, () => {
    state = (state * 48_271) % 2_147_483_647
    return ' etaoinshrdlu cmfwyp'[state % 20]
  }).join('')
}

const answer = (order: number): string =>
  JSON.stringify({
    id: `ORD-${order}`,
    email: 'ada@example.com',
    note: `Refund sent. ${prose(200, order + 1)}`,
  })
const answers = Array.from({ length: 10_000 }, (_, order) => answer(order))
const metrics = [
  Metrics.contains('Refund'),
  Metrics.regex(/ORD-\d+/),
  Metrics.wordCount({ max: 200 }),
  Metrics.similarity(answer(0), 0.2),
  Metrics.jsonSchema({
    type: 'object',
    required: ['id'],
    properties: { email: { type: 'string', format: 'email' } },
  }),
]
const [left, right] = [prose(20_480, 1), prose(20_480, 2)]

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}`)
await time('10,000 evaluations, five metrics', async () => {
  for (const each of answers)
    if (!(await evaluate(each, metrics)).pass) throw new Error(`${each} should pass`)
})
await time('similarity, two 20 KB texts', () => evaluate(left, [Metrics.similarity(right)]))
