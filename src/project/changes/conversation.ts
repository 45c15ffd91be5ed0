import { posix } from 'node:path'
import { isObject } from '../../base/json/json.ts'
import type { ReadCall } from '../../cassette/changes/pair-calls.ts'
import { withoutMedia } from '../../cassette/changes/request-edit.ts'
import type { MatchRules } from '../../config/config.ts'
import { checkOut, listCommit, type Listing } from './commit-files.ts'
import { compareRecordings } from './compare-recordings.ts'
import { imagesIn } from './images.ts'
import type { Conversation, Exchange, FileVersion } from './model.ts'
import { readRecording } from './read-recording.ts'
import { plainJson, stepOf } from './steps.ts'

/** Some versions of cassettes, ready to be read. */
export interface OpenCassettes {
  callsAt: (file: FileVersion | undefined, isRaw?: boolean) => ReadCall[]
  close: () => void
}

/** Those of a commit are checked out together, since git takes longer to start than a cassette to read. */
export function openCassettes(root: string, files: readonly FileVersion[]): OpenCassettes {
  const committed = files.filter(({ commit }) => commit !== undefined)
  const folders = new Set(committed.map(({ path }) => posix.dirname(path)))
  const commit = committed[0]?.commit
  const listed: Listing = commit === undefined ? new Map() : listCommit(root, commit, [...folders])
  const wanted = committed.map(({ path }) => path)
  const { read, remove } = checkOut(root, listed, wanted)
  return {
    callsAt: (file, isRaw = false) =>
      file === undefined || (file.commit !== undefined && !listed.has(file.path))
        ? []
        : read(file, (copy) => readRecording(copy, isRaw)).calls,
    close: remove,
  }
}

/** It throws where a cassette is damaged. */
export async function readConversation(
  { callsAt }: OpenCassettes,
  rules: MatchRules,
  sides: { before?: FileVersion; after?: FileVersion },
): Promise<Conversation> {
  const [old, fresh] = [callsAt(sides.before), callsAt(sides.after)]
  const rows: Conversation['rows'] = []
  for (const { pair, edits, differs: hasOtherOutcome } of compareRecordings(old, fresh, rules)) {
    const [before, after] = await Promise.all(pair.map(async (call) => call && stepOf(call)))
    const differs = old.length > 0 && fresh.length > 0 && (edits.length > 0 || hasOtherOutcome)
    rows.push({ ...(before && { before }), ...(after && { after }), differs })
  }
  return { rows }
}

function withoutBytes(value: unknown): unknown {
  if (ArrayBuffer.isView(value)) return `<${value.byteLength} bytes>`
  if (Array.isArray(value)) return value.map(withoutBytes)
  if (!isObject(value)) return value
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, withoutBytes(member)]))
}

/** Every call of a cassette as it was stored. A step's is at `number - 1`. */
export function readExchanges({ callsAt }: OpenCassettes, cassette: FileVersion): Exchange[] {
  return callsAt(cassette, true).map(
    ({ request, response, metadata }) =>
      withoutMedia(plainJson(withoutBytes({ request, response, metadata }))) as unknown as Exchange,
  )
}

/** The image that a message of this cassette names as `blob`. */
export function readImage(
  { callsAt }: OpenCassettes,
  cassette: FileVersion,
  blob: string,
): { type: string; bytes: Uint8Array } | undefined {
  for (const { request } of callsAt(cassette).reverse()) {
    const image = imagesIn(request.json).find(({ name }) => name === blob)
    if (image !== undefined) return { type: image.type, bytes: image.bytes }
  }
  return undefined
}
