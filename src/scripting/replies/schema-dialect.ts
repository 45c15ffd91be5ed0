import { isObject } from '../../base/json/json.ts'
import type { Fields } from '../../providers/fields.ts'

const MAPS = /^(?:properties|patternProperties|\$defs|definitions|defs|dependentSchemas)$/
const NESTED =
  /^(?:items|prefixItems|additional(?:Items|Properties)|contains|propertyNames|(?:all|any|one)Of|not|if|then|else)$/
const SIZES = /^(?:min|max)(?:Items|Length|Properties)$/

/** A copy of a schema with `change` applied to it and to each schema in it. */
export function mapSchemas(schema: unknown, change: (schema: Fields) => Fields): unknown {
  if (Array.isArray(schema)) return schema.map((each) => mapSchemas(each, change))
  if (!isObject(schema)) return schema
  const members = Object.entries(schema).map(([key, value]) => {
    if (NESTED.test(key)) return [key, mapSchemas(value, change)]
    if (!MAPS.test(key) || !isObject(value)) return [key, value]
    return [
      key,
      Object.fromEntries(Object.entries(value).map(([name, each]) => [name, mapSchemas(each, change)])),
    ]
  })
  return change(Object.fromEntries(members) as Fields)
}

/**
 * Draft 2020-12 for older drafts and Gemini's dialect, which have types in capitals, sizes as text,
 * `nullable`, exclusive bounds as flags, and tuples as a list of `items`.
 */
export function asJsonSchema(schema: unknown): unknown {
  return mapSchemas(schema, ({ $schema: _draft, $async: _async, id: _id, nullable, ...own }) => {
    for (const [key, value] of Object.entries(own)) {
      if (SIZES.test(key) || typeof value === 'bigint') own[key] = Number(value)
    }
    if (typeof own.type === 'string') own.type = own.type.toLowerCase()
    if (own.type === 'type_unspecified') delete own.type
    if (/^(?:integer|number)$/.test(String(own.type)) && Array.isArray(own.enum))
      own.enum = own.enum.map((each) => (typeof each === 'string' ? Number(each) : each))
    if (nullable === true && typeof own.type === 'string') own.type = [own.type, 'null']
    for (const [flag, bound] of [
      ['exclusiveMinimum', 'minimum'],
      ['exclusiveMaximum', 'maximum'],
    ] as const) {
      if (own[flag] === true) own[flag] = own[bound]
      else if (own[flag] === false) delete own[flag]
    }
    return Array.isArray(own.items) ? { ...own, prefixItems: own.items, items: own.additionalItems } : own
  })
}
