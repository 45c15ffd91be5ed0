import { once } from 'node:events'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import { Journals } from '../../base/journal.ts'
import { liveTestsPath, TRIAL, type TrialRun } from '../../config/trial.ts'
import type { Candidate } from '../../models/translate/candidate.ts'
import { socketIn } from '../../scope/question-socket.ts'
import { appendEntry, type TrialEntry } from './journal.ts'
import { type CommandResult, runQuietly } from './run-command.ts'
import { type RunPlan, writePlan } from './run-plan.ts'
import { serveCandidate } from './translated-calls.ts'

export interface RawRun extends CommandResult {
  entries: TrialEntry[]
}

function environmentFor(trial: TrialRun): NodeJS.ProcessEnv {
  // The trial's variable decides the mode. Where a launcher drops it, what is left must write nothing.
  // Under node:test's own variable, `node --test` would take itself for a test file and run nothing.
  const { LLMH_MODE: _mode, LLMH_UPDATE: _update, NODE_TEST_CONTEXT: _context, ...env } = process.env
  return { ...env, ...(!trial.isLive && { LLMH_MODE: 'replay' }), [TRIAL]: JSON.stringify(trial) }
}

export interface LiveOrder {
  plan: RunPlan
  /** The tests that run live, by their cassettes' paths. */
  tests: string[]
  isSampling?: boolean
  candidate?: Candidate
}

/** Runs the command once, in replay unless `live` is given. */
export async function runTests(
  command: readonly string[],
  live?: LiveOrder,
  signal?: AbortSignal,
): Promise<RawRun> {
  const folder = mkdtempSync(join(tmpdir(), 'llmh-trial-'))
  const markStop = (): void => appendEntry(folder, { kind: 'stop' })
  // It comes before the listener that ends the command.
  signal?.addEventListener('abort', markStop)
  const [socket, ended] = [live?.candidate && socketIn(folder), new AbortController()]
  const server = socket ? serveCandidate(socket, live!.candidate!, ended.signal) : undefined
  try {
    if (server !== undefined) await once(server, 'listening')
    if (live !== undefined) {
      writePlan(folder, { ...live.plan, socket })
      writeFileSync(liveTestsPath(folder), JSON.stringify(live.tests))
    }
    const { passed, output } = await runQuietly(
      command,
      environmentFor({ folder, isLive: live !== undefined, isSampling: live?.isSampling }),
      signal,
    )
    return {
      passed,
      output: stripVTControlCharacters(output),
      entries: new Journals<TrialEntry>(folder).entries(),
    }
  } finally {
    ended.abort()
    server?.close()
    signal?.removeEventListener('abort', markStop)
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 })
  }
}
