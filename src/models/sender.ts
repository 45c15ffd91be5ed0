import { elapsed, now, RealDate, sleep } from '../base/clock.ts'
import { LlmhError, messageOf } from '../base/errors.ts'
import { isJsonObject } from '../base/json/json.ts'
import { LIMITS, MOST_BODY_BYTES } from '../base/limits.ts'
import { credentialHeaders } from '../providers/build-request.ts'
import { fields, objects, string } from '../providers/fields.ts'
import { describeError } from '../providers/no-output.ts'
import type { Output } from '../providers/output.ts'
import { readOutput, streamEnding } from '../providers/read-reply.ts'
import { noteRequestSecrets } from '../secrets/secrets.ts'
import { decodeBody, encodeBody } from '../wire/body.ts'
import type { RecordedRequest, RecordedResponse } from '../wire/message.ts'
import { CallError } from './call-error.ts'

/** Google's errors hold a `RetryInfo` such as `{ retryDelay: '1.5s' }`. Some endpoints put the error in a list. */
function retryDelayIn(body: unknown): number {
  const details = objects([body].flat()).flatMap(({ error }) => objects(fields(error).details))
  const info = details.find((detail) => string(detail['@type']).endsWith('RetryInfo'))
  return Number.parseFloat(string(info?.retryDelay)) * 1000
}

/** The wait that a reply asks for, in milliseconds: `retry-after` holds seconds or a date. */
export function retryAfter(headers: Headers, body?: unknown): number | undefined {
  const seconds = headers.get('retry-after') ?? ''
  const waits = [
    Number.parseFloat(headers.get('retry-after-ms') ?? ''),
    /^\d+(?:\.\d+)?$/.test(seconds) ? Number(seconds) * 1000 : RealDate.parse(seconds) - now(),
    retryDelayIn(body),
  ]
  const wait = waits.find(Number.isFinite)
  return wait === undefined ? undefined : Math.max(0, wait)
}

/**
 * The request with `max_completion_tokens`, if `problem` says that `max_tokens` is not taken. Reasoning models
 * refuse it, and the name of an Azure deployment or of a gateway's model does not tell whether it is one.
 */
function withRenamedLimit(request: RecordedRequest, problem: string): RecordedRequest | undefined {
  if (!isJsonObject(request.json) || !request.url.includes('/chat/completions')) return undefined
  const { max_tokens: limit, ...rest } = request.json
  const isRefused =
    /max_tokens/.test(problem) && /max_completion_tokens|unsupported|not supported/i.test(problem)
  if (limit === undefined || !isRefused) return undefined
  return { ...request, json: { max_completion_tokens: limit, ...rest } }
}

export interface LiveReply {
  response: RecordedResponse
  output: Output
  durationMs: number
  /** The model answered only once `max_tokens` was sent as `max_completion_tokens`. */
  limitRenamed?: boolean
}

export type Translate = (signal: AbortSignal) => Promise<RecordedResponse>

/** Given where another provider answers in the request's protocol. */
interface Detour {
  host: string
  translate: Translate
}

export type Send<Reply = LiveReply> = (
  request: RecordedRequest,
  provider: string,
  detour?: Detour,
) => Promise<Reply>

interface Setback {
  problem: string
  waitMs?: number
}

const ATTEMPTS = 4
const FIRST_WAIT_MS = 250
const LONGEST_WAIT_MS = 300_000
const HOPELESS: Record<number, string> = {
  401: 'Check the key in the environment.',
  403: 'Check that the key may use this model.',
  404: 'Check the name of the model and the base URL.',
}

/** Throws where a needed key is missing. From here on the keys are hidden in every text. */
export function headersFor(request: RecordedRequest, provider: string): Headers {
  const given = {
    'content-type': 'application/json',
    ...request.headers,
    ...credentialHeaders(request, provider),
  }
  // The error of Headers would quote the value.
  const bad = Object.entries(given).find(([, value]) => /[^\t\x20-\x7e]/.test(value))
  if (bad !== undefined) {
    throw new LlmhError(
      'LLMH_NO_KEY',
      `The ${bad[0]} header would hold a line break or a character outside ASCII. Set the key again.`,
    )
  }
  const headers = new Headers(given)
  noteRequestSecrets(new URL(request.url), headers)
  return headers
}

