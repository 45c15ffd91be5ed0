import { dirname } from 'node:path'
import { writeAtomically } from '../../base/files/atomic-write.ts'
import { displayPath } from '../../base/files/display-path.ts'
import { isObject } from '../../base/json/json.ts'
import { LIMITS, MEGABYTE, tooLarge } from '../../base/limits.ts'
import { detachBlobs, writeBlobs } from './blobs.ts'
import { FORMAT_VERSION, type Cassette } from './cassette.ts'
import type { Interaction } from '../../wire/interaction.ts'
import { answerOf } from '../reply.ts'
import { toYaml } from './yaml-writer.ts'

interface Stored {
  response: { events?: unknown[] }
  metadata: object
}

function forReading({ request, response, metadata }: Interaction): object {
  const { status, headers, ...body } = response
  const answer = body.events === undefined ? undefined : answerOf({ request, response })
  return { request, response: { status, headers, answer, ...body }, metadata }
}

/** Writes the blobs first, so that the cassette never names one that is missing. Gives the file's size. */
export function writeCassette(path: string, { test, calls }: Cassette): number {
  const { value, blobs } = detachBlobs({ version: FORMAT_VERSION, test, calls: calls.map(forReading) })
  const stored = (value as { calls: Stored[] }).calls
  const oneLine = new Set<unknown>(
    stored.flatMap(({ response, metadata }) => [metadata, ...(response.events ?? [])]),
  )
  const text = toYaml(value as object, (each) => oneLine.has(each) || (isObject(each) && '$blob' in each))
  const spaced = text.replace(/(?<!^calls:)\n(?= {2}- request:$)/gm, '\n\n')
  const size = Buffer.byteLength(spaced)
  if (size > LIMITS.fileMegabytes * MEGABYTE) {
    throw tooLarge(
      `${displayPath(path)} would be larger than ${LIMITS.fileMegabytes} MB, which is llmh's limit, so it is left as it was. Split the test.`,
    )
  }
  writeBlobs(dirname(path), blobs)
  writeAtomically(path, spaced)
  return size
}
