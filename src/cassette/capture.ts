import { bodyTooLarge, MOST_BODY_BYTES } from '../base/limits.ts'
import { rememberLast } from '../base/memo.ts'
import type { CaptureRules } from '../config/config.ts'
import { hideAccountIds, withoutOwner } from '../providers/account-ids.ts'
import { answerHeaders } from '../providers/request-identity.ts'
import { decoded } from '../secrets/find-in-text.ts'
import { findInBody, findInJson, findInText } from '../secrets/find.ts'
import { applyScrubbers, type HiddenValue, HidingPass } from '../secrets/hiding.ts'
import { hasMark, REDACTED } from '../secrets/marks.ts'
import { isSecretParameter, isSigningParameter } from '../secrets/names.ts'
import type { Secrets } from '../secrets/secrets.ts'
import { keysIn } from '../secrets/shapes.ts'
import { decodeWhole, readForm, refuseDeepJson } from '../wire/body.ts'
import type { Metadata } from '../wire/interaction.ts'
import {
  type Body,
  isToolUrl,
  originOf,
  type RecordedRequest,
  type RecordedResponse,
  type WireRequest,
} from '../wire/message.ts'
import { rewriteRequest, rewriteResponse } from '../wire/rewrite.ts'
import { noteOnceHidden } from './legacy/released-hiding.ts'

// What a client acts on. The others name the account, change with each call, or describe the old connection.
const KEPT_HEADER =
  /^(?:content-type|content-disposition|location|operation-location|retry-after(?:-ms)?|x-should-retry|(?:x-)?request-id|x-amzn-(?:errortype|requestid|bedrock-.+)|x-goog-upload-(?:url|status))$/
const NEVER_KEPT = /^(?:content-encoding|content-length|transfer-encoding|date|set-cookie)$/

/** What hiding did to a request. */
export interface Hidden {
  /** How many values it held that another machine may lack. */
  credentials: number
  /** How many of all that it held are surely credentials. */
  sure?: number
  /** How many credentials it held that an earlier reply had brought. */
  returned?: number
  /** For a tool: the mark of the token, brought by an earlier reply, with which it logs in. */
  login?: string
  /** The request before its text was scrubbed, where that changed it. It is let go once the call is noted. */
  original?: RecordedRequest
  /** The path and the query as they were sent. */
  path?: string
  search?: string
  /** Let go with `original`. */
  values?: HiddenValue[]
}

const hiddenIn = new WeakMap<RecordedRequest, Hidden>()

/** For a reply that `captureResponse` gave: what it hid, and the body that held it. */
export const hiddenInReply: WeakMap<RecordedResponse, { body: Body; values: HiddenValue[] }> = new WeakMap()

/** What a stored call notes of its request, which must be as `captureRequest` gave it. */
export function describeHidden(
  request: RecordedRequest,
): Pick<Metadata, 'credentials' | 'returned' | 'login'> {
  const { credentials, returned = 0, login } = whatWasHidden(request)
  return {
    ...(credentials > 0 && { credentials }),
    ...(returned > 0 && { returned }),
    ...(login && { login }),
  }
}

/** For a request that `captureRequest` gave. */
export function whatWasHidden(request: RecordedRequest): Hidden {
  return hiddenIn.get(request) ?? { credentials: 0 }
}

const withoutAccount = rememberLast((href) => {
  const url = new URL(href)
  return originOf(url) + (isToolUrl(href) ? url.pathname : hideAccountIds(url.pathname))
})

/** One that a reply brought is there in every replay, and so is its mark. */
function isOwnCredential(value: string, secrets: Secrets): boolean {
  const pass = new HidingPass(secrets)
  return pass.change(value) === REDACTED && pass.varying > 0
}

/** A credential is left out whole, since a URL that is built without one may lack its parameter. */
function withoutCredentials(url: URL, secrets: Secrets): string {
  const query = url.search
    .slice(1)
    .split('&')
    .filter((pair) => {
      const [name = '', value = ''] = pair.split(/=(.*)/s).map(decoded)
      if (!isSecretParameter(name)) return pair !== ''
      return !isSigningParameter(name) && !isOwnCredential(value, secrets)
    })
  // The path of a signed URL names its account, as it does in the reply that gave the URL.
  const isSigned = [...url.searchParams].some(
    ([name, value]) => /\b(?:sig|signature)$/i.test(name) && hasMark(secrets.hide(value)),
  )
  const address = isSigned ? originOf(url) + hideAccountIds(url.pathname) : withoutAccount(url.href)
  return address + (query.length > 0 ? `?${query.join('&')}` : '')
}

