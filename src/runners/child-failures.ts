import { existsSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { failProcess, PARENT_LOG_VARIABLE, reportToParent } from '../scope/late-reports.ts'

let ownLog: string | undefined

/** Workers and forked processes inherit the preload but have no test. Says whether this is one. */
export function joinParent(): boolean {
  if (ownLog !== undefined) return false
  const parentLog = process.env[PARENT_LOG_VARIABLE]
  reportToParent(parentLog)
  return parentLog !== undefined || !process.getBuiltinModule('node:worker_threads').isMainThread
}

/** From now on, a miss in a child of this process fails this process, even if nobody asks how the child ended. */
export function expectChildren(): void {
  if (ownLog !== undefined) return
  ownLog = join(tmpdir(), `llmh-${process.pid}-${process.hrtime.bigint()}.log`)
  process.env[PARENT_LOG_VARIABLE] = ownLog
  reportToParent(undefined)
}

/** A file that the runner started may fork before its first test. */
export function expectChildrenOfTestFile(): void {
  const { NODE_TEST_CONTEXT, [PARENT_LOG_VARIABLE]: parentLog } = process.env
  if (NODE_TEST_CONTEXT !== undefined && parentLog === undefined) expectChildren()
}

export function sweepChildren(): void {
  if (ownLog === undefined || !existsSync(ownLog)) return
  failProcess(`In a worker or a child process: ${readFileSync(ownLog, 'utf8').trim()}`)
  rmSync(ownLog)
}
