import { dirname } from 'node:path'
import { codeOf, LlmhError } from '../../base/errors.ts'
import { asConflict, sidesInGit, sidesOf } from '../../base/files/conflict.ts'
import { displayPath, mendingOf } from '../../base/files/paths.ts'
import { conflictLine, lineAt, readText } from '../../base/files/read-text.ts'
import { YamlError } from '../../base/files/yaml.ts'
import { formatPath, type Path } from '../../base/json/json-path.ts'
import { isObject } from '../../base/json/json.ts'
import { findFlaw, type Flaw } from '../../base/schema.ts'
import { printable } from '../../base/terminal/printable.ts'
import { hideSecrets } from '../../secrets/secrets.ts'
import type { Interaction } from '../../wire/interaction.ts'
import { BlobError, blobReader } from './blobs.ts'
import { CALL, FILE } from './check-shape.ts'
import { MarkError } from './sharing/marks.ts'
import { callRestorer, storedList } from './sharing/restore-calls.ts'
import { fromYaml, lineOf } from './yaml-text.ts'

export const FORMAT_VERSION = 4

export interface Cassette {
  /** The test's full title. */
  test?: string
  /** Whole, though they share the objects that they have in common. Copy one before changing it. */
  calls: Interaction[]
}

// A parser's complaint may quote the rest of the file.
const LONGEST_CAUSE = 400

function damaged(
  path: string,
  line: number,
  cause: string,
  fix = mendingOf(path, 'Mend it or restore it from git, or delete it and record again.'),
  code: `LLMH_${string}` = 'LLMH_BAD_CASSETTE',
): LlmhError {
  const sentence = printable(hideSecrets(cause))
    .slice(0, LONGEST_CAUSE)
    .replace(/(?<![.?])$/, '.')
  return new LlmhError(code, `${displayPath(path)}:${line}: ${sentence}`, { fix: ` ${fix}` })
}

function parse(path: string, text: string): Record<string, unknown> {
  const conflict = conflictLine(text)
  if (conflict !== undefined) {
    const fix = 'To mend it, run its test with LLMH_MODE=hybrid.'
    throw asConflict(damaged(path, conflict, 'this cassette holds merge-conflict markers', fix))
  }
  let file: unknown
  try {
    file = fromYaml(text)
  } catch (error) {
    if (!(error instanceof YamlError)) throw error
    throw damaged(path, error.line, error.message, undefined, error.isLimit ? 'LLMH_TOO_LARGE' : undefined)
  }
  if (!isObject(file))
    throw damaged(path, 1, file === null ? 'this cassette is empty' : 'this is not a cassette')
  return file
}

function checkVersion(path: string, text: string, version: unknown): void {
  if (version === 2 || version === 3 || version === FORMAT_VERSION) return
  const line = lineOf(text, ['version'])
  if (typeof version === 'number' && version > FORMAT_VERSION) {
    throw new LlmhError(
      'LLMH_NEWER_FORMAT',
      `${displayPath(path)}:${line}: this cassette has format version ${version}, and this llmh reads up to ${FORMAT_VERSION}. Upgrade llmh.`,
    )
  }
  if (version !== 1) throw damaged(path, line, `"version" must be 2, 3 or ${FORMAT_VERSION}`)
  const fix = 'Give it the ending .yml and replay it through withCassette.'
  throw damaged(path, line, 'this is a cassette of llm-test-harness (version 1)', fix)
}

/** The calls and the shared values of a file, with their blobs. */
function withBlobs(
  path: string,
  text: string,
  file: Record<string, unknown>,
): [unknown[], Record<string, unknown>] {
  const [calls, shared] = [file.calls as unknown[], (file.shared ?? {}) as Record<string, unknown>]
  if (!text.includes('$blob')) return [calls, shared]
  const read = blobReader(dirname(path))
  const attach = (stored: unknown, place: Path): unknown => {
    try {
      return read(stored)
    } catch (error) {
      throw error instanceof BlobError ? damaged(path, lineOf(text, place), error.message) : error
    }
  }
  return [
    calls.map((call, index) => attach(call, ['calls', index])),
    Object.fromEntries(
      Object.entries(shared).map(([name, value]) => [name, attach(value, ['shared', name])]),
    ),
  ]
}

