// A throwaway project with llmh and its rivals installed, in which each measurement is a process of its own.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import * as fs from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { build } from 'esbuild'
import type { Job, Result } from './job.ts'
import { startUpstream } from './upstream.ts'

export const TOOLS = ['floor', 'llmh', 'polly', 'nock', 'aimock'] as const
export type Tool = (typeof TOOLS)[number]

const here = import.meta.dirname
const upstream = await startUpstream()

export const folder: string = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'llmh-bench-')))
process.on('exit', () => fs.rmSync(folder, { recursive: true, force: true }))

fs.writeFileSync(join(folder, 'package.json'), '{ "type": "module" }')
fs.mkdirSync(join(folder, 'node_modules'))
fs.symlinkSync(join(here, '..'), join(folder, 'node_modules/llmh'), 'junction')
for (const name of ['openai', 'nock', '@pollyjs', '@copilotkit'])
  fs.symlinkSync(join(here, 'node_modules', name), join(folder, 'node_modules', name), 'junction')

// Plain JavaScript, so that no loader is timed.
for (const tool of TOOLS) {
  await build({
    entryPoints: [join(here, 'files/*.ts')],
    outdir: folder,
    entryNames: `${tool}-[name]`,
    alias: { tool: join(here, `tools/${tool}.ts`) },
    bundle: true,
    packages: 'external',
    ignoreAnnotations: true,
    format: 'esm',
    platform: 'node',
  })
}

/** Runs Node with `args`, and gives the milliseconds from its start to its end. */
export async function runNode(tool: Tool, args: string[], job: Job, resultPath?: string): Promise<number> {
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    OPENAI_BASE_URL: `${upstream.origin}/v1`,
    LLMH_MODE: job.record ? 'record' : 'replay',
    BENCH_ORIGIN: upstream.origin,
    BENCH_JOB: JSON.stringify(job),
    BENCH_RESULT: resultPath,
  }
  const flags = [
    ...(tool === 'llmh' ? ['--import', 'llmh/register'] : []),
    ...(job.weigh ? ['--expose-gc'] : []),
  ]
  upstream.requests = 0
  const start = performance.now()
  const child = spawn(process.execPath, [...flags, ...args], { cwd: folder, env })
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ])
  const took = performance.now() - start
  if (code !== (job.kind === 'miss' ? 1 : 0))
    throw new Error(`${tool} failed at ${env.BENCH_JOB}:\n${stdout}${stderr}`)
  if (upstream.requests !== (job.record ? job.calls : 0))
    throw new Error(`${tool} reached the provider ${upstream.requests} times at ${env.BENCH_JOB}.`)
  return took
}

/** A test file for each recording, as in a real project: llmh takes note of a file's unused cassettes. */
export function fileOf(tool: Tool, name: string, kind = 'calls'): string {
  const file = `${tool}-${name}.js`
  if (!fs.existsSync(join(folder, file)))
    fs.copyFileSync(join(folder, `${tool}-${kind}.js`), join(folder, file))
  return file
}

export async function runJob(tool: Tool, job: Job): Promise<Result> {
  const path = join(folder, 'result.json')
  fs.rmSync(path, { force: true })
  await runNode(tool, [fileOf(tool, job.tape, job.throughServer ? 'server' : 'calls')], job, path)
  return JSON.parse(fs.readFileSync(path, 'utf8')) as Result
}

/** Records `job` from nothing. */
export function record(tool: Tool, job: Job): Promise<Result> {
  const { tape } = job
  const earlier = tool === 'llmh' ? cassetteOf(tape) : `${tool}/${tape}{,.json,_*}`
  for (const path of fs.globSync(earlier, { cwd: folder })) fs.rmSync(join(folder, path), { recursive: true })
  return runJob(tool, { ...job, record: true })
}

export function cassetteOf(tape: string, file = `llmh-${tape}.js`): string {
  return `cassettes/${file}.d/${tape}.yaml`
}
