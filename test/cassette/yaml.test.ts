// llmh writes YAML itself, and reads what it wrote without the `yaml` package. That package is the judge of both.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import fc from 'fast-check'
import { parse } from 'yaml'
import { readYamlSubset } from '../../src/cassette/format/yaml-subset.ts'
import { fromAnyYaml, fromYaml } from '../../src/cassette/format/yaml-text.ts'
import { toYaml } from '../../src/cassette/format/yaml-writer.ts'

const numRuns = Number(process.env.PROPERTY_RUNS ?? 300)
const seed = Number(process.env.PROPERTY_SEED ?? 8)

const PIECES = [
  ...Array.from(' \n\t:-?#,[]{}"\'\\|>&*!%@`~.+_=<01279aexoy\u00A0\u0085\u2028\uFEFF\0\r\v\u3000é😀'),
  ..."\n;\n; ;  ;: ; #;- ;, ;---;...;<<;\uD800;|-;|2;\\\n;'';\\n;\\u0041;word;two words".split(';'),
  ...'null Null true FALSE no .inf .nan 0x1F 0o7 1e3 -0 1:30 2026-01-02 9007199254740993'.split(' '),
  'long '.repeat(17),
]
const piece = fc.constantFrom(...PIECES)
const text = fc.array(piece, { maxLength: 6 }).map((pieces) => pieces.join(''))
const number = fc.oneof(
  fc.integer(),
  fc.double({ noNaN: true, min: -1e15, max: 1e15 }).map((each) => each + 0),
  fc.constantFrom(1e21, -1.5e300, 2n ** 53n, -(10n ** 30n)),
)
const { mapping } = fc.letrec((tie) => ({
  mapping: fc.dictionary(text, tie('value'), { minKeys: 1, maxKeys: 4, noNullPrototype: true }),
  value: fc.oneof(
    { maxDepth: 4 },
    text,
    text,
    fc.oneof(number, fc.constantFrom(null, true, false, {}), fc.array(number, { maxLength: 3 })),
    fc.array(tie('value'), { maxLength: 3 }),
    tie('mapping'),
  ),
}))
const written = (value) => toYaml(value, (each) => each !== value && Object.keys(each).length === 2)

test('what llmh writes means the same to the yaml package, and needs no full parser', () => {
  fc.assert(
    fc.property(mapping, (value) => {
      assert.deepEqual(fromAnyYaml(written(value)), value)
      assert.deepEqual(readYamlSubset(written(value)), value)
    }),
    { numRuns, seed },
  )
})

test('a YAML 1.1 reader takes no text for anything else', () => {
  fc.assert(
    fc.property(fc.array(text, { minLength: 1 }), (texts) =>
      assert.deepEqual(parse(written({ texts }), { version: '1.1' }), { texts }),
    ),
    { numRuns, seed },
  )
})

test('after any edit, the quick reader agrees with the yaml package or leaves the file to it', () => {
  const edit = fc.tuple(fc.nat(), fc.nat(3), fc.oneof(piece, fc.constantFrom('', ' ', '\n', '\n# note\n')))
  const outcomes = { read: 0, left: 0 }
  fc.assert(
    fc.property(mapping, fc.array(edit, { minLength: 1, maxLength: 3 }), (value, edits) => {
      let edited = written(value)
      for (const [place, cut, added] of edits) {
        const at = place % (edited.length + 1)
        edited = edited.slice(0, at) + added + edited.slice(at + cut)
        const quick = readYamlSubset(edited)
        outcomes[quick === undefined ? 'left' : 'read']++
        if (quick !== undefined) assert.deepEqual(quick, fromAnyYaml(edited), JSON.stringify(edited))
      }
    }),
    { numRuns: numRuns * 3, seed },
  )
  assert.ok(Math.min(outcomes.read, outcomes.left) > numRuns / 2, JSON.stringify(outcomes))
})

test('awkward keys and numbers come back', () => {
  const value = JSON.parse('{ "__proto__": { "a": 1 }, "constructor": [[1, 2], [[]]] }')
  Object.assign(value, { ['k'.repeat(1100)]: { a: 'b\nc' }, far: [Infinity, -Infinity, NaN] })
  assert.deepEqual(fromYaml(written(value)), value)
})

test('YAML that llmh never writes is read all the same', () => {
  const byHand = '---\na: &x   # why\n- 0x10\n- >\n  one\n  line\nb: *x\n'
  assert.deepEqual(fromYaml(byHand), { a: [16, 'one line\n'], b: [16, 'one line\n'] })
  assert.throws(() => fromYaml('a: 1\nb: 2\na: 3\n'), { line: 3 })
})