function wholeCalls(path: string, text: string, file: Record<string, unknown>): unknown[] {
  const [calls, shared] = withBlobs(path, text, file)
  try {
    // Version 2 has no marks, so a key that looks like one is the user's own.
    if (file.version === 2) return calls
    const restore = callRestorer(storedList(calls), shared)
    return calls.map((_, at) => restore(at))
  } catch (error) {
    if (!(error instanceof MarkError)) throw error
    const cause = `${formatPath(error.path)} ${error.message}`
    throw damaged(
      path,
      lineOf(text, error.path),
      cause,
      undefined,
      error.isLimit ? 'LLMH_TOO_LARGE' : undefined,
    )
  }
}

/** A stream's answer is only there for the reader, and is worked out again when the file is written. */
export function withoutAnswer(call: Interaction): Interaction {
  if ('answer' in call.response) delete call.response.answer
  return call
}

/** The cassette at `path` with its blobs, or `undefined` where there is no file. */
export function readCassette(path: string): Cassette | undefined {
  const text = readText(path)
  return text === undefined ? undefined : parseCassette(path, text)
}

/** For a run that records: a cassette with a merge conflict gives the calls of both sides. */
export function readMerging(path: string): (Cassette & { isMerged?: boolean }) | undefined {
  const text = readText(path)
  const line = text === undefined ? undefined : conflictLine(text)
  if (text === undefined || line === undefined) return readCassette(path)
  const unreadable = (at: number, why: string): LlmhError =>
    damaged(
      path,
      at,
      `this merge conflict cannot be read, since ${why}`,
      'Take one side of the merge whole, or delete the file and record again.',
    )
  const marked = sidesOf(text)
  if (typeof marked === 'number') throw unreadable(marked, 'a marker is missing or out of place')
  try {
    // git merges the lines that do not clash, and so may pair a request with both sides' edits with one side's reply.
    const [ours = [], theirs = []] = (sidesInGit(path) ?? marked).map(
      (side) => parseCassette(path, side).calls,
    )
    const { isDeepStrictEqual } = process.getBuiltinModule('node:util')
    const isShared = ({ request, response }: Interaction): boolean =>
      ours.some((call) => isDeepStrictEqual([call.response, call.request], [response, request]))
    return { calls: [...ours, ...theirs.filter((call) => !isShared(call))], isMerged: true }
  } catch (error) {
    throw codeOf(error) === 'LLMH_BAD_CASSETTE'
      ? unreadable(line, 'one of its sides is no whole cassette')
      : error
  }
}

export function parseCassette(path: string, text: string): Cassette {
  const file = parse(path, text)
  checkVersion(path, text, file.version)
  const refuse = (flaw: Flaw | undefined, ...start: (string | number)[]): void => {
    if (flaw === undefined) return
    const place = [...start, ...flaw.path]
    throw damaged(path, lineOf(text, place), `${formatPath(place)} ${flaw.problem}`)
  }
  refuse(findFlaw(FILE, file))
  const calls = wholeCalls(path, text, file).map((call, index) => {
    refuse(findFlaw(CALL, call), 'calls', index)
    return withoutAnswer(call as Interaction)
  })
  return { ...(typeof file.test === 'string' && { test: file.test }), calls }
}

/** The line on which a call begins. */
export function lineOfCall(path: string, index: number): number {
  const text = readText(path) ?? ''
  // Parsing again is exact but slow, and a file as llmh wrote it has no need of that.
  const start = [...text.matchAll(/^ {2}- request:$/gm)][index]
  return start === undefined ? lineOf(text, ['calls', index]) : lineAt(text, start.index)
}
