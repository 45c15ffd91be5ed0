import { type Fields, fields, joined, objects, ofType, string, total } from '../../../providers/fields.ts'
import { type Form, formOf } from './request-forms.ts'

/** One interaction of a version 1 cassette. */
export interface Entry {
  /** Its place in the file, from 1. */
  number: number
  id: string
  request: Form
  response: Fields
  metadata: Fields
  durationMs: number
  /** Only the Python package writes its times with an offset. */
  isPython: boolean
  /** How llm-test-harness lost the answer while it recorded. */
  damage: string | undefined
}

function damageOf(provider: unknown, response: Fields, metadata: Fields): string | undefined {
  const blocks = objects(response.content)
  const text = joined(blocks, 'text')
  const callsTools = ofType(blocks, 'tool_use').length > 0
  if (response.type === 'stream_chunks' || response.type === 'error') {
    return `its reply has the type ${response.type}, which llm-test-harness never replayed`
  }
  if (/^\[object Object\](?:,\[object Object\])*$/.test(text))
    return 'its answer was stored as "[object Object]"'
  if (response.finish_reason === 'tool_calls' && !callsTools) return 'its tool calls were not stored'
  if (text !== '' || callsTools) return undefined
  if (metadata.provider_request_id === '') return 'an error was stored as an empty answer'
  return provider === 'openai' && response.stop_reason ? 'its answer was stored as an empty text' : undefined
}

export function entryOf(stored: Fields, index: number): Entry {
  const request = formOf(fields(stored.request))
  const [response, metadata] = [fields(stored.response), fields(stored.metadata)]
  return {
    number: index + 1,
    id: string(stored.id),
    request,
    response,
    metadata,
    durationMs: total(metadata.duration_ms) ?? 0,
    isPython: string(metadata.recorded_at).endsWith('+00:00'),
    damage: damageOf(request.provider, response, metadata),
  }
}
