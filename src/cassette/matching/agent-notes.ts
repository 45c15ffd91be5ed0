// The programs behind the Claude Agent SDK and the Codex SDK write into each request which machine, installation and
// moment it comes from. The application has no say in that, and no recording would replay on another machine.
import { omitPath } from '../../base/json/json-path.ts'
import { isJsonObject, type Json, type JsonObject, mapStrings } from '../../base/json/json.ts'

interface Agent {
  sends(body: JsonObject): boolean
  fields: string[][]
  /** Each keeps its first group. */
  texts: RegExp[]
}

const startOf = (system: Json | undefined): Json | undefined =>
  Array.isArray(system) && isJsonObject(system[0]) ? system[0].text : undefined

const AGENTS: Agent[] = [
  {
    sends: ({ system }) => String(startOf(system) as string).startsWith('x-anthropic-billing-header:'),
    fields: [['metadata', 'user_id']],
    texts: [/^(x-anthropic-billing-header:).*/g, /^( *- (?:Platform|Shell|OS Version):).*/gm],
  },
  {
    sends: ({ client_metadata: about }) => isJsonObject(about) && 'x-codex-installation-id' in about,
    fields: [
      ['client_metadata'],
      ['prompt_cache_key'],
      ['input', '*', 'internal_chat_message_metadata_passthrough'],
    ],
    texts: [
      /(<(?:shell|timezone)>)[^<]*/g,
      /^(Chunk ID:|Wall time:?) .*/gm,
      /(`)[^`]*(?=[\\/]\.codex[\\/])/g,
    ],
  },
]

export function withoutAgentNotes(body: Json): Json {
  const agent = isJsonObject(body) ? AGENTS.find((each) => each.sends(body)) : undefined
  if (agent === undefined) return body
  return mapStrings(agent.fields.reduce(omitPath, body), (text) =>
    agent.texts.reduce((rest, pattern) => rest.replace(pattern, '$1'), text),
  )
}
