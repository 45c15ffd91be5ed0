import assert from 'node:assert/strict'
import { randomBytes, randomUUID } from 'node:crypto'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { captureRequest, captureResponse } from '../../src/cassette/capture.ts'
import type { Interaction } from '../../src/wire/interaction.ts'
import { currentWindow, formatWindow } from '../../src/cassette/matching/clock-values.ts'
import { Matcher } from '../../src/cassette/matching/matcher.ts'
import { readCassette } from '../../src/cassette/format/read-cassette.ts'
import { describeDifferences, findNearest } from '../../src/cassette/matching/request-changes.ts'
import { suggestIgnoring } from '../../src/cassette/matching/suggest-ignoring.ts'
import { describeRequest } from '../../src/cassette/matching/describe-request.ts'
import { Scrubbers } from '../../src/secrets/scrubbers.ts'
import { createHiding } from '../../src/secrets/hiding.ts'
import { Tolerance } from '../../src/cassette/matching/tolerance.ts'
import { writeCassette } from '../../src/cassette/format/write-cassette.ts'
import { decodeBody, encodeBody } from '../../src/wire/body.ts'
import { resolveSettings } from '../../src/config/settings.ts'
import { findRenamed } from '../../src/recording/find-in-other-tests.ts'
import { openScope } from '../../src/recording/open-scope.ts'
import { compare } from '../../src/golden/compare.ts'
import { hideAccountIds } from '../../src/providers/account-ids.ts'

/** Makes its inputs at a scale, and gives what is to be timed on each. */
type Work = (scale: number) => Record<string, () => unknown>

const MATCH = { ignoreFields: [], ignorePatterns: [], tolerate: ['now', 'uuid'] as const }
const scrubbers = Scrubbers.combine(Scrubbers.standard(), Scrubbers.ipAddress())
const CAPTURE = { ...createHiding([scrubbers]), keepHeaders: [] }
const url = new URL('http://127.0.0.1/v1/chat/completions')
const folder = mkdtempSync(join(tmpdir(), 'llmh-growth-'))
process.on('exit', () => rmSync(folder, { recursive: true }))

// Prose, and the runs that make a careless pattern backtrack.
const UNITS: Record<string, (count: number) => string> = {
  prose: (count) => `Order ${count} was not shipped to Alice, as agreed. `,
  'one word': () => 'a',
  digits: () => '1',
  spaces: () => ' ',
  'blank lines': () => '\n',
  'short lines': () => 'a\n',
  Chinese: (count) => String.fromCodePoint(0x4e00 + ((count * 7) % 5000)),
  'near keys': () => 'sk-',
  keys: (count) => `sk-ant-${String(count).padStart(24, '0')} `,
  'names of credentials': () => 'token: password "',
  'near addresses': () => 'a.b@c-',
  'near accounts': () => 'projects/org-arn:aws-',
  backslashes: () => '\\"',
  brackets: () => '{"[',
  dates: () => `${new Date().toISOString()} `,
  UUIDs: () => `${randomUUID()} `,
}

function onTexts(run: (text: string) => () => unknown): Work {
  return (scale) =>
    Object.fromEntries(
      Object.entries(UNITS).map(([name, unit]) => {
        const count = Math.ceil((scale * 100_000) / unit(1000).length)
        return [name, run(Array.from({ length: count }, (_, at) => unit(at)).join(''))]
      }),
    )
}

function callOf(content: string, metadata: object = {}): Interaction {
  return {
    request: {
      method: 'POST',
      url: url.href,
      json: { model: 'small', messages: [{ role: 'user', content }] },
    },
    response: { status: 200, json: { choices: [{ message: { role: 'assistant', content } }] } },
    metadata: { recordedAt: '2026-01-01T00:00:00Z', durationMs: 1, ...metadata },
  }
}

const edited = (text: string): string =>
  `Well. ${text.slice(0, text.length >> 1)} no ${text.slice(text.length >> 1)}!`
const manyCalls = (scale: number): Interaction[] =>
  Array.from({ length: scale * 1000 }, (_, at) => callOf(UNITS.prose!(at).repeat(48)))

