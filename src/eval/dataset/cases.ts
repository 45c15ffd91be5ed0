import { resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { LlmhError } from '../../base/errors.ts'
import { displayPath } from '../../base/files/paths.ts'
import { readRows } from '../../base/files/rows/read-rows.ts'
import { strayRows } from '../../base/files/rows/row.ts'
import { canonicalJson, isObject, parseJson, stringifyJson } from '../../base/json/json.ts'
import { sha256 } from '../../base/sha256.ts'
import { printable } from '../../base/terminal/printable.ts'
import { warn } from '../../scope/failures.ts'
import { excerpt, show } from '../show.ts'

type Values = Record<string, unknown>

export interface Case {
  id: string
  /** `cases.csv:12`, or `cases[3]`. */
  place: string
  values: Values
  /** What it asks, under whichever name. */
  question?: unknown
  /** What metrics are told that it asks. */
  input?: unknown
}

export interface CaseKind {
  /** The field that every case has, and that names one without an id. */
  subject: string
  columns: string[]
}

/** What a data set or a corpus may call its questions. */
export const QUESTION_FIELDS = ['prompt', 'promptText', 'question', 'input']

const QUESTIONS: CaseKind = { subject: 'input', columns: ['id', 'input', 'expected'] }

export function badCase(place: string, problem: string): LlmhError {
  return new LlmhError('LLMH_BAD_ROW', printable(`${place}: ${problem}`))
}

/** A column headed `Question` or `QUESTION` can also be read as `question`. */
function withLowerCaseNames(values: Values): Values {
  for (const [name, value] of Object.entries(values)) {
    if (!Object.hasOwn(values, name.toLowerCase()))
      Object.defineProperty(values, name.toLowerCase(), { value })
  }
  return values
}

async function rowsOf(
  source: unknown,
  root: string,
  kind: CaseKind,
): Promise<{ name: string; rows: Omit<Case, 'id'>[] }> {
  if (typeof source === 'string' || source instanceof URL) {
    const path = resolve(root, String(source).startsWith('file:') ? fileURLToPath(source) : String(source))
    const name = displayPath(path)
    const rows = await readRows(path, { columns: kind.columns })
    for (const warning of strayRows(path, rows, kind === QUESTIONS ? undefined : [])) warn(warning)
    return {
      name,
      rows: rows.map(({ line, values }) => ({
        place: `${name}:${line}`,
        values: withLowerCaseNames(values),
      })),
    }
  }
  if (!Array.isArray(source))
    throw badCase('cases', `a file's path or a list is needed, not ${show(source)}.`)
  const rows = source.map((values: unknown, index) => {
    if (isObject(values)) return { place: `cases[${index}]`, values }
    throw badCase(
      `cases[${index}]`,
      `a case must be an object, such as { ${kind.subject}: ${show(values)} }.`,
    )
  })
  return { name: 'cases', rows }
}

/** A name that outlives sorting the file and correcting `expected`: the input, with a hash if it is long. */
function derivedId(values: Values, field: string): string {
  const rest = Object.entries(values)
    .map(([name, value]) => [name.toLowerCase(), value] as const)
    .filter(([name]) => name !== 'id' && name !== 'expected')
  const subject = values[field] ?? (rest.length === 1 ? rest[0]?.[1] : Object.fromEntries(rest))
  const text =
    typeof subject === 'string' ? subject : canonicalJson(parseJson(stringifyJson(subject ?? null)))
  const short = excerpt(text.replace(/\s+/g, ' ').trim(), 50)
  return short === text && text !== '' ? text : `${short} ${sha256(text).slice(0, 6)}`.trim()
}

function givenId({ place, values: { id } }: Omit<Case, 'id'>): string | undefined {
  if (id === undefined || id === null || id === '') return undefined
  if (typeof id === 'string' || typeof id === 'number' || typeof id === 'bigint') return String(id)
  throw badCase(place, `id must be text or a number, but is ${show(id)}.`)
}

/**
 * A file's row has its question as both `input` and `prompt`. A judge's recorded request must not change, so metrics
 * are told of a question of another name only once it has been read as `input`.
 */
function withQuestion(given: Case, isFromFile: boolean): Case {
  const { values } = given
  const named = ['input', ...QUESTION_FIELDS].map((name) => values[name] ?? values[name.toLowerCase()])
  const each = { ...given, input: values.input, question: named.find((value) => value !== undefined) }
  const getters = { input: () => (each.input = each.question), prompt: () => each.question }
  for (const [name, get] of isFromFile && each.question !== undefined ? Object.entries(getters) : []) {
    const set = (value: unknown): unknown =>
      Object.defineProperty(values, name, { value, enumerable: true, writable: true })
    if (!(name in values)) Object.defineProperty(values, name, { get, set, configurable: true })
  }
  return each
}

/** The cases of a file, whose path is taken from `root`, or of a list. Each gets an id of its own. */
export async function readCases(source: unknown, root: string, kind = QUESTIONS): Promise<Case[]> {
  const { name, rows } = await rowsOf(source, root, kind)
  if (rows.length === 0) throw badCase(name, 'there are no cases, so nothing would be checked. Add one.')
  const { subject } = kind
  const hasSubjects = rows.some(({ values }) => values[subject] !== undefined)
  const seen = new Map<string, { place: string; count: number }>()
  return rows.map((row) => {
    if (hasSubjects && (row.values[subject] ?? undefined) === undefined)
      throw badCase(row.place, `this case has no ${subject}, though others have. Add one.`)
    const given = givenId(row)
    const id = given ?? derivedId(row.values, subject)
    const earlier = seen.get(id)
    if (earlier === undefined) seen.set(id, { place: row.place, count: 1 })
    else if (given !== undefined)
      throw badCase(row.place, `the id ${show(id)} is also used at ${earlier.place}. Change one.`)
    const each = { ...row, id: earlier === undefined ? id : `${id} #${++earlier.count}` }
    return kind === QUESTIONS ? withQuestion(each, !Array.isArray(source)) : each
  })
}
