import { createRequire } from 'node:module'
import { domainToASCII } from 'node:url'
import type { Ajv, AnySchema, ErrorObject, Options } from 'ajv'
import { messageOf } from '../../base/errors.ts'
import type { Path } from '../../base/json/json-path.ts'
import { isObject } from '../../base/json/json.ts'
import { badArgument } from '../arguments.ts'
import { show } from '../show.ts'

export interface Violation {
  path: Path
  message: string
}

type Validator = (value: unknown) => Violation[]

// Metrics are made synchronously, and ajv takes too long to load for every test to pay for it.
const require = createRequire(import.meta.url)

const WHERE = 'Metrics.jsonSchema'
const DRAFTS = { 'draft-07': 'ajv', '2020-12': 'ajv/dist/2020.js', '2019-09': 'ajv/dist/2019.js' }
// Notes that OpenAPI and the providers' dialects add. Any other unknown keyword is a slip that would check nothing.
const ANNOTATIONS = ['example', 'discriminator', 'externalDocs', 'xml', 'propertyOrdering']
const OPTIONS: Options = {
  allErrors: true,
  logger: false,
  ownProperties: true,
  allowMatchingProperties: true,
  strictTypes: false,
  strictTuples: false,
  multipleOfPrecision: 6,
  code: { regExp: Object.assign(toRegExp, { code: 'new RegExp' }) },
}
// The standard's formats that ajv-formats leaves out.
const MORE_FORMATS: Record<string, (text: string) => boolean> = {
  iri: (text) => !/\s/.test(text) && URL.canParse(text),
  'iri-reference': (text) => !/\s/.test(text) && URL.canParse(text, 'https://example.com'),
  'idn-hostname': (text) => /^[a-z\d][a-z\d.-]*$/.test(domainToASCII(text)),
  'idn-email': (text) => /^[^\s@]+@[^\s@]+$/.test(text),
}
const MOST_CACHED = 500

const checkers = new Map<string, Ajv>()
const validators = new Map<string, Validator>()

/** Patterns from other languages have escapes such as `\_`, which Unicode mode forbids. */
function toRegExp(pattern: string, flags: string): RegExp {
  try {
    return new RegExp(pattern, flags)
  } catch {
    return new RegExp(pattern)
  }
}

function addFormats(ajv: Ajv, text: string): void {
  const addUsual = require('ajv-formats') as (ajv: Ajv) => void
  addUsual(ajv)
  for (const [name, check] of Object.entries(MORE_FORMATS)) ajv.addFormat(name, check)
  // Zod writes formats of its own, each beside a pattern that does the checking.
  JSON.parse(text, (_key, each: unknown) => {
    const { format, pattern } = isObject(each) ? each : ({} as Record<string, unknown>)
    if (typeof format === 'string' && typeof pattern === 'string' && !ajv.formats[format])
      ajv.addFormat(format, true)
    return each
  })
}

function problemOf({ instancePath, keyword, params, message = 'is not valid' }: ErrorObject): Violation {
  const path = instancePath
    .split('/')
    .slice(1)
    .map((step) => (/^\d+$/.test(step) ? Number(step) : step.replaceAll('~1', '/').replaceAll('~0', '~')))
  const extra: unknown = params.additionalProperty ?? params.unevaluatedProperty
  if (typeof extra === 'string') return { path: [...path, extra], message: 'is not allowed' }
  if (keyword === 'required')
    return { path: [...path, String(params.missingProperty)], message: 'is required' }
  if (keyword === 'enum') return { path, message: `must be one of ${show(params.allowedValues)}` }
  if (keyword === 'const') return { path, message: `must be ${show(params.allowedValue)}` }
  return { path, message }
}

function compileAs(module: string, schema: AnySchema, text: string): Validator {
  const Draft = require(module) as typeof Ajv
  // One instance checks all schemas, as its meta-schema is slow to compile. Each gets its own, so that `$id`s cannot clash.
  const checker = checkers.get(module) ?? new Draft({ logger: false })
  checkers.set(module, checker)
  if (checker.validateSchema(schema) !== true)
    throw new Error(checker.errorsText(checker.errors?.slice(0, 1), { dataVar: 'schema' }))
  const ajv = new Draft({ ...OPTIONS, validateSchema: false })
  addFormats(ajv, text)
  const extensions = text.match(/(?<=")x-[\w-]+(?=":)/g) ?? []
  for (const keyword of new Set([...ANNOTATIONS, '$anchor', ...extensions])) {
    if (!ajv.RULES.keywords[keyword]) ajv.addKeyword(keyword)
  }
  const validate = ajv.compile(schema)
  return (value) => (validate(value) === true ? [] : (validate.errors ?? []).map(problemOf))
}

/** The draft that the schema declares, or else each in turn. */
function modulesFor(declared: unknown): string[] {
  if (declared === undefined) return Object.values(DRAFTS)
  const found = Object.entries(DRAFTS).find(
    ([draft]) => typeof declared === 'string' && declared.replace('draft-06', 'draft-07').includes(draft),
  )
  if (found !== undefined) return [found[1]]
  throw badArgument(WHERE, `$schema is ${show(declared)}. Use draft 7, 2019-09 or 2020-12.`)
}

function compile(text: string): Validator {
  const given = JSON.parse(text) as Record<string, unknown> | boolean
  // `$schema` only picks the draft, because ajv knows just one spelling of each address.
  const { $schema, $async: _async, ...rest } = isObject(given) ? given : ({} as Record<string, unknown>)
  const errors: unknown[] = []
  for (const module of modulesFor($schema)) {
    try {
      return compileAs(module, isObject(given) ? rest : given, text)
    } catch (error) {
      errors.push(error)
    }
  }
  const cause = messageOf(errors[0]).replace('strict mode: ', '')
  throw badArgument(WHERE, `the schema is broken: ${cause}. Mend or remove that part.`, errors[0])
}

export function compileSchema(schema: unknown): Validator {
  if (!isObject(schema) && typeof schema !== 'boolean') {
    throw badArgument(
      WHERE,
      `the schema must be a JSON Schema object or a Standard Schema, but is ${show(schema)}.`,
    )
  }
  let text: string
  try {
    text = JSON.stringify(schema)
  } catch (error) {
    throw badArgument(WHERE, 'the schema is not JSON. Where it holds itself, use $ref.', error)
  }
  const validator = validators.get(text) ?? compile(text)
  if (validators.size >= MOST_CACHED) validators.clear()
  validators.set(text, validator)
  return validator
}