function reportMiss(calls: Interaction[], { request }: Interaction): unknown {
  const { differences } = findNearest(
    request,
    calls,
    new Matcher(calls, MATCH, new Tolerance(MATCH.tolerate)).comparer,
  )!
  return [describeDifferences(differences), suggestIgnoring(differences, () => new Set())]
}

function replayAll(path: string): void {
  const { calls } = readCassette(path)!
  const matcher = new Matcher(calls, MATCH, new Tolerance(MATCH.tolerate))
  for (const { request } of calls) encodeBody(matcher.take(request)!.response)
}

function storeStream(stream: string): () => unknown {
  const bytes = Buffer.from(stream)
  return () =>
    encodeBody(captureResponse(200, new Headers(), decodeBody(bytes, 'text/event-stream'), CAPTURE))
}

export const WORK: Record<string, Work> = {
  'Redact a 100 KB prompt': onTexts((text) => () => {
    const body = encodeBody(callOf(text).request)
    return [
      captureRequest({ method: 'POST', url, headers: new Headers(), body }, CAPTURE),
      hideAccountIds(text),
    ]
  }),
  'Store and match it': onTexts((text) => () => {
    const call = callOf(text, describeRequest(callOf(text).request, MATCH))
    writeCassette(join(folder, 'one.yaml'), { calls: [call] })
    replayAll(join(folder, 'one.yaml'))
  }),
  'Report a miss on it': onTexts(
    (text) => () => reportMiss([callOf(text, { now: formatWindow(currentWindow()) })], callOf(edited(text))),
  ),
  'Diff it as an exact golden': onTexts((text) => () => compare(text, edited(text), { mode: 'exact' })),
  'Compare it as a fuzzy golden': onTexts((text) => () => compare(text, edited(text), { mode: 'fuzzy' })),
  'Redact it in a stream of 2,000 events': onTexts((text) =>
    storeStream(
      text.replace(/[^]{1,50}/g, (content) => `data: ${JSON.stringify({ delta: { content } })}\n\n`),
    ),
  ),
  'Store it as a broken stream': onTexts(storeStream),
  'Write a 5 MB cassette': (scale) => {
    const calls = manyCalls(scale)
    return { prose: () => writeCassette(join(folder, 'many.yaml'), { calls }) }
  },
  'Replay it': (scale) => {
    const [path, byHand] = ['many.yaml', 'by-hand.yaml'].map((name) => join(folder, name)) as [string, string]
    writeCassette(path, { calls: manyCalls(scale) })
    writeFileSync(byHand, readFileSync(path, 'utf8').replace('method: POST', 'method:  POST # edited'))
    return { 'as written': () => replayAll(path), 'edited by hand': () => replayAll(byHand) }
  },
  'Hide a column of 500 tokens in a tool’s result': (scale) => {
    const json = Array.from({ length: 500 * scale }, (_, id) => ({
      id,
      token: randomBytes(18).toString('base64url'),
    }))
    const rules = { ...CAPTURE, ...createHiding() }
    return { rows: () => captureResponse(200, new Headers(), { json }, rules, true) }
  },
  'Trace the 300 tests of a renamed suite': (scale) => {
    const root = mkdtempSync(join(folder, 'renamed-'))
    const settings = resolveSettings(root, {})
    const pathOf = (suite: string, at: number): string =>
      join(root, `cassettes/a.test.js.d/${suite}--test-${at}.yaml`)
    const calls = Array.from({ length: 300 * scale }, (_, at) => callOf(`Question ${at}`))
    for (const [at, call] of calls.entries()) writeCassette(pathOf('old', at), { calls: [call] })
    function trace({ request }: Interaction, at: number): void {
      const name = `a.test.js.d/new--test-${at}`
      const scope = openScope({
        settings,
        name,
        title: name,
        command: () => assert.fail(),
        isTaken: () => false,
      })
      assert.equal(findRenamed(scope, request), pathOf('old', at))
    }
    return { prose: () => calls.forEach(trace) }
  },
  'Report a miss among its 1,000 calls': (scale) => {
    const calls = manyCalls(scale)
    return { prose: () => reportMiss(calls, callOf(UNITS.prose!(-1).repeat(48))) }
  },
}
