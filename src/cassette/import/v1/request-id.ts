import { isObject, stringifyJson } from '../../../base/json/json.ts'
import { sha256 } from '../../../base/sha256.ts'
import type { Form } from './request-forms.ts'

/** What the two packages do differently when they hash a request. */
interface Language {
  compareTools: (a: string, b: string) => number
  keysOf: (value: object) => string[]
  number: (value: number) => string
}

const byCodePoint = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b))

export const PYTHON: Language = {
  compareTools: byCodePoint,
  keysOf: (value) => Object.keys(value).sort(byCodePoint),
  number: (value) =>
    value !== 0 && Math.abs(value) < 1e-4 ? value.toExponential().replace(/-(\d)$/, '-0$1') : String(value),
}

export const TYPESCRIPT: Language = {
  compareTools: (a, b) => a.localeCompare(b, 'en'),
  // The sorted keys went into an object, which moves those that look like integers to the front.
  keysOf: (value) =>
    Object.keys(
      Object.fromEntries(
        Object.keys(value)
          .sort()
          .map((key) => [key, null]),
      ),
    ),
  number: String,
}

function serialise(value: unknown, language: Language): string {
  if (typeof value === 'number') return language.number(value)
  if (Array.isArray(value)) return `[${value.map((each) => serialise(each, language)).join(',')}]`
  if (!isObject(value)) return stringifyJson(value ?? null)
  const members = language
    .keysOf(value)
    .map((key) => `${JSON.stringify(key)}:${serialise(value[key], language)}`)
  return `{${members.join(',')}}`
}

export function withSortedTools(form: Form, language: Language): Form {
  return { ...form, tools: form.tools?.toSorted((a, b) => language.compareTools(a.name, b.name)) ?? null }
}

export function idOf(form: Form, language: Language): string {
  return `sha256:${sha256(serialise(withSortedTools(form, language), language))}`
}
