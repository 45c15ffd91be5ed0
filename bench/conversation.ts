// Records and replays long tool loops under a small heap, and fails where a cassette is too large or does not
// grow linearly. Usage, after a build: npx tsx bench/conversation.ts [most turns]
import { execFile } from 'node:child_process'
import { once } from 'node:events'
import * as fs from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { promisify } from 'node:util'
import { build } from 'esbuild'
import type { Loop, Usage } from './conversation/agent.ts'

const CASES = [
  { turns: 200, resultBytes: 5000, heapMegabytes: 256, mostBytes: 2.5e6 },
  { turns: 200, resultBytes: 5000, marked: true, heapMegabytes: 256, mostBytes: 2.5e6 },
  { turns: 1000, resultBytes: 1000, heapMegabytes: 512, mostBytes: Infinity },
]
/** For ten times the turns. */
const MOST_GROWTH = 11

let requests = 0
const upstream = createServer(async (request, response) => {
  await buffer(request)
  const call = {
    id: `call_${++requests}`,
    type: 'function',
    function: { name: 'read_page', arguments: `{"page":${requests}}` },
  }
  const message = { role: 'assistant', content: null, tool_calls: [call] }
  const choices = [{ index: 0, message, finish_reason: 'tool_calls' }]
  const usage = { prompt_tokens: requests * 100, completion_tokens: 9 }
  response.setHeader('content-type', 'application/json')
  response.end(
    JSON.stringify({
      id: `chatcmpl-${requests}`,
      object: 'chat.completion',
      model: 'scripted',
      choices,
      usage,
    }),
  )
})
await once(upstream.listen(0, '127.0.0.1').unref(), 'listening')

const repository = join(import.meta.dirname, '..')
const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'llmh-conversation-')))
process.on('exit', () => fs.rmSync(folder, { recursive: true, force: true }))
fs.writeFileSync(join(folder, 'package.json'), '{ "type": "module" }')
fs.mkdirSync(join(folder, 'node_modules'))
fs.symlinkSync(repository, join(folder, 'node_modules/llmh'), 'junction')
fs.symlinkSync(join(repository, 'node_modules/openai'), join(folder, 'node_modules/openai'), 'junction')
await build({ entryPoints: [join(repository, 'bench/conversation/agent.ts')], outdir: folder, format: 'esm' })

async function run(mode: 'record' | 'replay', loop: Loop, heapMegabytes: number): Promise<Usage> {
  requests = 0
  const OPENAI_BASE_URL = `http://127.0.0.1:${(upstream.address() as AddressInfo).port}/v1`
  const { stdout } = await promisify(execFile)(
    process.execPath,
    [`--max-old-space-size=${heapMegabytes}`, '--expose-gc', '--import', 'llmh/register', 'agent.js'],
    { cwd: folder, env: { OPENAI_BASE_URL, LLMH_MODE: mode, BENCH_LOOP: JSON.stringify(loop) } },
  )
  if (requests !== (mode === 'record' ? loop.turns : 0))
    throw new Error(`The provider got ${requests} calls in ${mode} mode.`)
  return JSON.parse(/^usage (.*)/m.exec(stdout)?.[1] ?? '') as Usage
}

const megabytes = (bytes: number): string => `${(bytes / 1e6).toPrecision(3)} MB`

/** Prints a row, and gives the cassette's size. */
async function measure(loop: Loop, heapMegabytes: number): Promise<number> {
  fs.rmSync(join(folder, 'cassettes'), { recursive: true, force: true })
  const runs = [await run('record', loop, heapMegabytes), await run('replay', loop, heapMegabytes)]
  const { size } = fs.statSync(join(folder, 'cassettes/agent.js.d/loop.yaml'))
  const title = `${loop.turns} turns of ${loop.resultBytes / 1000} kB${loop.marked ? ', with a moving cache mark' : ''}`
  const costs = runs.map(({ cpuSeconds, heap }) => `${cpuSeconds.toFixed(1)} s, ${megabytes(heap)}`)
  console.log(`| ${[title, `${heapMegabytes} MB`, megabytes(size), ...costs].join(' | ')} |`)
  return size
}

console.log('| Tool loop | Heap limit | Cassette | Recording | Replay |\n| --- | --- | --- | --- | --- |')
for (const { heapMegabytes, mostBytes, ...loop } of CASES) {
  if (loop.turns > Number(process.argv[2] ?? Infinity)) continue
  const tenth = await measure({ ...loop, turns: loop.turns / 10 }, heapMegabytes)
  const size = await measure(loop, heapMegabytes)
  if (size <= Math.min(mostBytes, tenth * MOST_GROWTH)) continue
  console.error('That cassette is too large.')
  process.exitCode = 1
}