async function readBody({ body }: Response): Promise<Uint8Array> {
  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    size += chunk.length
    if (size > MOST_BODY_BYTES) throw new Error(`its reply is larger than ${LIMITS.bodyMegabytes} MB`)
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}

async function fetchReply(
  request: RecordedRequest,
  headers: Headers,
  signal: AbortSignal,
): Promise<RecordedResponse> {
  const url = new URL(request.url)
  const body = new Uint8Array(encodeBody(request))
  // A redirect is not followed: it would take the key to a host that nobody named.
  const live = await fetch(url, { method: request.method, headers, body, signal, redirect: 'manual' })
  const read = decodeBody(await readBody(live), live.headers.get('content-type') ?? '', url)
  return { status: live.status, headers: Object.fromEntries(live.headers), ...read }
}

async function attempt(
  request: RecordedRequest,
  timeoutMs: number,
  provider: string,
  stop?: AbortSignal,
  detour?: Detour,
): Promise<LiveReply | Setback> {
  const url = detour ?? new URL(request.url)
  const send = detour?.translate ?? fetchReply.bind(undefined, request, headersFor(request, provider))
  const signal = AbortSignal.timeout(timeoutMs)
  const startedAt = elapsed()
  let response: RecordedResponse
  try {
    response = await send(stop ? AbortSignal.any([signal, stop]) : signal)
  } catch (error) {
    if (signal.aborted)
      throw new CallError(
        `${url.host} gave no whole reply within ${timeoutMs / 1000} s. Raise --timeout if it needs longer.`,
      )
    const cause = messageOf((error as Error).cause ?? error) || 'the connection failed'
    return {
      problem: `The call to ${url.host} failed: ${cause}. Check that the server is up, and the base URL.`,
    }
  }
  const durationMs = elapsed() - startedAt
  const { status } = response
  if (status >= 300 && status < 400)
    throw new CallError(
      `${url.host} redirects the call (status ${status}). Give the final address as --base-url.`,
      true,
    )
  let output: Output
  try {
    output = readOutput(request, response)
  } catch {
    const problem =
      status < 300
        ? `${url.host} replied with something that is no model's answer. Check the base URL.`
        : `${url.host} replied with ${describeError(response)}.`
    if (status === 408 || status === 429 || status >= 500)
      return { problem, waitMs: retryAfter(new Headers(response.headers), response.json) }
    const renamed = status === 400 && !detour ? withRenamedLimit(request, problem) : undefined
    if (renamed !== undefined)
      return { ...(await attempt(renamed, timeoutMs, provider, stop)), limitRenamed: true }
    throw new CallError(
      `${problem} ${HOPELESS[status] ?? ''}`.trim(),
      status in HOPELESS,
      status >= 400 ? { status, problem } : undefined,
    )
  }
  const broken = output.finishReason === 'error' || streamEnding(request, response) === 'unfinished'
  return broken
    ? { problem: `The reply from ${url.host} broke off before its end.` }
    : { response, output, durationMs }
}

/** Sends requests, and tries again what may pass. A wait that a reply asks for holds back all its calls, not one alone. */
export function createSender(timeoutMs: number, stop?: AbortSignal): Send {
  let resumeAt = 0
  return async (request, provider, detour) => {
    for (let count = 1; ; count++) {
      while (elapsed() < resumeAt && !stop?.aborted) await sleep(resumeAt - elapsed(), stop)
      const result = await attempt(request, timeoutMs, provider, stop, detour)
      if ('output' in result) return result
      stop?.throwIfAborted()
      const { problem, waitMs } = result
      if (waitMs !== undefined && waitMs > LONGEST_WAIT_MS) {
        throw new CallError(
          `${problem} It asks for a wait of ${Math.round(waitMs / 60_000)} minutes: run again then.`,
          true,
        )
      }
      if (waitMs !== undefined) resumeAt = Math.max(resumeAt, elapsed() + waitMs)
      if (count === ATTEMPTS) throw new CallError(problem)
      if (waitMs === undefined) await sleep(FIRST_WAIT_MS * 3 ** (count - 1), stop)
    }
  }
}
