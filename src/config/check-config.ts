import * as v from 'valibot'
import { messageOf } from '../base/errors.ts'
import { isFilledText, isObject } from '../base/json/json.ts'
import { everyMatch } from '../base/patterns.ts'
import {
  aFunction,
  amount,
  anything,
  describeFlaw,
  either,
  fieldsOf,
  filledText,
  findFlaw,
  fits,
  flag,
  is,
  listOf,
  oneOf,
  pattern,
  refined,
  type Schema,
} from '../base/schema.ts'
import { checkNotSecret } from '../secrets/not-secret.ts'
import { type Config, isMatchableHeader, MODES, SCRUBBER_NAMES, TOLERANCES, URL_PARTS } from './config.ts'
import { findServiceClash } from './services.ts'

const folder = is('the path of a folder', isFilledText)

export const MODE: Schema = v.pipe(
  anything,
  v.transform((value) => (isFilledText(value) ? value.trim().toLowerCase() : value)),
  oneOf(MODES),
)

const host = is(
  'host or host:port, such as gateway.example.com or localhost:4000',
  (value) => isFilledText(value) && !/[/@?#]/.test(value) && URL.canParse(`http://${value.trim()}`),
)
export const HOSTS: Schema = listOf(host, 'a list of hosts')

function brokenPattern(value: string | RegExp): string | undefined {
  try {
    everyMatch(value)
    return undefined
  } catch (error) {
    return `is a broken pattern. ${messageOf(error)}`
  }
}

const scrubber = v.lazy((value) =>
  typeof value === 'function' || fits(pattern, value)
    ? anything
    : oneOf(SCRUBBER_NAMES, `a scrubber, a regular expression or one of ${SCRUBBER_NAMES.join(', ')}`),
)
const variable = is(
  'the name of a variable, such as OPENAI_API_KEY',
  (value) => isFilledText(value) && /^(?:\w+|\.{3})$/.test(value),
)
const notSecret = is(
  'a name or a regular expression',
  (value) => (isFilledText(value) && /[a-z]/i.test(value)) || fits(pattern, value),
)

const FIELDS: Record<keyof Config, Schema> = {
  cassettesDir: folder,
  goldenDir: folder,
  mode: MODE,
  hosts: HOSTS,
  services: v.pipe(
    is(
      "names with their hosts, such as { weather: 'api.weather.example' }",
      (value) => isObject(value) && Object.keys(value).every(isFilledText),
    ),
    v.record(v.string(), host) as Schema,
  ),
  mcpCommands: v.pipe(
    is(
      "names with a part of their commands, such as { files: 'server-filesystem' }",
      (value) => isObject(value) && Object.keys(value).every(isFilledText),
    ),
    v.record(
      v.string(),
      either('a part of a command, or a regular expression', filledText, pattern),
    ) as Schema,
  ),
  readOnlyTools: listOf(filledText, 'a list of names of tools'),
  ignoreHosts: HOSTS,
  ignoreFields: listOf(
    is('a dot path, such as metadata.user_id', (value) => isFilledText(value) && /[^.[\]]/.test(value)),
    'a list of dot paths',
  ),
  ignorePatterns: listOf(
    refined(either('a regular expression', filledText, pattern), brokenPattern),
    'a list of regular expressions',
  ),
  tolerate: listOf(oneOf(TOLERANCES), `a list of ${TOLERANCES.join(', ')}`),
  clock: oneOf(['real', 'recorded']),
  matchHeaders: listOf(
    is('the name of a header that holds no credential', isMatchableHeader),
    'a list of header names',
  ),
  matchUrl: listOf(oneOf(URL_PARTS), `a list of ${URL_PARTS.join(', ')}`),
  scrub: v.lazy((value) => (Array.isArray(value) ? listOf(scrubber) : scrubber)),
  notSecret: listOf(refined(notSecret, checkNotSecret), 'a list of names or regular expressions'),
  onBeforeRecord: aFunction,
  keepHeaders: listOf(filledText, 'a list of header names'),
  placeholderKeys: v.lazy((value) =>
    value === false ? anything : listOf(variable, 'a list of variable names, or false'),
  ),
  testName: is('a function from a title to a title', (value) => typeof value === 'function'),
  noOverwrite: flag,
  failOnUnused: flag,
  pace: amount,
}

export const SETTINGS = Object.keys(FIELDS)
const CONFIG = fieldsOf('a setting', {}, FIELDS)

/** The first key that is unknown or has a wrong value, with a sentence about it. */
export function findConfigFlaw(config: object): { key: string; message: string } | undefined {
  const flaw = findFlaw(CONFIG, config)
  if (flaw !== undefined) return { key: String(flaw.path[0]), message: describeFlaw(flaw, 'The config') }
  const clash = findServiceClash(config)
  return clash === undefined ? undefined : { key: 'services', message: clash }
}
