// Times `llmh diff` and `llmh view --out` over cassettes that have all changed. Usage: npm run build && npx tsx bench/diff.ts
import { execFileSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { cpus, tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Json } from '../src/base/json/json.ts'
import { writeCassette } from '../src/cassette/format/write-cassette.ts'
import type { Interaction } from '../src/wire/interaction.ts'

const SIZES = [250, 500, 1000, 2000]
const cli = join(import.meta.dirname, '../dist/cli.js')
const policy = 'Refund an order that is late by more than a week, and ask before you cancel one. '.repeat(25)
const tools = ['find_order', 'refund', 'cancel', 'track', 'escalate'].map((name) => ({
  type: 'function',
  function: {
    name,
    description: `Use ${name} for one order.`,
    parameters: { properties: { id: { type: 'number' } } },
  },
}))

/** A tool call and a streamed answer. The new side has another prompt and other ids, and rewords each answer. */
function callsOf(order: number, isNew: boolean): Interaction[] {
  const id = `call_${order}_${isNew}`
  const messages: Json[] = [
    { role: 'system', content: `${policy}Be ${isNew ? 'thorough' : 'brief'}.` },
    { role: 'user', content: `Where is order ${order}?` },
  ]
  const asked = {
    tool_calls: [{ id, type: 'function', function: { name: 'find_order', arguments: `{"id":${order}}` } }],
  }
  const answer = `${isNew ? 'Your parcel' : 'The parcel'} for order ${order} left the depot this morning and is with the courier. It should reach you soon, and you will get a message before it does. Tell me if there is anything else that I can do for you.`
  const usage = { prompt_tokens: 600, completion_tokens: 50 }
  const call = (sent: Json[], deltas: Json[], finish: string): Interaction => ({
    request: {
      method: 'POST',
      url: 'https://api.openai.com/v1/chat/completions',
      json: { model: 'gpt-4o-mini', stream: true, messages: sent, tools },
    },
    response: {
      status: 200,
      framing: 'sse',
      events: [...deltas.map((delta) => ({ delta })), { delta: {}, finish_reason: finish }].map(
        (choice, at) => ({
          data: JSON.stringify({
            id,
            object: 'chat.completion.chunk',
            model: 'gpt-4o-mini',
            choices: [{ index: 0, ...choice }],
            ...(at === deltas.length && { usage }),
          }),
        }),
      ),
    },
    metadata: { recordedAt: '2026-01-01T00:00:00Z', durationMs: 900, rules: 2 },
  })
  const history: Json[] = [
    { role: 'assistant', ...asked },
    { role: 'tool', tool_call_id: id, content: 'shipped' },
  ]
  return [
    call(messages, [asked], 'tool_calls'),
    call(
      [...messages, ...history],
      answer.split(/(?= )/).map((content) => ({ content })),
      'stop',
    ),
  ]
}

function measure(size: number): string {
  const cwd = mkdtempSync(join(tmpdir(), 'llmh-bench-'))
  const git = (...words: string[]): Buffer =>
    execFileSync('git', ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.com', ...words], { cwd })
  const record = (isNew: boolean): void => {
    for (let order = 0; order < size; order++) {
      const path = join(cwd, `cassettes/${order % 50}.test.js.d/order-${order}.yaml`)
      writeCassette(path, { test: `order ${order}`, calls: callsOf(order, isNew) })
    }
  }
  try {
    writeFileSync(join(cwd, 'package.json'), '{}')
    writeFileSync(
      join(cwd, 'usage.cjs'),
      `process.on('exit', () => require('fs').writeFileSync('usage.json', JSON.stringify(process.resourceUsage())))`,
    )
    record(false)
    git('init', '--quiet')
    git('add', '--all')
    git('commit', '--quiet', '--message=Record')
    record(true)
    const start = performance.now()
    const said = execFileSync(process.execPath, ['--require', './usage.cjs', cli, 'diff'], {
      cwd,
      encoding: 'utf8',
    })
    const seconds = (performance.now() - start) / 1000
    if (!said.includes(`System prompt: brief → thorough, in ${size} tests. ${size} only vary.`))
      throw new Error(`llmh diff said:\n${said}`)
    const used = JSON.parse(readFileSync(join(cwd, 'usage.json'), 'utf8')) as NodeJS.ResourceUsage
    const processor = (used.userCPUTime + used.systemCPUTime) / 1e6
    const drawn = performance.now()
    execFileSync(process.execPath, [cli, 'view', '--out', 'view.html'], { cwd })
    const page = (performance.now() - drawn) / 1000
    return `| ${size} | ${seconds.toFixed(1)} s | ${processor.toFixed(1)} s | ${Math.round(used.maxRSS / 1000)} MB | ${page.toFixed(1)} s |`
  } finally {
    rmSync(cwd, { recursive: true, force: true })
  }
}

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}\n`)
console.log(
  '| Changed cassettes | Time | Processor time, without git | Peak memory | view --out |\n| --- | --- | --- | --- | --- |',
)
const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : SIZES
for (const size of sizes) console.log(measure(size))
