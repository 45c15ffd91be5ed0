import { stringifyJson } from '../../base/json/json.ts'
import type { Output } from '../../providers/output.ts'

/** The parts that are given, as text for a judge. */
export function materialOf(parts: Record<string, unknown>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(parts)
      .filter(([name, part]) => name === 'answer' || (part !== undefined && part !== ''))
      .map(([name, part]) => [name, typeof part === 'string' ? part : stringifyJson(part)]),
  )
}

/** Without their ids, which differ between any two replies. Nothing where no tool was called. */
export function toolsCalled({ toolCalls = [] }: Partial<Pick<Output, 'toolCalls'>> = {}): object | undefined {
  if (toolCalls.length === 0) return undefined
  return toolCalls.map(({ name, arguments: given }) => ({ name, arguments: given }))
}

/** A message's text and its tool calls as one text. */
export function withToolCalls(text: string, message?: Partial<Pick<Output, 'toolCalls'>>): string {
  const calls = toolsCalled(message)
  return calls === undefined ? text : `${text}\n\nTools called: ${stringifyJson(calls)}`.trimStart()
}
