import { withModel } from '../../../providers/model.ts'
import type { Replacement } from '../../../scope/call.ts'
import { encodeBody } from '../../../wire/body.ts'
import type { RecordedRequest } from '../../../wire/message.ts'

/** AWS's signature covers the path and the body, and llmh does not have the secret that made it. */
export function isSigned({ headers }: RecordedRequest): boolean {
  return headers?.authorization?.startsWith('AWS4-') ?? false
}

/** What goes out to `model` for `sent`, which is the request as its client sent it, with every header. */
export function swapModel(sent: RecordedRequest, model: string): Replacement {
  const swapped = withModel(sent, model)
  const body = encodeBody(swapped)
  const headers = new Headers(swapped.headers)
  headers.delete('transfer-encoding')
  headers.set('content-length', String(body.length))
  return { pathname: new URL(swapped.url).pathname, headers, body }
}
