// A conversation in any protocol, as the prompt that every model of the AI SDK takes.
import type {
  LanguageModelV4FilePart,
  LanguageModelV4Message,
  LanguageModelV4TextPart,
  LanguageModelV4ToolResultOutput,
} from '@ai-sdk/provider'
import { stringifyJson } from '../../base/json/json.ts'
import { at, type Fields, fields, type Located, string } from '../../providers/fields.ts'
import type { ToolCall } from '../../providers/output.ts'
import { toolCallOf } from '../../providers/reply-reader.ts'
import type { Part, Turn } from '../../providers/request-reader.ts'
import { messagesIn, type SourcedMessage, systemIn } from '../../providers/request-readers.ts'
import { SIGNATURE } from '../../providers/writer.ts'
import { NotCarried } from './not-carried.ts'

type AssistantContent = Extract<LanguageModelV4Message, { role: 'assistant' }>['content']

/** What the candidate itself said in the turn that made these calls, with the signatures that it wants back. */
export type Recall = (calls: ToolCall[]) => Fields[] | undefined

const SIGNED = new RegExp(
  `"(?:thoughtSignature|thought_signature|encrypted_content|signature)":"(?!${SIGNATURE})|"type":"redacted_thinking"`,
)
const THINKING = /thinking|reasoning|thought/i
/** A mark for the cache, or a change of the tools, which is read with them. */
const NOT_SAID = /^(?:cachePoint|tool_addition|tool_removal|text|)$/
const FORMATS: Record<string, string> = {
  pdf: 'application/pdf',
  mp3: 'audio/mpeg',
  txt: 'text/plain',
  md: 'text/plain',
}

/** Whether it sends back thinking that its model signed, which another model does not take. */
export function holdsSignedThinking(value: unknown): boolean {
  return SIGNED.test(stringifyJson(value ?? null))
}

/** The first text under a key of this name, at any depth. */
function textUnder(value: unknown, name: RegExp): string | undefined {
  for (const [key, member] of Object.entries(fields(value))) {
    const found = typeof member === 'string' && name.test(key) ? member : textUnder(member, name)
    if (found) return found
  }
  return undefined
}

