// Shows that time and memory grow linearly: each kind of work at a usual size and at ten times that.
// It fails where the larger takes over 25 times as long. Usage: npx tsx bench/growth.ts [pattern]
import { spawnSync } from 'node:child_process'
import { WORK } from './growth/work.ts'

const MOST_RATIO = 25
// Below this, a ratio is mostly noise.
const NOTICEABLE_MS = 150

interface Cost {
  ms: number
  megabytes: number
  /** The slowest of its inputs. */
  input: string
}

async function measure(name: string, scale: number): Promise<Cost> {
  const prepare = WORK[name]!
  for (const run of Object.values(prepare(0.05))) await run()
  const runs = Object.entries(prepare(scale))
  const before = process.memoryUsage.rss()
  let slowest = { ms: 0, input: '' }
  for (const [input, run] of runs) {
    const start = process.cpuUsage()
    await run()
    // Processor time, because other work on the machine would count on a clock.
    const { user, system } = process.cpuUsage(start)
    if ((user + system) / 1000 > slowest.ms) slowest = { ms: (user + system) / 1000, input }
  }
  return { ...slowest, megabytes: Math.max(0, process.resourceUsage().maxRSS / 1024 - before / 2 ** 20) }
}

/** In a process of its own, so that the peak of memory is its own too. */
function measureApart(name: string, scale: number): Cost {
  const words = [...process.execArgv, '--max-old-space-size=512', process.argv[1]!, name, String(scale)]
  const { stdout, stderr, status } = spawnSync(process.execPath, words, {
    encoding: 'utf8',
    timeout: 120_000,
  })
  if (status === 0) return JSON.parse(stdout) as Cost
  return {
    ms: Infinity,
    megabytes: Infinity,
    input: /^.*(?:Error|FATAL).*/m.exec(stderr)?.[0] ?? 'timed out',
  }
}

const [pattern = '', scale] = process.argv.slice(2)
if (scale !== undefined) console.log(JSON.stringify(await measure(pattern, Number(scale))))
else {
  console.log('| Work | Usual | Ten times | Slowest input |\n| --- | --- | --- | --- |')
  for (const name of Object.keys(WORK).filter((each) => new RegExp(pattern).test(each))) {
    const [usual, large] = [measureApart(name, 1), measureApart(name, 10)]
    const cells = [usual, large].map(
      ({ ms, megabytes }) => `${Math.round(ms)} ms, ${Math.round(megabytes)} MB`,
    )
    const isLinear = large.ms < Math.max(NOTICEABLE_MS, usual.ms * MOST_RATIO)
    if (!isLinear) process.exitCode = 1
    console.log(`| ${name} | ${cells.join(' | ')} | ${large.input}${isLinear ? '' : ' (NOT LINEAR)'} |`)
  }
}
