// `semantic` takes too long for a test: bench/measure-goldens.ts measures it, and both in more detail.
import assert from 'node:assert/strict'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { compare } from '../../src/golden/compare.ts'
import { needsReferenceData, referenceData } from '../support/reference-data.ts'

test('fuzzy keeps within its error rates on the labelled pairs', needsReferenceData, async () => {
  const folder = join(referenceData, 'pairs')
  const pairs = readdirSync(folder)
    .filter((file) => file.endsWith('.jsonl'))
    .flatMap((file) => readFileSync(join(folder, file), 'utf8').trim().split('\n'))
    .map((line) => JSON.parse(line))
  for (const pair of pairs) pair.passed = (await compare(pair.a, pair.b, { mode: 'fuzzy' })).passed
  const atMost = (limit, label, chosen) => {
    const rate = chosen.filter(({ passed, same }) => passed !== same).length / chosen.length
    assert.ok(rate <= limit, `${label}: ${rate} is over ${limit}`)
  }
  atMost(
    0.3,
    'changed meaning passes',
    pairs.filter(({ same }) => !same),
  )
  atMost(
    0.35,
    'same meaning fails',
    pairs.filter(({ same }) => same),
  )
  for (const kind of ['negation', 'number', 'entity'])
    atMost(
      0.06,
      kind,
      pairs.filter((pair) => pair.kind === kind),
    )
})
