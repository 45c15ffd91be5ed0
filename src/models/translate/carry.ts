// A request in any protocol, as a call to a model of the AI SDK, which writes it in the candidate's protocol.
import type { LanguageModelV4CallOptions, LanguageModelV4FunctionTool } from '@ai-sdk/provider'
import { isObject, stringifyJson } from '../../base/json/json.ts'
import { sha256 } from '../../base/sha256.ts'
import { at, fields, string, textAt } from '../../providers/fields.ts'
import { readInput } from '../../providers/read-request.ts'
import { demandsOf } from '../../providers/reply-demands.ts'
import type { OfferedTool, Turn } from '../../providers/request-reader.ts'
import { type Exchange, headOf, readRequest, type ReadRequest } from '../../providers/request-readers.ts'
import { writerFor } from '../../providers/write-reply.ts'
import type { RecordedRequest } from '../../wire/message.ts'
import { heldTurns, withItems } from './history.ts'
import { NotCarried } from './not-carried.ts'
import { promptOf, type Recall } from './prompt.ts'
import { carrySettings } from './settings.ts'

export interface Carried {
  options: LanguageModelV4CallOptions
  /** The tokens that it may think in, where the request names a number. */
  budget?: number
  takesThinking: boolean
  takesSeveralCalls: boolean
  /** What is left out or changed, and would be in a real move too. */
  notes: string[]
}

type Schema = LanguageModelV4FunctionTool['inputSchema']

const TYPE = /^(?:OBJECT|ARRAY|STRING|NUMBER|INTEGER|BOOLEAN|NULL)$/
const HOLDS_SCHEMAS = ['properties', '$defs', 'definitions']
const HOLDS_DATA = ['enum', 'const', 'default', 'example', 'examples']

/** Gemini's own schemas are OpenAPI's, with types in capitals, `nullable`, and counts as text. */
function asJsonSchema(schema: unknown): Schema {
  if (!isObject(schema)) return (Array.isArray(schema) ? schema.map(asJsonSchema) : schema) as Schema
  const { nullable, propertyOrdering: _order, ...rest } = schema
  const even = Object.fromEntries(
    Object.entries(rest).map(([key, value]): [string, unknown] => {
      if (HOLDS_SCHEMAS.includes(key))
        return [
          key,
          Object.fromEntries(Object.entries(fields(value)).map(([name, each]) => [name, asJsonSchema(each)])),
        ]
      if (key === 'type' && TYPE.test(string(value))) return [key, string(value).toLowerCase()]
      if (/^(?:min|max)(?:Items|Length|Properties)$/.test(key)) return [key, Number(value)]
      return [key, HOLDS_DATA.includes(key) ? value : asJsonSchema(value)]
    }),
  )
  return (nullable === true ? { anyOf: [even, { type: 'null' }] } : even) as Schema
}

function toolOf({
  source,
  name,
  description,
  parameters,
  builtIn,
}: OfferedTool): LanguageModelV4FunctionTool {
  if (builtIn) throw new NotCarried(`the tool ${name}, which its provider defines or runs`)
  if (textAt(source, 'type') === 'custom' && parameters?.value === undefined)
    throw new NotCarried(`the tool ${name}, which takes free text`)
  const isStrict = [at(source, 'strict'), at(source, 'function', 'strict')].some(
    ({ value }) => value === true,
  )
  return {
    type: 'function',
    name,
    description: string(description?.value) || undefined,
    inputSchema: asJsonSchema(parameters?.value ?? { type: 'object', properties: {} }),
    ...(isStrict && { strict: true }),
  }
}

const TOOL_FIELDS =
  /^(?:type|name|description|parameters\w*|input_?schema|strict|function|toolSpec|cache_control)$/i
const FILE_FIELDS = /"(detail|title)":"(?!auto")/

