import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Ajv2020 } from 'ajv/dist/2020.js'
import addFormats from 'ajv-formats'
import fc from 'fast-check'
import { valueFor } from '../../src/scripting/replies/schema-values.ts'

const ajv = addFormats(new Ajv2020({ strict: false, multipleOfPrecision: 6 }))
const object = (properties, more = {}) => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
  ...more,
})
const FORMATS = ['date', 'time', 'date-time', 'duration', 'email', 'uri', 'uuid', 'ipv4', 'ipv6', 'hostname']

const range = (type, low, high, least) =>
  fc
    .tuple(fc.integer({ min: least, max: 8 }), fc.nat(5), fc.boolean(), fc.boolean())
    .map(([from, more, hasLow, hasHigh]) => ({
      type,
      ...(hasLow && { [low]: from }),
      ...(hasHigh && { [high]: from + more }),
    }))
const { schema: schemas } = fc.letrec((tie) => ({
  schema: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(
      range('integer', 'minimum', 'maximum', -8),
      range('number', 'minimum', 'maximum', -8),
      range('string', 'minLength', 'maxLength', 0),
      fc.constantFrom(...FORMATS).map((format) => ({ type: 'string', format })),
      fc.constantFrom(
        { type: 'boolean' },
        { enum: ['a', 2, null] },
        { const: 'x' },
        { type: ['string', 'null'] },
        { type: 'string', pattern: '^[A-Z]{2}-\\d{4}$' },
        { type: 'number', exclusiveMinimum: 0, exclusiveMaximum: 1 },
        { type: 'number', multipleOf: 0.01 },
        { type: 'integer', minimum: 5000 },
        { type: 'integer', maximum: -5000 },
        { type: 'array', items: { enum: [1, 2, 3] }, minItems: 3, uniqueItems: true },
        { type: 'array', prefixItems: [{ type: 'string' }, { type: 'integer' }], items: false, minItems: 2 },
        { type: 'object', additionalProperties: { type: 'integer' } },
      ),
    ),
    fc
      .dictionary(fc.constantFrom('id', 'type', 'items', 'nullable', 'properties'), tie('schema'), {
        maxKeys: 4,
      })
      .map((properties) => object(properties, { additionalProperties: false })),
    fc
      .tuple(range('array', 'minItems', 'maxItems', 0), tie('schema'))
      .map(([list, items]) => ({ ...list, items })),
    fc.array(tie('schema'), { minLength: 1, maxLength: 2 }).map((anyOf) => ({ anyOf })),
  ),
}))

test('a made-up value fits its schema, and is the same each time', () => {
  const property = fc.property(schemas, (schema) => {
    const value = valueFor(schema, 'the response')
    assert.ok(ajv.validate(schema, value), JSON.stringify(value))
    assert.deepEqual(valueFor(schema, 'the response'), value)
  })
  fc.assert(property, { seed: 1, numRuns: 120 })
})

test('values are ordinary ones where the schema allows it', () => {
  const { id, price, name, tags, note, ...rest } = valueFor(
    {
      type: 'object',
      properties: {
        id: { type: 'integer', minimum: -Number.MAX_SAFE_INTEGER, maximum: Number.MAX_SAFE_INTEGER },
        price: { type: 'number' },
        name: { type: 'string' },
        tags: { type: 'array', items: { type: 'string' } },
        note: { anyOf: [{ type: 'null' }, { type: 'string' }] },
      },
    },
    'the response',
  )
  for (const number of [id, price]) assert.ok(Number.isInteger(number) && number >= 1 && number <= 100)
  for (const filled of [name, tags, note]) assert.ok(filled.length > 0)
  assert.deepEqual(rest, {})
})

test('recursive schemas end, and the dialects of Gemini and of older drafts are understood', () => {
  const node = object({
    name: { type: 'string' },
    children: { type: 'array', items: { $ref: '#/$defs/node' } },
    next: { anyOf: [{ $ref: '#/$defs/node' }, { type: 'null' }] },
  })
  const trees = [
    { $defs: { node }, ...object({ root: { $ref: '#/$defs/node' } }) },
    object({ children: { type: 'array', items: { $ref: '#' } } }),
  ]
  for (const tree of trees) assert.ok(ajv.validate(tree, valueFor(tree, 'the response')))
  const gemini = {
    type: 'ARRAY',
    minItems: '2',
    maxItems: '2',
    items: { type: 'INTEGER', enum: ['7'], nullable: true },
  }
  assert.deepEqual(valueFor(gemini, 'the response'), [7, 7])
  const older = {
    $schema: 'http://json-schema.org/draft-07/schema#',
    definitions: { one: { type: 'integer', minimum: 0, exclusiveMinimum: true, maximum: 1 } },
    type: 'array',
    items: [{ const: 'a' }, { $ref: '#/definitions/one' }],
    minItems: 2,
    maxItems: 2,
  }
  assert.deepEqual(valueFor(older, 'the response'), ['a', 1])
})

test('a schema that nothing fits, or that is broken or huge, is named with its fault', () => {
  const cases = [
    [
      object({ count: { type: 'integer', minimum: 5, maximum: 2 } }),
      /no value that fits the schema of the tool "find": \/count must be/,
    ],
    [object({ name: { type: 'string', minLength: 5, maxLength: 2 } }), /\/name must NOT have/],
    [object({ never: false }), /no value that fits the schema of the tool "find"/],
    [object({ self: { $ref: '#' } }), /no value that fits the schema of the tool "find"/],
    [object({ a: { $ref: '#/$defs/gone' } }), /the tool "find" is broken: .*#\/\$defs\/gone/],
    [object({ a: { $ref: 'http://127.0.0.1:9/a.json' } }), /is broken: can't resolve reference/],
    [object({ a: { type: 'text' } }), /is broken: .*text/],
    [{ type: 'array', minItems: 1e9 }, /has a minItems above 10000/],
  ]
  for (const [schema, message] of cases)
    assert.throws(() => valueFor(schema, 'the tool "find"'), { code: 'LLMH_BAD_SCRIPT', message })
})
