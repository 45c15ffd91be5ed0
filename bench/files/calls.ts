// A test file that does one job. The build puts one of tools/ in the place of `tool`.
import { writeFileSync } from 'node:fs'
import { test } from 'node:test'
import OpenAI from 'openai'
import { open } from 'tool'
import { ASK } from '../ask.ts'
import type { Job, Result } from '../job.ts'

const job = JSON.parse(process.env.BENCH_JOB ?? '') as Job
const origin = process.env.BENCH_ORIGIN ?? ''
const WARM_CALLS = 1000

function heap(): number {
  globalThis.gc?.()
  return process.memoryUsage().heapUsed
}

// Node loads its `fetch` on first use. Some tools cause that when they are imported, so no clock includes it.
await new Response('').text()

const times = { first: 0, each: 0, heapPerCall: 0 }
const start = performance.now()

await test(job.tape, async () => {
  const { options, close } = await open(job, origin)
  const client = new OpenAI({ apiKey: 'dummy-key-0001', baseURL: `${origin}/v1`, maxRetries: 0, ...options })
  let warmHeap = 0
  for (let call = 0; call < job.calls; call++) {
    await ASK[job.kind](client, call * job.stride)
    if (call === 0) times.first = performance.now() - start
    if (job.weigh && call === WARM_CALLS) warmHeap = heap()
  }
  times.each = (performance.now() - start - times.first) / (job.calls - 1)
  if (job.weigh) times.heapPerCall = (heap() - warmHeap) / (job.calls - WARM_CALLS)
  await close?.()
})

const result: Result = {
  ...times,
  whole: performance.now() - start,
  peakMemory: process.resourceUsage().maxRSS * 1024,
}
// A failed check leaves no result.
if (process.env.BENCH_RESULT && times.each !== 0)
  writeFileSync(process.env.BENCH_RESULT, JSON.stringify(result))
