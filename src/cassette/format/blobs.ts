import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { writeAtomically } from '../../base/files/atomic-write.ts'
import { isObject } from '../../base/json/json.ts'
import { sha256 } from '../../base/sha256.ts'

/** Beside the cassettes of one test file, which share it. */
export const BLOB_FOLDER = 'blobs'
export const BLOB_NAME = /[\da-f]{32}\.[a-z\d]{1,5}/

// Above the base64 of the largest embedding, so that a thousand of those do not make a thousand files.
const LARGE_BASE64 = 24_000
const LARGE_TEXT = 256_000
const DATA_URL = /^data:[\w/+.-]{1,100};base64,/
const SIGNATURES: Record<string, RegExp> = {
  png: /^.PNG/s,
  jpg: /^ÿØÿ/,
  pdf: /^%PDF/,
  wav: /^RIFF.{4}WAVE/s,
  mp3: /^ID3/,
}

/** `as` says what stood here: bytes (the default), text, or base64 after `prefix`. */
interface Reference {
  $blob: string
  as?: 'text' | 'base64'
  prefix?: string
}

export class BlobError extends Error {}

function nameOf(bytes: Buffer, isText: boolean): string {
  const start = bytes.toString('latin1', 0, 12)
  const extension = Object.keys(SIGNATURES).find((each) => SIGNATURES[each]?.test(start)) ?? 'bin'
  return `${sha256(bytes).slice(0, 32)}.${isText ? 'txt' : extension}`
}

function detachText(text: string, keep: (bytes: Buffer, isText: boolean) => string): string | Reference {
  if (text.length < LARGE_BASE64) return text
  const prefix = DATA_URL.exec(text)?.[0]
  const encoded = text.slice(prefix?.length)
  const decoded = Buffer.from(encoded, 'base64')
  if (decoded.toString('base64') === encoded)
    return { $blob: keep(decoded, false), as: 'base64', ...(prefix && { prefix }) }
  const bytes = text.length < LARGE_TEXT ? undefined : Buffer.from(text)
  return bytes?.toString() === text ? { $blob: keep(bytes, true), as: 'text' } : text
}

function mapMembers(
  value: unknown,
  rename: (key: string) => string,
  change: (member: unknown) => unknown,
): unknown {
  if (Array.isArray(value)) return value.map(change)
  if (!isObject(value)) return value
  return Object.fromEntries(
    Object.entries(value).map(([key, member]) => [key.startsWith('$') ? rename(key) : key, change(member)]),
  )
}

/** Most calls hold nothing to detach, and looking is quicker than copying. */
function isPlain(value: unknown): boolean {
  if (typeof value === 'string') return value.length < LARGE_BASE64
  if (typeof value !== 'object' || value === null) return true
  if (Array.isArray(value)) return value.every(isPlain)
  if (ArrayBuffer.isView(value)) return false
  return Object.keys(value).every((key) => !key.endsWith('$blob') && isPlain(Reflect.get(value, key)))
}

/** `value` with references in place of its large and binary parts, and those parts by name. */
export function detachBlobs(value: unknown): { value: unknown; blobs: Map<string, Buffer> } {
  const blobs = new Map<string, Buffer>()
  const keep = (bytes: Buffer, isText: boolean): string => {
    const name = nameOf(bytes, isText)
    blobs.set(name, bytes)
    return name
  }
  const detach = (each: unknown): unknown => {
    if (typeof each === 'string') return detachText(each, keep)
    if (ArrayBuffer.isView(each)) return { $blob: keep(Buffer.from(each as Uint8Array), false) }
    // The user's own `$blob` key gains a `$`, so that it is never taken for a reference.
    return mapMembers(each, (key) => key.replace(/^(?=\$+blob$)/, '$$'), detach)
  }
  return { value: isPlain(value) ? value : detach(value), blobs }
}

export function writeBlobs(folder: string, blobs: Map<string, Buffer>): void {
  // Git must not convert line endings in files that are named by their content.
  const files = blobs.size > 0 ? [['.gitattributes', Buffer.from('* -text\n')] as const, ...blobs] : []
  for (const [name, bytes] of files) {
    const path = join(folder, BLOB_FOLDER, name)
    if (!existsSync(path) || !readFileSync(path).equals(bytes)) writeAtomically(path, bytes)
  }
}

function readBlob(folder: string, { $blob: name, as, prefix = '' }: Reference): string | Buffer {
  if (BLOB_NAME.exec(name)?.[0] !== name) throw new BlobError(`"${name}" is not the name of a blob`)
  const path = join(folder, BLOB_FOLDER, name)
  if (!existsSync(path)) throw new BlobError(`${BLOB_FOLDER}/${name}, which belongs beside it, is missing`)
  const bytes = readFileSync(path)
  if (!sha256(bytes).startsWith(name.slice(0, 32)))
    throw new BlobError(`${BLOB_FOLDER}/${name} has been changed`)
  return as === undefined ? bytes : prefix + bytes.toString(as === 'text' ? 'utf8' : 'base64')
}

/** Gives a function that undoes `detachBlobs`. It reads each blob once, however often it is used. */
export function blobReader(folder: string): (value: unknown) => unknown {
  const read = new Map<string, string | Buffer>()
  const attach = (each: unknown): unknown => {
    if (!isObject(each) || !('$blob' in each))
      return mapMembers(each, (key) => key.replace(/^\$(?=\$+blob$)/, ''), attach)
    const id = JSON.stringify(each)
    if (!read.has(id)) read.set(id, readBlob(folder, { ...each, $blob: String(each.$blob) }))
    return read.get(id)
  }
  return attach
}
