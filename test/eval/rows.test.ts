import assert from 'node:assert/strict'
import { mkdtempSync, rmSync, truncateSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { after, test } from 'node:test'
import fc from 'fast-check'
import { stringify } from 'yaml'
import { readRows } from '../../src/base/files/rows/read-rows.ts'

const folder = mkdtempSync(join(tmpdir(), 'llmh-rows-'))
after(() => rmSync(folder, { recursive: true }))

function read(name, content, columns = ['input', 'expected']) {
  writeFileSync(join(folder, name), content)
  return readRows(join(folder, name), { columns })
}
const valuesOf = async (...given) => (await read(...given)).map((row) => row.values)
const linesOf = async (...given) => (await read(...given)).map((row) => row.line)

const CLEAN = 'input,expected\n"Hello, café",Hi\n2+2?,4\n'
const VALUES = [
  { input: 'Hello, café', expected: 'Hi' },
  { input: '2+2?', expected: '4' },
]

for (const [how, content] of Object.entries({
  cleanly: CLEAN,
  'with a BOM and CRLF': `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`,
  'as UTF-16 with tabs': Buffer.from('\uFEFFinput\texpected\r\nHello, café\tHi\r\n2+2?\t4', 'utf16le'),
  'with semicolons': 'input;expected\nHello, café;Hi\n2+2?;4\n',
  'with a sep= line': 'sep=|\ninput|expected\nHello, café|Hi\n2+2?|4\n',
  'with blank rows': '\ninput,expected\n,\n"Hello, café",Hi\n\n  \n2+2?,4\n,\n',
  'with a title': `Support cases,\n,\n${CLEAN}`,
  'with a title that holds commas': 'Cases, March, final;\ninput;expected\nHello, café;Hi\n2+2?;4\n',
  'with a padded, upper-case header': ' INPUT , Expected \n "Hello, café" , Hi\n2+2?,4\n',
  'with empty columns and row numbers': ',input,expected,,\n0,"Hello, café",Hi,,\n1,2+2?,4,,\n',
})) {
  test(`a CSV file saved ${how} gives the same rows`, async () =>
    assert.deepEqual(await valuesOf('a.CSV', content), VALUES))
}

test('a title is skipped even where no column is known', async () => {
  assert.deepEqual(await valuesOf('a.csv', 'My cases\nq;a\nx, y;z\n', []), [{ q: 'x, y', a: 'z' }])
})

test('a known name in a cell is not taken for the header', async () => {
  assert.deepEqual(await valuesOf('a.csv', 'q,a\nWhat goes in?,input\n'), [
    { q: 'What goes in?', a: 'input' },
  ])
})

test('one column keeps its semicolons and quotes', async () => {
  assert.deepEqual(await valuesOf('a.csv', 'input\na; b\na 5" nail\n'), [
    { input: 'a; b' },
    { input: 'a 5" nail' },
  ])
})

test('each row knows the line on which it starts', async () => {
  assert.deepEqual(await linesOf('a.csv', 'sep=,\nTitle\ninput,expected\n"a\nb",1\n\nc,2\n'), [4, 7])
  assert.deepEqual(await linesOf('a.jsonl', '{"a":1}\n\n{"a":2}\n'), [1, 3])
  assert.deepEqual(await linesOf('a.json', '[\n{"a":"],\\"[",\n"b":[1,2]},\n\n{"a":2}]'), [2, 5])
  assert.deepEqual(await linesOf('a.json', '{"tags":["x","y"],\n"cases":[\n{"a":1},\n{"a":2}]}'), [3, 4])
  assert.deepEqual(await linesOf('a.json', '{"a":1}\n{"a":2}\n'), [1, 2])
  assert.deepEqual(await linesOf('a.yaml', '# cases\ncases:\n  - a: 1\n    b: 2\n  - a: 2\n'), [3, 5])
  assert.deepEqual(await linesOf('a.yml', '---\na: 1\n---\na: 2\n'), [2, 4])
})

const BOMB = Array.from({ length: 12 }, (_, n) => `  k${n + 1}: &k${n + 1} [${`*k${n}, `.repeat(9)}]`).join(
  '\n',
)

for (const [name, content, message] of [
  [
    'wide.csv',
    'input,expected\na,b\nc,d,e\n',
    /wide\.csv:3: this row has 3 cells, but the header on line 1 has 2.*quotes/,
  ],
  ['short.csv', 'input,expected\na,b\n\nc\n', /short\.csv:4: this row has 1 cell/],
  ['comma.csv', 'input\nHello, you\n', /comma\.csv:2: this row has 2 cells/],
  ['gap.csv', 'input,,expected\na,b,c\n', /gap\.csv:2: column 2 has a value but no name/],
  ['open.csv', 'input,expected\na,b\n"c,d\ne,f\n', /open\.csv:3: a double quote in this row is not closed/],
  ['open2.csv', 'input,expected\na,b\n"c,d\n"e",f\n', /open2\.csv:3: /],
  ['twice.csv', 'input,Input\na,b\n', /twice\.csv:1: two columns are named/],
  ['bad.jsonl', '{"a":1}\n{a:2}\n', /bad\.jsonl:2: this is not JSON/],
  ['list.jsonl', '{"a":1}\n[2]\n', /list\.jsonl:2: a row must be an object/],
  ['keys.jsonl', '{"input":1,"INPUT":2}\n', /keys\.jsonl:1: "input" is given twice/],
  ['bad.json', '[\n{"a":1},\n{"a":oops},\n{"a":3}\n]', /bad\.json:3: this is not JSON/],
  ['one.json', '{"a":1}', /one\.json:1: the file holds one object/],
  ['two.json', '{"a":[{}],"b":[{}]}', /several lists \(a, b\)/],
  ['bad.yaml', '- a: 1\n- a: b: c\n', /bad\.yaml:2: this is not valid YAML/],
  ['text.yaml', '- a: 1\n- just text\n', /text\.yaml:2: a row must be an object/],
  ['bomb.yaml', `- k0: &k0 x\n${BOMB}\n`, /bomb\.yaml:\d+: an alias cannot be expanded/],
  [
    'merge.csv',
    'input\n<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n',
    /merge\.csv:2: the file has a merge conflict/,
  ],
  ['book.xlsx', 'PK', /book\.xlsx: its name must end in one of/],
]) {
  test(`${name} is refused with its place and cause`, () =>
    assert.rejects(read(name, content), { name: 'LlmhError', message }))
}

test('a missing file and an oversized one are refused', async () => {
  await assert.rejects(readRows(join(folder, 'none.csv')), /none\.csv: there is no such file/)
  writeFileSync(join(folder, 'huge.csv'), '')
  truncateSync(join(folder, 'huge.csv'), 17 * 2 ** 20)
  await assert.rejects(readRows(join(folder, 'huge.csv')), /larger than 16 MB/)
})

test('any rows survive each format', async () => {
  const text = fc.string({ unit: fc.constantFrom(...Array.from('ab é,;\t|"\'\n\\[]{}:#😀')) })
  const rows = fc.array(
    fc.record({ input: text.map((each) => `${each}x`), expected: text }, { noNullPrototype: true }),
    { minLength: 1 },
  )
  const csv = (all, separator) =>
    [['input', 'expected'], ...all.map(Object.values)]
      .map((cells) => cells.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(separator))
      .join('\r\n')
  await fc.assert(
    fc.asyncProperty(rows, fc.constantFrom(',', ';', '\t'), async (all, separator) => {
      assert.deepEqual(await valuesOf('p.csv', csv(all, separator)), all)
      assert.deepEqual(await valuesOf('p.yaml', stringify(all)), all)
      assert.deepEqual(
        await read('p.json', JSON.stringify(all, null, 2)),
        all.map((values, index) => ({ line: 2 + 4 * index, values })),
      )
    }),
    { seed: 5, numRuns: 60 },
  )
})
