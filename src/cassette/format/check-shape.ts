import * as v from 'valibot'
import { isObject } from '../../base/json/json.ts'
import { rememberLast } from '../../base/memo.ts'
import {
  amount,
  anObject,
  anything,
  fieldsOf,
  flag,
  is,
  listOf,
  oneOf,
  refined,
  type Schema,
  text,
} from '../../base/schema.ts'
import { CUTS, PATH_ROLES, TOOL_KINDS } from '../../wire/interaction.ts'

const fields = (required: Record<string, Schema>, optional: Record<string, Schema>): Schema =>
  fieldsOf('a field of a cassette', required, optional)

function withOneOf(keys: string[], schema: Schema): Schema {
  return refined<object>(schema, (value) => {
    const present = keys.filter((key) => key in value)
    return present.length > 1 && `has both ${present.join(' and ')}, and can have only one`
  })
}

const time = is('an ISO 8601 time', (value) => typeof value === 'string' && !Number.isNaN(Date.parse(value)))
const bytes = is('a reference to a blob', (value) => ArrayBuffer.isView(value))
const headers = is(
  'header names with one line of Latin-1 text each',
  (value) =>
    isObject(value) &&
    Object.entries(value).every(
      ([name, each]) =>
        /^[\w!#$%&'*+.^`|~-]+$/.test(name) && typeof each === 'string' && /^[\t -\u00FF]*$/.test(each),
    ),
)
const status = is(
  'an HTTP status',
  (value) => value === 0 || (Number.isInteger(value) && /^[2-5]\d\d$/.test(String(value))),
)
const isUrl = rememberLast((href) => URL.canParse(href))
const url = is('a whole URL', (value) => typeof value === 'string' && isUrl(value))
const body = { headers, json: anything, text, bytes }
const BODIES = ['json', 'text', 'bytes', 'form', 'events']

const request = fields(
  { method: text, url },
  {
    ...body,
    within: text,
    form: listOf(fields({ name: text }, { filename: text, type: text, text, bytes })),
  },
)

const response = fields(
  { status },
  {
    ...body,
    answer: anything,
    framing: oneOf(['sse', 'sse-crlf', 'ndjson', 'json-array', 'aws-event-stream']),
    events: listOf(withOneOf(['data', 'raw'], fields({}, { event: text, data: text, raw: text }))),
  },
)

export const METADATA: Schema = fields(
  { recordedAt: time, durationMs: amount },
  {
    tool: oneOf(TOOL_KINDS),
    eventsAtMs: listOf(amount),
    cutShort: oneOf(CUTS),
    order: listOf(amount),
    leftAt: fields({ events: amount }, { unasked: flag }),
    standIns: v.pipe(
      anObject,
      v.record(
        v.string(),
        v.union([text, fields({ header: anything, claims: anything, signature: text }, {})]),
      ) as Schema,
    ),
    cookies: listOf(
      is('one line of Latin-1 text', (value) => typeof value === 'string' && /^[\t -\u00FF]*$/.test(value)),
    ),
    networkError: text,
    attempts: amount,
    late: flag,
    shared: flag,
    usedBy: text,
    now: refined<unknown[]>(listOf(time), (times) => times.length !== 2 && 'must be two times'),
    uuids: listOf(text),
    paths: v.pipe(anObject, v.record(v.string(), oneOf(PATH_ROLES)) as Schema),
    server: url,
    rules: amount,
    hiding: amount,
    credentials: amount,
    returned: amount,
    login: text,
    metric: flag,
    amended: flag,
    run: text,
  },
)

/** A call, as read from a file or as a hook returned it. */
export const CALL: Schema = fields(
  { request: withOneOf(BODIES, request), response: withOneOf(BODIES, response), metadata: METADATA },
  {},
)

/** A whole file, less its calls. */
export const FILE: Schema = fields(
  { version: anything, calls: listOf(anything) },
  { test: text, shared: anObject },
)
