import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { test } from 'node:test'
import fc from 'fast-check'
import { describeCassetteChanges } from '../../src/cassette/cassette-changes.ts'
import { haveSameForm, wasCurrent } from '../../src/cassette/matching/clock-values.ts'
import { Matcher } from '../../src/cassette/matching/matcher.ts'
import { describeRequest } from '../../src/cassette/matching/describe-request.ts'
import { Tolerance } from '../../src/cassette/matching/tolerance.ts'
import { templateOf } from '../../src/cassette/matching/variables.ts'
import { canonicalJson } from '../../src/base/json/json.ts'

const rules = { ignoreFields: [], ignorePatterns: [], tolerate: ['now', 'uuid'] }
const requestWith = (json) => ({ method: 'POST', url: 'http://127.0.0.1/v1/chat/completions', json })

function matches(recorded, live) {
  const request = requestWith(recorded)
  const call = { request, response: { status: 200 }, metadata: describeRequest(request, rules) }
  return new Matcher([call], rules, new Tolerance(rules.tolerate)).take(requestWith(live)) === call
}

test('two bodies match exactly when they are the same value', () => {
  const edits = fc.tuple(fc.jsonValue({ maxDepth: 3 }), fc.nat(), fc.constantFrom('', '1', ' ', 'a', '-'))
  fc.assert(
    fc.property(edits, ([value, at, inserted]) => {
      const recorded = { now: new Date().toISOString(), born: '1990-05-01', value }
      const text = JSON.stringify({ born: recorded.born, value })
      const cut = at % text.length
      let edited
      try {
        edited = { ...JSON.parse(text.slice(0, cut) + inserted + text.slice(cut + 1)), now: recorded.now }
      } catch {
        return
      }
      assert.equal(matches(recorded, edited), canonicalJson(recorded) === canonicalJson(edited))
    }),
    { seed: 2, numRuns: 1000 },
  )
})

test('in any order of asking, equal requests get their recordings in turn, each once', () => {
  const prompts = fc.array(fc.constantFrom('a', 'b', 'c', 'd'))
  fc.assert(
    fc.property(prompts, prompts, (recorded, asked) => {
      const calls = recorded.map((prompt) => ({ request: requestWith(prompt), metadata: {} }))
      const matcher = new Matcher(calls, rules, new Tolerance(rules.tolerate))
      const left = [...recorded]
      for (const prompt of asked) {
        const expected = left.indexOf(prompt)
        if (expected >= 0) left[expected] = undefined
        assert.equal(matcher.take(requestWith(prompt)), calls[expected])
      }
      assert.equal(matcher.unused().length, left.filter(Boolean).length)
      assert.equal(
        matcher.matching(requestWith('a')).length,
        recorded.filter((prompt) => prompt === 'a').length,
      )
    }),
    { seed: 3, numRuns: 300 },
  )
})

const ZONES = {
  UTC: 0,
  'Asia/Kolkata': 330,
  'America/Phoenix': -420,
  'Asia/Tokyo': 540,
  'America/Sao_Paulo': -180,
}
const STYLES = [
  ...['full', 'long', 'medium', 'short'].map((style) => ({ dateStyle: style, timeStyle: style })),
  { weekday: 'short', month: 'short', day: 'numeric' },
  { month: 'long', year: 'numeric' },
  {},
]

test('every English way to print now is current then, and not 40 days and 3 hours later', () => {
  const moments = fc
    .integer({ min: Date.UTC(2025, 0) / 1000, max: Date.UTC(2035, 0) / 1000 })
    .map((seconds) => seconds * 1000 + 123)
  const locales = fc.constantFrom('en-US', 'en-GB', 'en-CA', 'en-AU', 'en-IN')
  fc.assert(
    fc.property(
      moments,
      fc.constantFrom(...Object.keys(ZONES)),
      locales,
      fc.constantFrom(...STYLES),
      (at, timeZone, locale, style) => {
        const print = (time) => {
          const date = new Date(time)
          return JSON.stringify(
            [
              date.toISOString(),
              date.toUTCString(),
              date.toLocaleString(locale, { ...style, timeZone }),
            ].join('\n'),
          )
        }
        const later = at + (40 * 24 + 3) * 3_600_000
        const { frame, variables } = templateOf(print(at))
        const laterOnes = templateOf(print(later))
        assert.equal(frame, laterOnes.frame)
        for (const [index, { kind, text }] of variables.entries()) {
          const twin = laterOnes.variables[index].text
          assert.ok(haveSameForm(kind, text, twin), `${text} and ${twin}`)
          assert.ok(
            wasCurrent(kind, text, { from: at - 500, to: at + 500, offset: ZONES[timeZone] }),
            `${text} in ${print(at)}`,
          )
          assert.ok(!wasCurrent(kind, text, { from: later, to: later + 500, offset: ZONES[timeZone] }), text)
        }
      },
    ),
    { seed: 3, numRuns: 600 },
  )
})

test('one changed character in a large image or a long prompt is a miss', () => {
  const now = new Date().toISOString()
  for (const large of [`data:image/png;base64,${'QUJD'.repeat(9000)}`, 'word '.repeat(9000)]) {
    assert.ok(matches({ large, now }, { now: now.replace(/\.\d+/, ''), large }))
    assert.ok(!matches({ large, now }, { large: `${large.slice(0, 30_000)}x${large.slice(30_001)}`, now }))
  }
  const prompt = 'word '.repeat(9000)
  assert.ok(matches(prompt + now, prompt + now.replace(/\.\d+/, '')))
})

test("a review hides each run's own time and UUIDs, and shows other dates and ids", () => {
  const call = (at, born, fixture) => {
    const made = randomUUID()
    return {
      request: requestWith({ prompt: `It is ${at}.`, made, born, fixture }),
      response: { status: 200, text: 'ok' },
      metadata: { now: [at, at], uuids: [made] },
    }
  }
  const [early, late, id] = ['2026-01-02T03:04:05Z', '2026-03-04T05:06:07Z', randomUUID()]
  const old = [call(early, '1990-05-01', id)]
  const changes = (fresh, tolerate = rules.tolerate) =>
    describeCassetteChanges(old, [fresh], { ...rules, tolerate }, false)
  assert.equal(changes(call(late, '1990-05-01', id)), '1 call with the same request and answer')
  const fields = (text) => text.match(/\b(?:prompt|made|born|fixture)\b/g).sort()
  assert.deepEqual(fields(changes(call(late, '1990-05-02', randomUUID()))), ['born', 'fixture'])
  assert.deepEqual(fields(changes(call(late, '1990-05-01', id), [])), ['made', 'prompt'])
})
