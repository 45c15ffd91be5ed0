import type { Body, RecordedRequest } from '../wire/message.ts'
import { findInJson, findInText, type Visit } from './find.ts'

/** Looks for named values in a body of any kind. */
export function findInBody({ json, text, form, events }: Body, visit: Visit): void {
  if (json !== undefined) findInJson(json, visit)
  for (const part of form ?? []) findInJson(part.text ?? null, visit, part.name)
  for (const { data, raw } of events ?? []) findInText(data ?? raw ?? '', visit)
  if (text === undefined) return
  if (!/^[\w.%[\]-]+=\S*$/.test(text)) return findInText(text, visit)
  for (const [name, value] of new URLSearchParams(text)) findInJson(value, visit, name)
  findInText(`?${text}`, visit)
}

/** The same for a stored request, with its URL. */
export function findInRequest(request: RecordedRequest, visit: Visit): void {
  if (request.url.includes('?')) findInText(request.url, visit)
  findInJson({ headers: request.headers ?? {} }, visit)
  findInBody(request, visit)
}
