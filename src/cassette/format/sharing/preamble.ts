// What an application sends unchanged with every call: its system prompt, its tools and its reply's schema.
import type { Entry } from './value-pool.ts'

const FIELDS = new Set([
  'system',
  'instructions',
  'systemInstruction',
  'system_instruction',
  'preamble',
  'tools',
  'functions',
  'toolConfig',
  'tool_config',
  'response_format',
  'format',
  'output_config',
  'output_format',
  'generationConfig',
  'safetySettings',
])
const ROLES = new Set<unknown>(['system', 'developer', 'SYSTEM'])

/** Those in a request's or a reply's JSON, each with a name for it. */
export function preambleOf(json: Entry | undefined): [name: string, value: Entry][] {
  return (json?.keys ?? []).flatMap((key, at): [string, Entry][] => {
    const value = json?.parts[at] as Entry
    if (FIELDS.has(key) || (key === 'text' && value.member('format'))) return [[key, value]]
    // A system message comes first, and looking no further keeps a long conversation cheap.
    return value.parts.slice(0, 8).flatMap((message) => {
      const content = ROLES.has(message.member('role')?.value) ? message.member('content') : undefined
      return content === undefined ? [] : [['system', content]]
    })
  })
}
