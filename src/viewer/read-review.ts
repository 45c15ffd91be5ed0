import type { IncomingMessage } from 'node:http'
import { text } from 'node:stream/consumers'
import { isObject, tryParseJson } from '../base/json/json.ts'
import { Refusal } from './guards.ts'
import type { Review } from './model.ts'

const MOST_BYTES = 10_000_000

function isPendingTest(test: unknown): boolean {
  if (!isObject(test) || !Array.isArray(test.files)) return false
  return [test.title, test.hash, ...test.files].every((each) => typeof each === 'string')
}

function isReview(body: unknown): body is Review {
  if (!isObject(body) || (body.decision !== 'accept' && body.decision !== 'reject')) return false
  return Array.isArray(body.tests) && body.tests.every(isPendingTest)
}

export async function readReview(request: IncomingMessage): Promise<Review> {
  if (!(Number(request.headers['content-length']) <= MOST_BYTES))
    throw new Refusal(413, `A review must state its length, of at most ${MOST_BYTES / 1e6} MB.`)
  const body: unknown = tryParseJson(await text(request))
  if (isReview(body)) return body
  throw new Refusal(
    400,
    'A review is JSON with a decision, "accept" or "reject", and the tests as they were shown.',
  )
}
