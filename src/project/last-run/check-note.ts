// A note may come from another machine, so it is checked as far as a report relies on it.
import { isObject } from '../../base/json/json.ts'

type Test = (value: unknown) => boolean

const text: Test = (value) => typeof value === 'string'
const number: Test = (value) => typeof value === 'number'
const time: Test = (value) => typeof value === 'number' && Math.abs(value) < 8e15
const maybe =
  (test: Test): Test =>
  (value) =>
    value === undefined || test(value)
const listOf =
  (test: Test): Test =>
  (value) =>
    Array.isArray(value) && value.every(test)
const shaped =
  (fields: Record<string, Test>): Test =>
  (value) =>
    isObject(value) && Object.entries(fields).every(([key, test]) => test(value[key]))

const scores = listOf(shaped({ name: text, score: number, reason: maybe(text) }))
const changes = listOf(shaped({ metricName: text, kind: text }))
const metrics = listOf(shaped({ name: text, meanScore: number, passRate: number }))
const baseline = maybe(
  shaped({ name: text, metrics, regressions: changes, improvements: changes, added: changes }),
)
const CHECKS = new Map<unknown, Test>([
  ['golden', shaped({ path: text, detail: maybe(text) })],
  ['evaluation', shaped({ text, scores, baseline })],
  [
    'dataset',
    shaped({
      cases: listOf(shaped({ id: text, results: listOf(shaped({ text, scores })) })),
      failures: listOf(text),
      inputs: isObject,
      metrics,
      baseline,
    }),
  ],
])

const rates = {
  cases: number,
  before: number,
  after: number,
  difference: number,
  interval: listOf(number),
  pValue: number,
  verdict: text,
}
const side = shaped({ runs: listOf(shaped({ text, failures: listOf(text) })) })
const comparison = shaped({
  ...rates,
  names: shaped({ before: text, after: text }),
  metrics: listOf(shaped({ ...rates, name: text, score: shaped({ before: number, after: number }) })),
  moved: listOf(shaped({ id: text, difference: number, before: side, after: side })),
  notes: listOf(text),
})

const charges = listOf(shaped({ durationMs: number, bill: maybe(shaped({ provider: text })) }))
const miss = shaped({
  reasons: listOf(shaped({ id: text, summary: text, before: maybe(text), after: maybe(text) })),
  advice: maybe(text),
  command: maybe(text),
  amendment: maybe(shaped({ call: number, patch: listOf(shaped({ path: Array.isArray })) })),
})

export const isRunNote: Test = shaped({
  version: (value) => value === 1,
  run: text,
  startedAt: time,
  endedAt: time,
  file: maybe(text),
  command: maybe(text),
  tests: listOf(
    shaped({
      id: text,
      title: text,
      outcome: text,
      errors: listOf(text),
      command: maybe(text),
      misses: listOf(miss),
      checks: listOf((check) => isObject(check) && (CHECKS.get(check.kind)?.(check) ?? false)),
      comparisons: maybe(listOf(comparison)),
      tally: maybe(
        shaped({
          replayed: charges,
          live: charges,
          fromCassette: maybe(shaped({ calls: number, unused: listOf(number) })),
        }),
      ),
    }),
  ),
})
