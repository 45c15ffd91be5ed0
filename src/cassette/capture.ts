import type { CaptureRules } from '../config/rules.ts'
import { decodeWhole, refuseDeepJson } from '../wire/body.ts'
import { bodyTooLarge, MOST_BODY_BYTES } from '../base/limits.ts'
import type { Body, RecordedRequest, RecordedResponse, WireRequest } from '../wire/message.ts'
import { readForm } from '../wire/multipart.ts'
import { rememberLast } from '../base/remember-last.ts'
import { asBuffer } from '../base/utf8.ts'
import { hideAccountIds } from '../providers/account-ids.ts'
import { answerHeaders } from '../providers/request-identity.ts'
import { rewriteRequest, rewriteResponse } from '../wire/rewrite.ts'
import { isSecretParameter, noteRequestSecrets } from '../secrets/secrets.ts'

// What a client acts on. The others name the account, change with each call, or describe the old connection.
const KEPT_HEADER =
  /^(?:content-type|content-disposition|location|operation-location|retry-after(?:-ms)?|x-should-retry|(?:x-)?request-id|x-amzn-(?:errortype|requestid|bedrock-.+)|x-goog-upload-(?:url|status))$/
const NEVER_KEPT = /^(?:content-encoding|content-length|transfer-encoding|date|set-cookie)$/

const withoutCredentials = rememberLast((href) => {
  const url = new URL(href)
  const query = url.search
    .slice(1)
    .split('&')
    .filter((pair) => pair !== '' && !isSecretParameter(pair.split('=', 1)[0] ?? ''))
  return url.origin + hideAccountIds(url.pathname) + (query.length > 0 ? `?${query.join('&')}` : '')
})

function requestBody({ url, headers, body }: WireRequest): Body {
  if (body.length > MOST_BODY_BYTES) throw bodyTooLarge('request', url)
  const form = readForm(body, headers.get('content-type') ?? '')
  // Some clients send JSON as text/plain, and a request's exact bytes are never needed again.
  return form === undefined ? decodeWhole(body, 'application/json') : { form }
}

/** The body's named fields as JSON, in which credentials are looked for. */
function fieldsOf({ headers, body }: WireRequest, { json, form, text }: Body): string {
  if (json !== undefined) return asBuffer(body).toString()
  if (form !== undefined) return JSON.stringify(form.map((part) => ({ [part.name]: part.text })))
  const isUrlEncoded = text !== undefined && headers.get('content-type')?.includes('urlencoded')
  return isUrlEncoded ? JSON.stringify(Object.fromEntries(new URLSearchParams(text))) : ''
}

/** A request as it is stored and matched: readable, scrubbed, and without credentials. */
export function captureRequest(request: WireRequest, rules: CaptureRules): RecordedRequest {
  const body = requestBody(request)
  if (body.text !== undefined) refuseDeepJson(body.text, request.url)
  noteRequestSecrets(request.url, request.headers, fieldsOf(request, body))
  const headers = answerHeaders(request.headers, rules.matchHeaders)
  return rewriteRequest(
    {
      method: request.method.toUpperCase(),
      url: withoutCredentials(request.url.href),
      ...(Object.keys(headers).length > 0 && { headers }),
      ...body,
    },
    rules.scrubText,
  )
}

/** A reply as it is stored. Capture its request first, so that credentials which it echoes are known. */
export function captureResponse(
  status: number,
  sent: Headers,
  body: Body,
  rules: CaptureRules,
): RecordedResponse {
  const kept = [...sent].filter(
    ([name]) => KEPT_HEADER.test(name) || (rules.keepHeaders.includes(name) && !NEVER_KEPT.test(name)),
  )
  return rewriteResponse(
    { status, ...(kept.length > 0 && { headers: Object.fromEntries(kept) }), ...body },
    status < 400 ? rules.scrubText : (text) => hideAccountIds(rules.scrubText(text)),
  )
}
