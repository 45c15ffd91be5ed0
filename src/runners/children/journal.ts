// Each child appends to a file of its own, one line an entry. That costs the same for every call, and
// needs nothing of a parent that is blocked in `execSync` or of a child that is about to be killed.
import { appendFileSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseJson, stringifyJson } from '../../base/json/json.ts'
import type { CallReport } from '../../scope/starter-link.ts'
import type { Body } from '../../wire/message.ts'
import type { MissNote } from '../../scope/test-notes.ts'

export type Entry =
  | CallReport
  | { kind: 'failure'; code: string; message: string; note?: MissNote }
  | { kind: 'warning'; message: string }

const ENDING = '.jsonl'

/** Bytes are the one part of a call that JSON cannot hold. */
function mapBytes(entry: Entry, change: (bytes: never) => unknown): Entry {
  const inBody = <Part extends Pick<Body, 'bytes' | 'form'>>(body: Part): Part => ({
    ...body,
    ...(body.bytes !== undefined && { bytes: change(body.bytes as never) }),
    ...(body.form && { form: body.form.map(inBody) }),
  })
  if ('request' in entry) return { ...entry, request: inBody(entry.request) }
  if (!('call' in entry)) return entry
  const { request, response } = entry.call
  return { ...entry, call: { ...entry.call, request: inBody(request), response: inBody(response) } }
}

/** Names sort by the time at which their children first had something to say. */
export function newJournal(folder: string): string {
  const { threadId } = process.getBuiltinModule('node:worker_threads')
  return join(
    folder,
    `${String(process.hrtime.bigint()).padStart(20, '0')}-${process.pid}-${threadId}${ENDING}`,
  )
}

export function append(journal: string, entry: Entry): void {
  const plain = mapBytes(entry, (bytes: Uint8Array) => Buffer.from(bytes).toString('base64'))
  appendFileSync(journal, `${stringifyJson(plain)}\n`)
}

/** The entries that are new since `read` noted each journal's length. Reports of one call share a name, so the last stays. */
export function readJournals(folder: string, read: Map<string, number>): Map<string, Entry> {
  const entries = new Map<string, Entry>()
  for (const name of readdirSync(folder)
    .filter((each) => each.endsWith(ENDING))
    .sort()) {
    const bytes = readFileSync(join(folder, name))
    let start = read.get(name) ?? 0
    // A line without its end is still being written, or was cut by a kill.
    for (let end; (end = bytes.indexOf('\n', start)) >= 0; start = end + 1) {
      const plain = parseJson(bytes.toString('utf8', start, end), Infinity) as unknown as Entry
      const entry = mapBytes(plain, (text: string) => Buffer.from(text, 'base64'))
      entries.set('id' in entry ? `${name} call ${entry.id}` : `${name} at ${start}`, entry)
    }
    read.set(name, start)
  }
  return entries
}
