import { existsSync, readdirSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { MEGABYTE } from '../base/limits.ts'
import { readCassette } from '../cassette/format/read-cassette.ts'
import { Matcher } from '../cassette/matching/matcher.ts'
import { Tolerance } from '../cassette/matching/tolerance.ts'
import type { Settings } from '../config/settings.ts'
import type { RecordedRequest } from '../wire/message.ts'

const MOST_BYTES = 20 * MEGABYTE

// One changed prompt makes every test of a file miss, and each would read all the others' cassettes again.
const opened = new WeakMap<Settings['config'], Map<string, Matcher>>()

/** Whether the cassette at `path` has an answer to this request. */
export function holdsRequest(path: string, request: RecordedRequest, settings: Settings): boolean {
  const matchers = opened.get(settings.config) ?? new Map<string, Matcher>()
  opened.set(settings.config, matchers)
  try {
    if (!matchers.has(path))
      matchers.set(
        path,
        new Matcher(readCassette(path)?.calls ?? [], settings, new Tolerance(settings.tolerate)),
      )
    return matchers.get(path)!.matching(request).length > 0
  } catch {
    // Another test's damaged file is not this test's trouble.
    return false
  }
}

/** A cassette beside `path` that holds this request. Its test runs in the same process, and so shares the application's caches. */
export function findInOtherTests(
  path: string,
  request: RecordedRequest,
  settings: Settings,
): string | undefined {
  const folder = dirname(path)
  if (!folder.endsWith('.d') || !existsSync(folder)) return undefined
  let bytes = 0
  return readdirSync(folder)
    .sort()
    .map((name) => join(folder, name))
    .filter((other) => other.endsWith('.yaml') && other !== path)
    .filter((other) => (bytes += statSync(other, { throwIfNoEntry: false })?.size ?? 0) <= MOST_BYTES)
    .find((other) => holdsRequest(other, request, settings))
}
