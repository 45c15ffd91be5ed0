// No recorder: an in-memory `fetch` in place of a replay, and plain calls in place of a recording.
import type { Open } from '../job.ts'
import { completion, events, numberIn } from '../traffic.ts'

const { kind, calls, stride, record } = JSON.parse(process.env.BENCH_JOB ?? '') as Parameters<Open>[0]
// Made before any clock starts.
const bodies = Array.from({ length: record ? 0 : calls }, (_, call) =>
  kind === 'stream' ? events(call * stride).join('') : completion(call * stride),
)
const headers = { 'content-type': kind === 'stream' ? 'text/event-stream' : 'application/json' }

async function fetch(_url: unknown, init?: RequestInit): Promise<Response> {
  return new Response(bodies[numberIn(init?.body as string) / (stride || 1)], { headers })
}

export const open: Open = async () => (record ? {} : { options: { fetch } })
