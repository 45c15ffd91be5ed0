import { LlmhError } from '../../base/errors.ts'
import { isObject } from '../../base/json/json.ts'

/** One way for a call to go wrong. Give exactly one of the keys from `status` on. */
export interface Fault {
  /** Which request of the test fails, from 1. An SDK's retries count. Default: the next one. */
  call?: number
  /** How many requests in a row fail. `Infinity` outlasts any retries. Default 1. */
  times?: number
  /** With `status`: the error's message. Default: one that names the status. */
  message?: string
  /** With `status`: the seconds in `retry-after`. Default 0, so that retries do not wait. */
  retryAfter?: number
  /** An HTTP error from 400 to 599, in the provider's own shape. */
  status?: number
  /** No reply comes. `true` times out at once; a number stays silent for that many milliseconds first. */
  timeout?: true | number
  /** The connection is reset before a reply. */
  reset?: true
  /** The connection breaks after this many events of the real stream. */
  cutAfterEvents?: number
  /** The real reply's JSON breaks off halfway. In a stream, that of its middle event does. */
  brokenJson?: true
  /** The real answer hits the token limit: halfway for `true`, else after that many characters. */
  truncate?: true | number
  /** The model refuses, with this text or a standard one. */
  refusal?: true | string
}

type Rule = [accepts: (value: unknown) => boolean, expected: string]

const from = (least: number) => (value: unknown) => Number.isInteger(value) && (value as number) >= least
const isText = (value: unknown): boolean => typeof value === 'string' && value !== ''
const TRUE: Rule = [(value) => value === true, 'true']
const TRUE_OR_COUNT: Rule = [(value) => value === true || from(0)(value), 'true or a whole number from 0']

const KINDS: Record<string, Rule> = {
  status: [(value) => from(400)(value) && (value as number) < 600, 'a status from 400 to 599'],
  timeout: TRUE_OR_COUNT,
  reset: TRUE,
  cutAfterEvents: [from(0), 'a whole number from 0'],
  brokenJson: TRUE,
  truncate: TRUE_OR_COUNT,
  refusal: [(value) => value === true || isText(value), 'true or a text'],
}

const RULES = new Map<string, Rule>(
  Object.entries({
    ...KINDS,
    call: [from(1), 'a whole number from 1'],
    times: [(value) => value === Infinity || from(1)(value), 'a whole number from 1, or Infinity'],
    message: [isText, 'a text'],
    retryAfter: [(value) => Number.isFinite(value) && (value as number) >= 0, 'a number of seconds from 0'],
  } satisfies Record<string, Rule>),
)

export function badFault(cause: string): LlmhError {
  return new LlmhError('LLMH_BAD_FAULT', `injectFault: ${cause}.`)
}

export function checkFault(fault: unknown): void {
  if (!isObject(fault)) throw badFault('it needs an object, such as { status: 429 }')
  const keys = Object.keys(fault).filter((key) => fault[key] !== undefined)
  for (const key of keys) {
    const [accepts, expected] = RULES.get(key) ?? []
    if (!accepts) throw badFault(`"${key}" is unknown. The keys are ${[...RULES.keys()].join(', ')}`)
    if (!accepts(fault[key])) throw badFault(`"${key}" must be ${expected}`)
  }
  if (keys.filter((key) => key in KINDS).length !== 1) {
    throw badFault(`give exactly one of ${Object.keys(KINDS).join(', ')}`)
  }
  if (fault.status === undefined && (fault.message ?? fault.retryAfter) !== undefined) {
    throw badFault('"message" and "retryAfter" go with "status" only')
  }
}

/** The fault as it was written. */
export function describeFault(fault: Fault): string {
  const members = Object.entries(fault).filter(([, value]) => value !== undefined)
  const shown = members.map(([key, value]) => `${key}: ${isText(value) ? JSON.stringify(value) : value}`)
  return `{ ${shown.join(', ')} }`
}
