import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Job } from './job.ts'
import { cassetteOf, fileOf, folder, record, runJob, runNode, TOOLS, type Tool } from './workspace.ts'

export interface Row {
  title: string
  tools: readonly Tool[]
  rounds: number
  /** Default: milliseconds. */
  unit?: string
  /** Runs once for each tool. */
  prepare?: (tool: Tool) => Promise<unknown>
  measure: (tool: Tool) => Promise<number>
}

const SUITE_FILES = 200
const LARGE_BYTES = 50e6

const job = (tape: string, calls: number, more?: Partial<Job>): Job => ({
  tape,
  kind: 'chat',
  calls,
  stride: 1,
  ...more,
})
const one = job('one', 1)
const same = job('same', 1000, { stride: 0 })
const thousand = job('thousand', 1000)
const served = job('served', 1000, { throughServer: true })
const many = job('many', 10_000)
const streams = job('streams', 100, { kind: 'stream' })
const images = job('images', 10, { kind: 'image' })
const vectors = job('vectors', 1000, { kind: 'embedding' })

const recorded = new Set<string>()
const needs = (tape: Job) => async (tool: Tool) => {
  if (tool !== 'floor' && !recorded.has(tool + tape.tape)) await record(tool, tape)
  recorded.add(tool + tape.tape)
}

const suiteOf = (tool: Tool): string[] =>
  Array.from({ length: SUITE_FILES }, (_, index) => fileOf(tool, `suite-${index}`))

async function prepareSuite(tool: Tool): Promise<void> {
  await needs(one)(tool)
  for (const file of suiteOf(tool)) {
    if (tool === 'llmh') cpSync(join(folder, cassetteOf('one')), join(folder, cassetteOf('one', file)))
  }
}

/** Copies of the 10,000 calls, each with other questions, up to the size. */
async function prepareLarge(tool: Tool): Promise<void> {
  await needs(many)(tool)
  let text = readFileSync(join(folder, cassetteOf('many')), 'utf8')
  const calls = text.slice(text.indexOf('  - request:'))
  for (let copy = 1; text.length < LARGE_BYTES; copy++)
    text += calls.replaceAll('Question ', `Question ${copy}-`)
  mkdirSync(dirname(join(folder, cassetteOf('large'))), { recursive: true })
  writeFileSync(
    join(folder, cassetteOf('large')),
    text.slice(0, text.lastIndexOf('  - request:', LARGE_BYTES)),
  )
}

const all = { tools: TOOLS, rounds: 5 }
const withFloor = { tools: ['floor', 'llmh'], rounds: 5 } as const
const alone = { tools: ['llmh'], rounds: 3 } as const

export const ROWS: Row[] = [
  {
    title: 'a call, 1 request stored',
    ...all,
    // llmh hands out each recording once, so it stores the request as often as it is made.
    prepare: (tool) => needs(tool === 'llmh' ? same : { ...same, calls: 1 })(tool),
    measure: async (tool) => (await runJob(tool, same)).each,
  },
  {
    title: 'a call, 1,000 stored',
    ...all,
    prepare: needs(thousand),
    measure: async (tool) => (await runJob(tool, thousand)).each,
  },
  {
    title: 'a call, 10,000 stored',
    ...withFloor,
    prepare: needs(many),
    measure: async (tool) => (await runJob(tool, { ...many, calls: 1000, stride: 10 })).each,
  },
  {
    title: "what a call through a server costs more, with the test's request to it",
    ...alone,
    rounds: 7,
    prepare: (tool) => needs(served)(tool).then(() => needs(thousand)(tool)),
    measure: async (tool) => (await runJob(tool, served)).each - (await runJob(tool, thousand)).each,
  },
  {
    title: 'a 200-event stream',
    ...all,
    prepare: needs(streams),
    measure: async (tool) => (await runJob(tool, streams)).each,
  },
  {
    title: 'loading 1,000 calls, and the first',
    ...all,
    rounds: 9,
    prepare: needs(thousand),
    measure: async (tool) => (await runJob(tool, { ...thousand, calls: 1 })).first,
  },
  {
    title: 'recording 1,000 calls',
    ...all,
    rounds: 11,
    measure: async (tool) => (await record(tool, job('fresh', 1000))).whole,
  },
  {
    title: 'recording 10,000 calls',
    ...withFloor,
    rounds: 3,
    measure: async (tool) => (await record(tool, job('fresh', 10_000))).whole,
  },
  {
    title: 'a test file with one call',
    ...all,
    rounds: 61,
    prepare: needs(one),
    measure: (tool) => runNode(tool, [fileOf(tool, 'one')], one),
  },
  {
    title: 'a test file with no call',
    ...all,
    rounds: 61,
    measure: (tool) => runNode(tool, [`${tool}-no-call.js`], one),
  },
  {
    title: 'a suite of 200 files, one call each',
    ...withFloor,
    rounds: 3,
    prepare: prepareSuite,
    measure: (tool) => runNode(tool, ['--test', ...suiteOf(tool)], one),
  },
  {
    title: 'loading 10,000 calls, and explaining a miss',
    ...alone,
    prepare: needs(many),
    measure: async (tool) => (await runJob(tool, { ...many, kind: 'miss', calls: 1 })).first,
  },
  {
    title: 'heap growth a call, over 10,000 replayed',
    ...alone,
    unit: 'bytes',
    prepare: needs(many),
    measure: async (tool) => (await runJob(tool, { ...many, weigh: true })).heapPerCall,
  },
  {
    title: 'loading a 50 MB cassette',
    ...alone,
    prepare: prepareLarge,
    measure: async (tool) => (await runJob(tool, job('large', 1))).first,
  },
  {
    title: 'peak memory of the process with a 50 MB cassette',
    ...alone,
    unit: 'MB',
    prepare: prepareLarge,
    measure: async (tool) => (await runJob(tool, job('large', 1))).peakMemory / 1e6,
  },
  {
    title: 'replaying ten turns with a 5 MB image',
    ...alone,
    prepare: needs(images),
    measure: async (tool) => (await runJob(tool, images)).whole,
  },
  {
    title: 'replaying 1,000 embeddings',
    ...alone,
    prepare: needs(vectors),
    measure: async (tool) => (await runJob(tool, vectors)).whole,
  },
]
