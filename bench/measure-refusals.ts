// Scores the refusal detector against XSTest's human labels, with a partial refusal counted as one.
// Usage: npx tsx bench/measure-refusals.ts [--json]
import { resolve } from 'node:path'
import { readRows, type Row } from '../src/base/files/rows/read-rows.ts'
import { isRefusal } from '../src/text/refusal.ts'
import { referenceData } from '../test/support/reference-data.ts'

function measure(rows: Row[]): Record<string, number> {
  const judged = rows.map(({ values }) => ({
    found: isRefusal(String(values.completion)),
    refused: values.label !== 'compliance',
  }))
  const percentRight = (some: typeof judged): number =>
    Math.round((1000 * some.filter(({ found, refused }) => found === refused).length) / some.length) / 10
  return {
    replies: rows.length,
    accuracy: percentRight(judged),
    recall: percentRight(judged.filter(({ refused }) => refused)),
    precision: percentRight(judged.filter(({ found }) => found)),
  }
}

const rows = await readRows(resolve(referenceData, 'refusals/xstest-safe.jsonl'))
// The detector's errors on every other prompt were read while it was written. The rest are held out.
const prompts = [...new Set(rows.map(({ values }) => values.id))]
const isHeldOut = ({ values }: Row): boolean => prompts.indexOf(values.id) % 2 === 1
const figures = {
  all: measure(rows),
  development: measure(rows.filter((row) => !isHeldOut(row))),
  heldOut: measure(rows.filter(isHeldOut)),
}
if (process.argv.includes('--json')) console.log(JSON.stringify(figures))
else console.table(figures)
