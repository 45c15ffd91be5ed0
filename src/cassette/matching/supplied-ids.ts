import { stringifyJson } from '../../base/json/json.ts'
import type { Interaction } from '../../wire/interaction.ts'
import { ID_FIELDS } from './tool-calls.ts'

const ID_IN_REPLY = new RegExp(String.raw`"(?:${ID_FIELDS.join('|')})"\s*:\s*"([^"]+)"`, 'g')

/** Every id that these calls' replies gave out. */
export function suppliedIds(calls: readonly Interaction[]): Set<string> {
  const ids = new Set<string>()
  for (const { response } of calls) {
    const { json, text = '', events = [] } = response
    const texts = [
      json === undefined ? text : stringifyJson(json),
      ...events.map(({ data, raw }) => data ?? raw ?? ''),
    ]
    for (const each of texts) for (const [, id = ''] of each.matchAll(ID_IN_REPLY)) ids.add(id)
  }
  return ids
}