function requestBody({ url, headers, body }: WireRequest): Body {
  if (body.length > MOST_BODY_BYTES) throw bodyTooLarge('request', url)
  const form = readForm(body, headers.get('content-type') ?? '')
  // Some clients send JSON as text/plain, and a request's exact bytes are never needed again.
  return form === undefined ? decodeWhole(body, 'application/json') : { form }
}

function noteCredentials({ url, headers }: WireRequest, body: Body, secrets: Secrets): void {
  const sent = [...headers]
  secrets.noteEnvironment().noteAddress(url, sent)
  for (const [name, value] of sent) noteOnceHidden(name, value, 'header')
  if (url.search !== '') for (const [name, value] of url.searchParams) noteOnceHidden(name, value, 'url')
  findInBody(body, (name, value, place, owner) => {
    secrets.note(name, value, place, owner)
    noteOnceHidden(name, value, 'data')
  })
}

/** A request as it is stored and matched: readable, scrubbed, and without credentials. */
export function captureRequest(request: WireRequest, rules: CaptureRules): RecordedRequest {
  const { secrets, scrubbers } = rules
  const body = requestBody(request)
  if (body.text !== undefined) refuseDeepJson(body.text, request.url)
  noteCredentials(request, body, secrets)
  const headers = answerHeaders(request.headers, rules.matchHeaders, isToolUrl(request.url.href))
  const original = {
    method: request.method.toUpperCase(),
    url: withoutCredentials(request.url, secrets),
    ...(request.within !== undefined && { within: request.within }),
    ...(Object.keys(headers).length > 0 && { headers }),
    ...body,
  }
  const pass = new HidingPass(secrets)
  let isChanged = false
  const scrub = (text: string): string => {
    const scrubbed = applyScrubbers(pass.change(text), scrubbers)
    isChanged ||= scrubbed !== text
    return scrubbed
  }
  const captured = pass.inBytes(rewriteRequest(original, scrub))
  const { pathname: path, search } = request.url
  const login = isToolUrl(original.url) ? secrets.loginIn(request.headers) : undefined
  if (isChanged || pass.hidden.length > 0)
    hiddenIn.set(captured, {
      credentials: pass.varying,
      sure: pass.sure,
      returned: pass.returned,
      login,
      path,
      search,
      original,
      values: pass.hidden,
    })
  else if (search !== '' || login) hiddenIn.set(captured, { credentials: 0, login, path, search })
  return captured
}

/** A reply as it is stored. Capture its request first, so that credentials which it echoes are known. */
export function captureResponse(
  status: number,
  sent: Headers,
  body: Body,
  rules: CaptureRules,
  isOfTool = false,
): RecordedResponse {
  const kept = [...sent].filter(
    ([name]) => KEPT_HEADER.test(name) || (rules.keepHeaders.includes(name) && !NEVER_KEPT.test(name)),
  )
  const { secrets, scrubbers } = rules
  const note = isOfTool ? secrets.noteResult : secrets.noteSaid
  // A model knows no variable that was set since its request, but a tool may have set one itself.
  if (isOfTool) secrets.noteEnvironment()
  for (const [name, value] of kept) findInJson(value, note, name, 'header')
  findInBody(body, note)
  const pass = new HidingPass(secrets, { isReply: true })
  const whole = { status, ...(kept.length > 0 && { headers: Object.fromEntries(kept) }), ...body }
  const scrub = (text: string): string => {
    // A stream's text can be read only here, where its pieces are joined.
    if (body.events !== undefined) findInText(text, note)
    // A token that only its shape gives away is still one that this reply has brought.
    if (isOfTool && text.includes('eyJ')) for (const { key } of keysIn(text)) note('token', key, 'data')
    const scrubbed = applyScrubbers(pass.change(text), scrubbers)
    // A tool's error is about the application's own users and projects.
    return status < 400 || isOfTool ? scrubbed : hideAccountIds(scrubbed)
  }
  const response = pass.inBytes(rewriteResponse(whole, scrub))
  if (!isOfTool && response.json !== undefined) response.json = withoutOwner(response.json)
  if (pass.hidden.length > 0) hiddenInReply.set(response, { body, values: pass.hidden })
  return response
}
