// `node --test` gives each file a process. Notes in local state let those of one run see each other.
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { writeAtomically } from '../base/files/atomic-write.ts'
import { now } from '../base/clock.ts'
import { stringifyJson, tryParseJson } from '../base/json/json.ts'
import { readText } from '../base/files/read-text.ts'
import { sha256 } from '../base/sha256.ts'
import { stateFolder } from '../base/files/state-folder.ts'

const KEPT_MS = 3_600_000

/** The runner's process. Containers reuse ids at once, so on Linux its starting time is added. */
export function runId(pid: number = process.ppid): string {
  const status = `/proc/${pid}/stat`
  const startedAt = existsSync(status) ? readFileSync(status, 'utf8').split(') ').at(-1)?.split(' ')[19] : 0
  return `${pid}-${startedAt}`
}

/** Leaves `author`'s note on a subject, and gives the notes on it from the other processes of this run. */
export function exchangeInRun<Note>(root: string, subject: string, author: string, note: Note): Note[] {
  if (process.env.NODE_TEST_CONTEXT === undefined) return []
  const runs = join(stateFolder(root), 'runs')
  const run = join(runs, runId())
  if (existsSync(runs) && !existsSync(run)) {
    for (const old of readdirSync(runs).map((entry) => join(runs, entry))) {
      if (now() - (statSync(old, { throwIfNoEntry: false })?.mtimeMs ?? now()) > KEPT_MS)
        rmSync(old, { recursive: true, force: true })
    }
  }
  const folder = join(run, sha256(subject).slice(0, 24))
  const own = `${sha256(author).slice(0, 24)}.json`
  writeAtomically(join(folder, own), stringifyJson(note))
  return readdirSync(folder)
    .filter((entry) => entry !== own && entry.endsWith('.json'))
    .flatMap((entry) => (tryParseJson(readText(join(folder, entry)) ?? '') as Note | undefined) ?? [])
}
