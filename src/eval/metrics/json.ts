import { types } from 'node:util'
import { formatPath, parsePath } from '../../base/json/json-path.ts'
import {
  canonicalJson,
  isObject,
  type Json,
  parseJson,
  stringifyJson,
  tryParseJson,
} from '../../base/json/json.ts'
import { lookAlikeNote } from '../../text/look-alikes.ts'
import { badArgument, need } from '../arguments.ts'
import { notFound } from '../forbidding.ts'
import { lostInJson } from '../lost-in-json.ts'
import { defineMetric, failed, type Metric, PASSED, type Verdict } from '../metric.ts'
import { show } from '../show.ts'
import { compileSchema, type Violation } from './compile-schema.ts'

type Issues = readonly { message: string; path?: readonly (PropertyKey | { key: PropertyKey })[] }[]

/** The interface that Zod, Valibot and ArkType share: https://standardschema.dev */
interface StandardSchema {
  '~standard': { validate(value: unknown): { issues?: Issues } | Promise<{ issues?: Issues }> }
}

const MOST_PROBLEMS = 3

function notJson(text: string): Verdict {
  return failed(
    text.includes('```')
      ? 'the text is not JSON: it has a Markdown code fence'
      : `the text is not JSON: ${show(text, 40)}`,
  )
}

function verdictOn(problems: Violation[]): Verdict {
  if (problems.length === 0) return PASSED
  const shown = problems
    .slice(0, MOST_PROBLEMS)
    .map(({ path, message }) => `${formatPath(path) || 'the top level'}: ${message}`)
  if (problems.length > MOST_PROBLEMS) shown.push(`and ${problems.length - MOST_PROBLEMS} more`)
  return failed(shown.join('; '))
}

function standardValidator(schema: StandardSchema): (value: unknown) => Promise<Violation[]> {
  return async (value) => {
    const { issues = [] } = await schema['~standard'].validate(value)
    return issues.map(({ message, path = [] }) => ({
      message,
      path: path
        .map((step) => (typeof step === 'object' ? step.key : step))
        .map((key) => (typeof key === 'number' ? key : String(key))),
    }))
  }
}

/**
 * The whole text is JSON that fits the schema: a JSON Schema of draft 7, 2019-09 or 2020-12, or a
 * Standard Schema such as Zod's.
 * @example Metrics.jsonSchema({ type: 'object', required: ['email'] })
 */
export function jsonSchema(schema: object | boolean): Metric {
  const isStandard = Object(schema) === schema && '~standard' in (schema as object)
  const validate = isStandard ? standardValidator(schema as StandardSchema) : compileSchema(schema)
  const title =
    !isStandard && isObject(schema) && typeof schema.title === 'string' ? show(schema.title, 40) : undefined
  return defineMetric('JSONSchema', title, (text) => {
    let value: unknown
    try {
      value = JSON.parse(text)
    } catch {
      return notJson(text)
    }
    const problems = validate(value)
    return types.isPromise(problems) ? problems.then(verdictOn) : verdictOn(problems)
  })
}

function stepInto(value: Json, step: string): Json | undefined {
  if (Array.isArray(value) && /^-\d+$/.test(step)) return value.at(Number(step))
  // A list's own `length` can be asked for too.
  return typeof value === 'object' && value !== null && Object.hasOwn(value, step)
    ? (value as Record<string, Json>)[step]
    : undefined
}

/**
 * The text is JSON, and the value at a dot path equals `expected`. The order of keys does not matter.
 * @example Metrics.jsonPath('items.0.sku', 'A-17')
 */
export function jsonPath(path: string, expected: unknown): Metric {
  need('Metrics.jsonPath', 'path', path, 'a string')
  const written = stringifyJson(expected) as string | undefined
  if (written === undefined || lostInJson(expected) !== undefined)
    throw badArgument('Metrics.jsonPath', `expected must be a JSON value, but is ${show(expected)}.`)
  const wanted = canonicalJson(parseJson(written))
  const steps = parsePath(path.replace(/^\$(?=[.[]|$)/, ''))
  return defineMetric(`JsonPath(${path})`, `= ${show(expected, 40)}`, (text, context) => {
    let value = tryParseJson(text)
    if (value === undefined) return notJson(text)
    for (const [index, step] of steps.entries()) {
      const next = stepInto(value, step)
      if (next === undefined)
        return failed(`${steps.slice(0, index + 1).join('.')} is missing from ${show(value)}`)
      value = next
    }
    const got = canonicalJson(value)
    if (got === wanted) return PASSED
    return notFound(`expected ${show(expected)}, got ${show(value)}`, lookAlikeNote(got, wanted), context)
  })
}
