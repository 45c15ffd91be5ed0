import { dirname } from 'node:path'
import { displayPath } from '../../base/files/display-path.ts'
import { LlmhError } from '../../base/errors.ts'
import { formatPath } from '../../base/json/json-path.ts'
import { isObject } from '../../base/json/json.ts'
import { YamlError } from '../../base/files/yaml/yaml-error.ts'
import { printable } from '../../base/terminal/printable.ts'
import { conflictLine, lineAt, readBytes, readText } from '../../base/files/read-text.ts'
import { BlobError, blobReader } from './blobs.ts'
import { FORMAT_VERSION, type Cassette } from './cassette.ts'
import type { Interaction } from '../../wire/interaction.ts'
import { checkCall, checkFile, type Flaw } from './check-shape.ts'
import { throughCache } from './parsed-cache.ts'
import { hideSecrets } from '../../secrets/secrets.ts'
import { fromYaml, lineOf } from './yaml-text.ts'

// A parser's complaint may quote the rest of the file.
const LONGEST_CAUSE = 400
const MEND = 'Mend it or restore it from git, or delete it and record again.'

function damaged(
  path: string,
  line: number,
  cause: string,
  fix = MEND,
  code: `LLMH_${string}` = 'LLMH_BAD_CASSETTE',
): LlmhError {
  const sentence = printable(hideSecrets(cause))
    .slice(0, LONGEST_CAUSE)
    .replace(/(?<![.?])$/, '.')
  return new LlmhError(code, `${displayPath(path)}:${line}: ${sentence} ${fix}`)
}

function parse(path: string, text: string): Record<string, unknown> {
  const conflict = conflictLine(text)
  if (conflict !== undefined) {
    const fix = 'Take one side of the merge whole, or delete the file and record again.'
    throw damaged(path, conflict, 'this cassette holds merge-conflict markers', fix)
  }
  let file: unknown
  try {
    file = fromYaml(text)
  } catch (error) {
    if (!(error instanceof YamlError)) throw error
    throw damaged(path, error.line, error.message, MEND, error.isLimit ? 'LLMH_TOO_LARGE' : undefined)
  }
  if (!isObject(file))
    throw damaged(path, 1, file === null ? 'this cassette is empty' : 'this is not a cassette')
  return file
}

function checkVersion(path: string, text: string, version: unknown): void {
  if (version === FORMAT_VERSION) return
  const line = lineOf(text, ['version'])
  if (typeof version === 'number' && version > FORMAT_VERSION) {
    throw new LlmhError(
      'LLMH_NEWER_FORMAT',
      `${displayPath(path)}:${line}: this cassette has format version ${version}, and this llmh reads up to ${FORMAT_VERSION}. Upgrade llmh.`,
    )
  }
  if (version !== 1) throw damaged(path, line, `"version" must be ${FORMAT_VERSION}`)
  const fix = 'Give it the ending .yml and replay it through withCassette.'
  throw damaged(path, line, 'this is a cassette of llm-test-harness (version 1)', fix)
}

function cassetteOf(path: string, text: string): Cassette {
  const file = parse(path, text)
  checkVersion(path, text, file.version)
  const refuse = (flaw: Flaw | undefined, ...start: (string | number)[]): void => {
    if (flaw === undefined) return
    const place = [...start, ...flaw.path]
    throw damaged(path, lineOf(text, place), `${formatPath(place)} ${flaw.problem}`)
  }
  refuse(checkFile(file))
  const attach = text.includes('$blob') ? blobReader(dirname(path)) : undefined
  const calls = (file.calls as unknown[]).map((stored, index) => {
    let call = stored
    try {
      if (attach !== undefined) call = attach(stored)
    } catch (error) {
      throw error instanceof BlobError ? damaged(path, lineOf(text, ['calls', index]), error.message) : error
    }
    refuse(checkCall(call), 'calls', index)
    // It is only there for the reader, and is worked out again when the file is written.
    delete (call as { response: { answer?: unknown } }).response.answer
    return call as Interaction
  })
  return { ...(typeof file.test === 'string' && { test: file.test }), calls }
}

/** The cassette at `path` with its blobs, or `undefined` where there is no file. With a `root`, it is cached there. */
export function readCassette(path: string, root?: string): Cassette | undefined {
  const bytes = readBytes(path)
  return bytes && throughCache(root, path, bytes, (text) => cassetteOf(path, text))
}

/** The line on which a call begins. */
export function lineOfCall(path: string, index: number): number {
  const text = readText(path) ?? ''
  // Parsing again is exact but slow, and a file as llmh wrote it has no need of that.
  const start = [...text.matchAll(/^ {2}- request:$/gm)][index]
  return start === undefined ? lineOf(text, ['calls', index]) : lineAt(text, start.index)
}
