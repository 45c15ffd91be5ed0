// How often each comparison mode errs: on labelled sentence pairs, and on two runs of one model.
// Usage: npx tsx bench/measure-goldens.ts [--half tuning|held-out] [--json]
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { sha256 } from '../src/base/sha256.ts'
import { compare } from '../src/golden/compare.ts'
import type { CompareOptions } from '../src/golden/options.ts'
import { useEmbeddings } from '../test/support/embeddings.ts'
import { needsReferenceData, referenceData } from '../test/support/reference-data.ts'

interface LabelledPair {
  id: string
  kind: string
  same: boolean
  a: string
  b: string
}

type Row = Record<string, string | number>

const SETTINGS: Record<string, CompareOptions> = {
  'fuzzy, no guards': { mode: 'fuzzy', guards: false },
  fuzzy: { mode: 'fuzzy' },
  'semantic, no guards': { mode: 'semantic', guards: false },
  semantic: { mode: 'semantic' },
}

function readLines<Line>(folder: string, ending: string): (Line & { file: string })[] {
  return readdirSync(join(referenceData, folder))
    .filter((file) => file.endsWith(ending))
    .flatMap((file) =>
      readFileSync(join(referenceData, folder, file), 'utf8')
        .trim()
        .split('\n')
        .map((line) => ({ ...(JSON.parse(line) as Line), file: file.replace('.jsonl', '') })),
    )
}

/** The guards were developed on one half. Pairs made from one source sentence stay together. */
function halfOf({ id }: LabelledPair): string {
  return Number.parseInt(sha256(/^[a-z]+-\d+/.exec(id)?.[0] ?? id).slice(0, 2), 16) % 2 === 0
    ? 'tuning'
    : 'held-out'
}

/** For each group, the percentage of its pairs on which each setting gives the wrong verdict. */
async function errorRates<Pair extends Pick<LabelledPair, 'a' | 'b' | 'same'>>(
  pairs: Pair[],
  settings: Record<string, CompareOptions>,
  groupsOf: (pair: Pair) => string[],
): Promise<Record<string, Row>> {
  const groups = new Map<string, boolean[][]>()
  for (const pair of pairs) {
    const errs: boolean[] = []
    for (const options of Object.values(settings))
      errs.push((await compare(pair.a, pair.b, options)).passed !== pair.same)
    for (const group of groupsOf(pair)) groups.set(group, [...(groups.get(group) ?? []), errs])
  }
  const rowOf = (all: boolean[][]): Row => {
    const percent = (index: number): number =>
      Number(((100 * all.filter((errs) => errs[index]).length) / all.length).toFixed(1))
    return {
      pairs: all.length,
      ...Object.fromEntries(Object.keys(settings).map((name, index) => [name, percent(index)])),
    }
  }
  return Object.fromEntries(
    [...groups].sort(([a], [b]) => a.localeCompare(b)).map(([group, all]) => [group, rowOf(all)]),
  )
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

// The first run is the golden, and each later run is compared with it.
const reruns = readLines<{ outputs: Record<string, string[]> }>('drift', '-repeats.jsonl').flatMap(
  ({ file, outputs }) =>
    Object.entries(outputs).flatMap(([model, [a = '', ...later]]) =>
      later.map((b) => ({ a, b, same: true, group: `${file}, ${model}` })),
    ),
)
const repeats = await errorRates(reruns, { exact: {}, ...SETTINGS }, ({ a, b, group }) =>
  a === b ? [group] : [group, `${group}, text differs`],
)

if (values.json) console.log(JSON.stringify({ pairs, repeats }, null, 2))
else {
  console.log('Labelled pairs: % wrong')
  console.table(pairs)
  console.log('Two runs of one model: % that fail')
  console.table(repeats)
}
