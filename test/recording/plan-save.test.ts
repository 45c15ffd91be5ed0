import assert from 'node:assert/strict'
import { test } from 'node:test'
import { HANDLING } from '../../src/config/config.ts'
import { planSave } from '../../src/recording/plan-save.ts'

const call = (name, status = 200, metadata = {}) => ({
  name,
  request: { method: 'POST', url: 'https://api.example.test/v1/chat/completions', json: { name } },
  response: { status, json: {} },
  metadata: { recordedAt: '', durationMs: 1, ...metadata },
})
const [a, b, fresh, waiting] = ['a', 'b', 'fresh', 'waiting'].map((name) => call(name))
const error = call('error', 500)
const stalled = call('stalled', 200, { cutShort: 'cancelled', durationMs: 5000 })
const from = (source) => (stored) => ({ source, stored, seen: stored })
const [live, replayed, reused] = ['live', 'cassette', 'pending'].map(from)
const running = { source: 'live', running: Promise.resolve() }
const pending = () => ({ calls: [waiting], unused: [waiting], merged: [waiting, b] })
const failed = { passed: false }

// prettier-ignore
const CASES = [
  ['a replay changes nothing', { handling: HANDLING.replay, made: [replayed(a)] }, 'report-unused'],
  ['a failed replay says nothing of unused calls', { handling: HANDLING.replay, ...failed }, 'keep'],
  ['a replay that approves a pending call stores it', { handling: HANDLING.replay, made: [reused(waiting)] }, 'write waiting'],
  ['recording replaces the old calls', { made: [live(fresh)] }, 'write fresh'],
  ['hybrid leaves a file that it used whole', { handling: HANDLING.hybrid, made: [replayed(a), replayed(b)] }, 'keep'],
  ['hybrid drops what was not used', { handling: HANDLING.hybrid, made: [replayed(b)] }, 'write b'],
  ['a late call writes the file again', { handling: HANDLING.hybrid, isStale: true, made: [replayed(a), replayed(b)] }, 'write a b'],
  ['a partial run only adds', { dropsCalls: false, made: [replayed(b), live(fresh)] }, 'write a b fresh'],
  ['a partial run takes a pending recording whole', { dropsCalls: false, pending, made: [reused(waiting)] }, 'write waiting b'],
  ['a first recording may hold an error', { old: [], made: [live(error)] }, 'write error'],
  ['a cassette of errors goes with its last call', { old: [error] }, 'remove'],
  ['a failed test leaves its calls pending', { ...failed, made: [live(fresh)] }, 'hold-back fresh', /failed/],
  ['a failed test with nothing new leaves nothing', { ...failed, made: [replayed(a)] }, 'keep'],
  ['errors do not replace a pending recording', { ...failed, pending, made: [live(error)] }, 'keep'],
  ['a failed hybrid run keeps earlier pending calls', { ...failed, handling: HANDLING.hybrid, pending, made: [live(fresh)] }, 'hold-back fresh waiting', /failed/],
  ['errors do not replace good replies', { made: [live(fresh), live(error)] }, 'hold-back fresh error', /got errors/],
  ['nor a pending recording, in a test that passed', { pending, made: [live(error)] }, 'hold-back', /got errors/],
  ['a stalled reply does not replace a whole one', { made: [live(stalled)] }, 'hold-back stalled', /stalled/],
  ['a call that has not ended holds the rest back', { made: [live(fresh), running] }, 'hold-back fresh', /not ended/],
  ['a test without calls does not empty its cassette', {}, 'hold-back', /none of the calls/],
]

const none = () => ({ calls: [], unused: [], merged: [] })
const USUAL = {
  handling: HANDLING.record,
  passed: true,
  made: [],
  old: [a, b],
  dropsCalls: true,
  isStale: false,
  pending: none,
}

for (const [title, facts, expected, why = /^$/] of CASES) {
  test(title, () => {
    const { action, calls = [], reason = '' } = planSave(Object.assign({}, USUAL, facts))
    assert.equal([action, ...calls.map(({ name }) => name)].join(' '), expected)
    assert.match(reason, why)
  })
}
