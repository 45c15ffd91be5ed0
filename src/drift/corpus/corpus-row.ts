import { distance } from 'fastest-levenshtein'
import { messageOf } from '../../base/errors.ts'
import { sha256 } from '../../base/sha256.ts'
import { QUESTION_FIELDS } from '../../eval/dataset/cases.ts'
import { type Check, toRegExp } from './check.ts'

export interface CorpusPrompt extends Check {
  id: string
  taskType: string
  prompt: string
}

type Values = Record<string, unknown>
type Refuse = (problem: string) => never

const ID = ['id', 'promptId']
const TASK_TYPE = ['taskType', 'task', 'type', 'category']
export const COLUMNS = [...ID, ...TASK_TYPE, ...QUESTION_FIELDS, 'expected', 'pattern', 'forbidden', 'refuse']

/** Other columns are the user's own notes, but a misspelt one would silently drop a check. */
function refuseMisspelling(values: Values, refuse: Refuse): void {
  for (const name of Object.keys(values).filter((each) => !COLUMNS.includes(each))) {
    const meant = COLUMNS.find((column) => column.length > 5 && distance(name.toLowerCase(), column.toLowerCase()) <= 2)
    if (meant !== undefined && !(meant in values)) refuse(`"${name}" is not a field of a corpus. Did you mean "${meant}"?`)
  }
}

function textOf(name: string, value: unknown, refuse: Refuse): string | undefined {
  if (value === undefined || value === null) return undefined
  if (typeof value === 'object') refuse(`"${name}" must be text. Put it in quotes.`)
  return `${value as string}`.trim() || undefined
}

function patternOf(name: string, values: Values, refuse: Refuse): string | undefined {
  const text = textOf(name, values[name], refuse)
  try {
    if (text !== undefined) toRegExp(text)
  } catch (error) {
    refuse(`"${name}" does not compile (${messageOf(error)}). Mend it, or use "expected" for plain text.`)
  }
  return text
}

function refusalOf(values: Values, refuse: Refuse): boolean | undefined {
  const text = textOf('refuse', values.refuse, refuse)
  if (text === undefined) return undefined
  if (!/^(?:true|yes|y|1|false|no|n|0)$/i.test(text)) refuse(`"refuse" must be true or false, not "${text}".`)
  return /^[ty1]/i.test(text)
}

export function toCorpusPrompt(values: Values, refuse: Refuse): CorpusPrompt {
  refuseMisspelling(values, refuse)
  const first = (names: string[]): string | undefined =>
    names.reduce<string | undefined>((found, name) => found ?? textOf(name, values[name], refuse), undefined)
  const prompt = first(QUESTION_FIELDS) ?? refuse('this row has no "prompt". Give it one, or remove the row.')
  const expected = [values.expected].flat().flatMap((each) => textOf('expected', each, refuse) ?? [])
  return {
    id: first(ID) ?? sha256(prompt).slice(0, 12),
    taskType: first(TASK_TYPE) ?? 'general',
    prompt,
    expected: expected.length > 0 ? expected : undefined,
    pattern: patternOf('pattern', values, refuse),
    forbidden: patternOf('forbidden', values, refuse),
    refuse: refusalOf(values, refuse),
  }
}