/** The protocols nest a file in many ways, and use few names for its data and its type. */
function fileOf({ type, source }: Extract<Part, { kind: 'media' }>): LanguageModelV4FilePart {
  const block = source?.value
  const given = string(block) || textUnder(block, /^(?:data|bytes|(?:image_?|file_?)?ur[il]|file_data)$/i)
  if (given === undefined || /^(?!https?:|data:)\w+:|^https:\/\/generativelanguage\./.test(given))
    throw new NotCarried(`a file that only its provider holds`)
  if (/"citations":\{"enabled":true/.test(stringifyJson(block)))
    throw new NotCarried('a document to cite from')
  if (at(source!, 'source', 'type').value === 'text')
    return {
      type: 'file',
      mediaType: 'text/plain',
      data: { type: 'data', data: Buffer.from(given).toString('base64') },
    }
  const [, inUrl, encoded] = /^data:([^;,]*)[^,]*;base64,(.*)$/s.exec(given) ?? []
  const format = textUnder(block, /^format$/)
  const mediaType =
    inUrl ||
    textUnder(block, /^(?:media|mime)_?type$/i) ||
    (format ? (FORMATS[format] ?? `${type}/${format}`) : type === 'file' ? 'application/pdf' : type)
  const data = /^https?:/.test(given)
    ? { type: 'url' as const, url: new URL(given) }
    : { type: 'data' as const, data: encoded ?? given }
  return { type: 'file', mediaType, data, filename: textUnder(block, /^filename$/) }
}

function contentOf(parts: Part[]): (LanguageModelV4FilePart | LanguageModelV4TextPart)[] {
  return parts.flatMap((part): LanguageModelV4FilePart | LanguageModelV4TextPart | [] => {
    if (part.kind === 'media') return fileOf(part)
    return part.kind === 'text' && part.text ? { type: 'text', text: part.text } : []
  })
}

function resultOf({ parts, sources }: SourcedMessage): LanguageModelV4ToolResultOutput {
  const content = contentOf(parts)
  if (content.some(({ type }) => type === 'file')) return { type: 'content', value: content }
  const { is_error, status } = fields(fields(sources[0]?.value).toolResult ?? sources[0]?.value)
  const value = content.map((part) => fields(part).text).join('\n')
  return { type: is_error === true || status === 'error' ? 'error-text' : 'text', value }
}

const callsIn = (parts: Part[]): ToolCall[] =>
  parts.flatMap((part) => (part.kind === 'call' ? toolCallOf(part) : []))

/** Refuses what the messages leave out and the model would have seen. */
function checkRest(turns: Turn[], recall: Recall): void {
  const unread = (parts: Part[]): Located[] =>
    parts.flatMap((part) =>
      part.kind === 'other' ? part.source : part.kind === 'result' ? unread(part.parts) : [],
    )
  for (const { role, source, parts } of turns) {
    if (role !== 'user' && role !== 'system' && holdsSignedThinking(source.value) && !recall(callsIn(parts)))
      throw new NotCarried('thinking that another model signed')
    for (const { value } of role === 'other' ? [source] : unread(parts)) {
      const kind =
        string(fields(value).type) ||
        Object.keys(fields(value))
          .join(' ')
          .replace(/^text $/, '')
      if (!THINKING.test(kind) && !NOT_SAID.test(kind)) throw new NotCarried(`a block of the kind ${kind}`)
    }
  }
}

/** `idFor` gives a call an id that the candidate takes. */
export function promptOf(
  turns: Turn[],
  recall: Recall,
  idFor: (id: string) => string,
): LanguageModelV4Message[] {
  checkRest(turns, recall)
  const system = systemIn(turns)
  const prompt: LanguageModelV4Message[] = system ? [{ role: 'system', content: system }] : []
  // Gemini and Ollama may give no ids, and answer calls of one name in their order.
  const open: { given?: string; toolCallId: string; toolName: string }[] = []
  let count = 0

  function assistant({ parts }: SourcedMessage): AssistantContent {
    const calls = callsIn(parts)
    const own = recall(calls) ?? []
    const ownCalls = own.filter(({ type }) => type === 'tool-call')
    const thoughts = own.filter(({ type }) => type === 'reasoning')
    const text = parts.map((part) => (part.kind === 'text' ? part.text : '')).join('')
    return [
      ...thoughts.map(({ text, providerMetadata }) => ({
        type: 'reasoning',
        text,
        providerOptions: providerMetadata,
      })),
      ...(text ? [{ type: 'text', text }] : []),
      ...contentOf(parts.filter(({ kind }) => kind === 'media')),
      ...calls.map(({ id, name: toolName, arguments: input }, place) => {
        const toolCallId = idFor(id ?? (string(ownCalls[place]?.toolCallId) || `call_${++count}`))
        open.push({ given: id, toolCallId, toolName })
        return {
          type: 'tool-call',
          toolCallId,
          toolName,
          input,
          providerOptions: ownCalls[place]?.providerMetadata,
        }
      }),
    ] as AssistantContent
  }

  // Google's SDK keeps each chunk of a stream as a turn of its own.
  for (const message of messagesIn(
    turns.map((turn) => ({ ...turn, continues: turn.role === 'assistant' })),
  )) {
    if (message.role === 'user') prompt.push({ role: 'user', content: contentOf(message.parts) })
    else if (message.role === 'assistant') prompt.push({ role: 'assistant', content: assistant(message) })
    else {
      const { id, name } = message.call!
      const place = open.findIndex(({ given, toolName }) =>
        id && given ? given === id : !name || toolName === name,
      )
      if (place < 0) throw new NotCarried("a tool's result without its call")
      const { toolCallId, toolName } = open.splice(place, 1)[0]!
      const result = { type: 'tool-result' as const, toolCallId, toolName, output: resultOf(message) }
      const last = prompt.at(-1)
      if (last?.role === 'tool') last.content.push(result)
      else prompt.push({ role: 'tool', content: [result] })
    }
  }
  const said = prompt.filter(({ content }) => content.length > 0)
  if (said.at(-1)?.role === 'assistant') throw new NotCarried("the beginning of the model's answer")
  if (said.every(({ role }) => role === 'system')) throw new NotCarried('no message that llmh can read')
  return said
}
