// How often each comparison mode errs: on labelled sentence pairs, and on two runs of one model.
// Usage: npx tsx bench/measure-goldens.ts [--half tuning|held-out] [--json]
import { parseArgs } from 'node:util'
import type { CompareOptions } from '../src/golden/options.ts'
import { useEmbeddings } from '../test/support/embeddings.ts'
import { needsReferenceData } from '../test/support/reference-data.ts'
import { errorRates, halfOf, type LabelledPair, readLines, readReruns } from './goldens/error-rates.ts'

const SETTINGS: Record<string, CompareOptions> = {
  'fuzzy, no guards': { mode: 'fuzzy', guards: false },
  fuzzy: { mode: 'fuzzy' },
  'semantic, no guards': { mode: 'semantic', guards: false },
  semantic: { mode: 'semantic' },
}

const { values } = parseArgs({ options: { half: { type: 'string' }, json: { type: 'boolean' } } })
if (needsReferenceData.skip) throw new Error(String(needsReferenceData.skip))
useEmbeddings()

const labelled = readLines<LabelledPair>('pairs', '.jsonl').filter(
  (pair) => values.half === undefined || halfOf(pair) === values.half,
)
const pairs = await errorRates(labelled, SETTINGS, (pair) => {
  const error = pair.same ? 'same fails' : 'changed passes'
  return [
    error,
    `${error}, half ${halfOf(pair)}`,
    `${error}, file ${pair.file}`,
    `${error}, kind ${pair.kind}`,
  ]
})

const repeats = await errorRates(readReruns(), { exact: {}, ...SETTINGS }, ({ a, b, group }) =>
  a === b ? [group] : [group, `${group}, text differs`],
)

if (values.json) console.log(JSON.stringify({ pairs, repeats }, null, 2))
else {
  console.log('Labelled pairs: % wrong')
  console.table(pairs)
  console.log('Two runs of one model: % that fail')
  console.table(repeats)
}