/** What stands beside the messages' texts and the tools' schemas, where the prompt has no place for it. */
function leftOut(turns: Turn[], { body, tools = [] }: ReadRequest, provider: string): string[] {
  const parts = turns.flatMap((turn) => turn.parts)
  const results = parts.filter((part) => part.kind === 'result')
  const inResults = results.flatMap((result) => result.parts)
  // The others take a tool's result as text alone.
  if (provider !== 'anthropic' && inResults.some(({ kind }) => kind === 'media'))
    throw new NotCarried("an image or a file in a tool's result")
  const files = [...parts, ...inResults].flatMap((part) => (part.kind === 'media' && part.source) || [])
  if (files.some((file) => textAt(file, 'context'))) throw new NotCarried('a document with a context')
  const spoken = turns.filter(
    (turn) => turn.parts.some(({ kind }) => kind === 'text') && textAt(turn.source, 'name'),
  )
  if (new Set(spoken.map(({ source }) => textAt(source, 'name'))).size > 1)
    throw new NotCarried('messages that are told apart by their names')
  return [
    spoken.length > 0 && "a message's name",
    /"cache_control"|"cachePoint"/.test(stringifyJson(body)) && 'cache_control',
    provider !== 'anthropic' &&
      results.some(({ source }) => at(source, 'isError').value) &&
      "the is_error of a tool's result",
    ...files
      .map(({ value }) => FILE_FIELDS.exec(stringifyJson(value))?.[1])
      .map((name) => name && `a file's ${name}`),
    ...tools.flatMap(({ source }) =>
      Object.keys(fields(source.value)).map((key) => !TOOL_FIELDS.test(key) && `a tool's ${key}`),
    ),
  ].filter((note) => typeof note === 'string')
}

/** Throws `NotCarried` for a request that the candidate, of this `provider`, cannot be asked as it is meant. */
export function carry(
  given: RecordedRequest,
  earlier: readonly Exchange[],
  provider: string,
  recall: Recall = () => undefined,
): Carried {
  if (given.method !== 'POST') throw new NotCarried('a look at a conversation that its provider never saw')
  const request = withItems(given, earlier)
  const read = readRequest(request)
  if (read === undefined || writerFor(request) === undefined)
    throw new NotCarried(`a call to ${new URL(request.url).pathname}, whose replies llmh cannot write`)
  if (typeof read.body.prompt === 'string' && read.reader.provider !== 'ollama')
    throw new NotCarried('a text to complete, which is no conversation')
  const { options, takesThinking, format, budget, notes } = carrySettings(readInput(request)?.settings ?? {})
  const turns = [...heldTurns(read, earlier), ...read.turns]
  const firstSaid = turns.findIndex(({ role }) => role !== 'system')
  if (
    read.turns.some(
      (turn) => turn.role === 'system' && turns.indexOf(turn) > firstSaid && turn.source.path.length > 1,
    )
  )
    notes.push('the place of a later system message, which joins the first')
  notes.push(...leftOut(turns, read, provider))

  const { toolUse, allowedTools, parallelCalls, json } = demandsOf(request)
  const offered = headOf(read, () => [...earlier]).tools.map(toolOf)
  const only = toolUse === 'required' && allowedTools?.length === 1 ? allowedTools[0] : undefined
  const tools = offered.filter(({ name }) => only !== undefined || (allowedTools?.includes(name) ?? true))
  // Anthropic has JSON only to a schema.
  const schema =
    read.responseSchema?.value ?? (json && provider === 'anthropic' ? { type: 'object' } : undefined)
  const isValidId = provider === 'mistral' ? /^[A-Za-z\d]{9}$/ : /^[\w-]{1,40}$/
  const [isStrict, description] = [format.strict === true, string(format.description) || undefined]
  // Only OpenAI has a place for a description beside the schema.
  const described = description && isObject(schema) ? { description, ...schema } : schema
  const oneCall = !parallelCalls && tools.length > 0
  return {
    options: {
      ...options,
      prompt: promptOf(turns, recall, (id) => (isValidId.test(id) ? id : sha256(id).slice(0, 9))),
      ...(tools.length > 0 && {
        tools,
        toolChoice: only
          ? { type: 'tool', toolName: only }
          : { type: toolUse === 'optional' ? 'auto' : toolUse },
      }),
      ...((json || schema !== undefined) && {
        responseFormat: {
          type: 'json',
          name: string(format.name) || undefined,
          schema: asJsonSchema(described),
        },
      }),
      providerOptions: {
        openai: { strictJsonSchema: isStrict, ...(oneCall && { parallelToolCalls: false }) },
        anthropic: {
          ...(oneCall && { disableParallelToolUse: true }),
          ...(json && read.responseSchema?.value === undefined && { structuredOutputMode: 'jsonTool' }),
        },
        compatible: { strictJsonSchema: isStrict, ...(oneCall && { parallel_tool_calls: false }) },
      },
    },
    budget,
    takesThinking,
    takesSeveralCalls: parallelCalls,
    notes,
  }
}
