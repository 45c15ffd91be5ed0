import assert from 'node:assert/strict'
import { test } from 'node:test'
import { isDeepStrictEqual } from 'node:util'
import { tryParseJson } from '../../src/base/json/json.ts'
import { createProject } from '../support/project.ts'
import { needsReferenceData } from '../support/reference-data.ts'
import { startUpstream } from '../support/upstream.ts'
import { sendAll, withoutConnectionHeaders } from './send-all.ts'
import { bytesOf, wireCases } from './wire-cases.ts'

/** Equal values, but for texts in which something was redacted. */
function assertEqualButRedacted(replayed, real, name) {
  if (typeof replayed === 'string' && /REDACTED|PROJECT/.test(replayed)) {
    const [start] = replayed.split(/\[?REDACTED|PROJECT/)
    return assert.ok(real.startsWith(start), name)
  }
  if (typeof real !== 'object' || real === null) return assert.equal(replayed, real, name)
  assert.deepEqual(Object.keys(replayed), Object.keys(real), name)
  for (const key of Object.keys(real)) assertEqualButRedacted(replayed[key], real[key], name)
}

test('all real traffic records, and replays equal behind another base URL', needsReferenceData, async (t) => {
  const cases = wireCases()
  const replies = cases.flatMap(({ exchanges }) => exchanges.map(({ response }) => response))
  const upstream = await startUpstream(t, ({ number }, response) => {
    const reply = replies[number - 1]
    return response.writeHead(reply.status, withoutConnectionHeaders(reply.headers)).end(bytesOf(reply))
  })
  // The application's view is compared here, so no request claims to be an SDK's own retry.
  const asSent = ({ request }) => {
    const { 'x-stainless-retry-count': _count, 'amz-sdk-request': _attempt, ...headers } = request.headers
    return { ...request, headers, body: bytesOf(request) }
  }
  const plan = Object.fromEntries(cases.map(({ name, exchanges }) => [name, exchanges.map(asSent)]))
  const project = createProject()
  const live = await sendAll(project, plan, upstream.url, { LLMH_MODE: 'record' })
  const { connections } = upstream
  const replayed = await sendAll(project, plan, `${upstream.url}/gateway/team-a`)
  assert.equal(upstream.connections, connections)

  const redacted = new Set()
  for (const { name, exchanges } of cases) {
    for (const [index, { response }] of exchanges.entries()) {
      const [first, again, real] = [live[name][index], replayed[name][index], bytesOf(response)]
      assert.ok(first.body.equals(real), name)
      assert.deepEqual([again.status, again.type], [response.status, response.headers['content-type']], name)
      assert.deepEqual(again.output, first.output, name)
      if (again.body.equals(real)) continue
      const [value, realValue] = [again.body, real].map((bytes) => tryParseJson(bytes.toString()))
      assert.notEqual(realValue, undefined, `${name} must come back byte for byte`)
      if (isDeepStrictEqual(value, realValue)) continue
      assert.ok(response.status >= 400, `${name}: only an error may have lost an id or a key`)
      redacted.add(name)
      assertEqualButRedacted(value, realValue, name)
    }
    const cassette = project.read(`cassettes/${name}.yaml`)
    assert.doesNotMatch(cassette, /url: .*projects\/dummy-project|set-cookie/, name)
  }
  t.diagnostic(`${cases.length} cases, ${replies.length} exchanges; ${redacted.size} redacted`)
})
