import { stringifyJson } from '../base/json/json.ts'
import { at, type Fields, firstOf, isGiven, type Located, members, string, textAt } from './fields.ts'

export type Part =
  | { kind: 'text'; text: string }
  | { kind: 'media'; source?: Located; type: string }
  /** A block that is no part of what is said, such as thinking. */
  | { kind: 'other'; source: Located }
  | { kind: 'call'; source: Located; id: string; name: string; arguments: unknown }
  | { kind: 'result'; source: Located; id: string; name: string; parts: Part[] }

/** One entry of a conversation, as the protocol divides it. `other` is no message, such as a reasoning item. */
export interface Turn {
  source: Located
  role: 'system' | 'user' | 'assistant' | 'other'
  parts: Part[]
  /** It is one message with the assistant's turn before it. */
  continues?: boolean
}

export interface OfferedTool {
  source: Located
  name: string
  description?: Located
  parameters?: Located
  builtIn?: boolean
}

/** A tool that is offered or withdrawn in the course of a conversation. */
export interface ToolChange {
  name: string
  isOffered: boolean
  /** Given where it is defined on the spot. */
  tool?: OfferedTool
}

/** What a protocol finds in a request. `inputOf` evens it out. */
export interface RequestReading {
  /** In the order in which the model sees them. */
  turns: Turn[]
  tools?: OfferedTool[]
  responseSchema?: Located
  /** The provider holds the earlier turns: up to the reply with this id, or in this conversation. */
  previousReply?: string
  conversation?: string
  /** It also holds the system prompt and the tools of the request that got `previousReply`. */
  inherits?: boolean
  toolChanges?: ToolChange[]
}

/** Reads the requests of one wire format. */
export interface RequestReader {
  provider: string
  /** The paths at which a request is in this format. */
  path?: RegExp
  /** Whether a body is in this format, where its path does not say. */
  fits?(body: Fields, path: string): boolean
  /** The dot paths that hold the turns and the tools, and so are no settings. */
  promptFields: string[]
  read(body: Located): RequestReading
}

export const textPart = (text: unknown): Part[] => (typeof text === 'string' ? [{ kind: 'text', text }] : [])

/** A value that a tool gave, as text. */
export function valuePart(value: unknown): Part[] {
  return textPart(value === undefined || typeof value === 'string' ? value : stringifyJson(value))
}

/** `kind` is a media type or a protocol's word for one, such as `image/png` or `input_audio`. */
export function mediaPart(kind: string, source?: Located): Part[] {
  return [{ kind: 'media', source, type: /^(?:input_)?(image|audio|video)/.exec(kind)?.[1] ?? 'file' }]
}

export function callPart(source: Located, id: unknown, name: unknown, given: unknown): Part[] {
  return [{ kind: 'call', source, id: string(id), name: string(name), arguments: given }]
}

export function resultPart(source: Located, id: unknown, name: unknown, parts: Part[]): Part[] {
  return [{ kind: 'result', source, id: string(id), name: string(name), parts }]
}

/** Content is a text, or blocks that `readBlock` reads. */
export function partsOf(content: Located, readBlock: (block: Located) => Part[]): Part[] {
  return members(content).flatMap((source): Part[] => {
    const parts = typeof source.value === 'string' ? textPart(source.value) : readBlock(source)
    if (parts.length === 0) return [{ kind: 'other', source }]
    return parts.map((part) => (part.kind === 'media' ? { ...part, source: part.source ?? source } : part))
  })
}

export function roleOf(message: Located): Turn['role'] {
  const role = textAt(message, 'role').toLowerCase()
  if (role === 'system' || role === 'developer') return 'system'
  return ['assistant', 'model', 'chatbot'].includes(role) ? 'assistant' : 'user'
}

/** The turn that a field holds, or none where the field is absent. */
export function turnAt(source: Located, role: Turn['role'], parts = textPart(source.value)): Turn[] {
  return isGiven(source) ? [{ source, role, parts }] : []
}

/** A tool of the application's. `declaration` has its name, its description and its schema. */
export function toolOf(source: Located, declaration: Located, ...schemaKeys: string[]): OfferedTool {
  return {
    source,
    name: textAt(declaration, 'name'),
    description: at(declaration, 'description'),
    parameters: firstOf(declaration, 'parameters', ...schemaKeys),
  }
}

/** A tool that the provider defines. */
export function builtInTool(source: Located, name?: string): OfferedTool {
  return { source, name: name ?? (textAt(source, 'name') || textAt(source, 'type')), builtIn: true }
}
