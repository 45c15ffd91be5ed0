// How often `meaning` errs, beside the other loose modes, and how long it takes.
// Usage: npx tsx bench/measure-meaning.ts [pairs] [long] [reruns] [time] [--model NAME_OR_FOLDER]
//          [--package @xenova/transformers] [--half tuning|held-out] [--json]
// The model's results are cached, so a second run is quick. The default model is the exported one.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { compare } from '../src/golden/compare.ts'
import { compareMeaning } from '../src/text/entailment/compare-meaning.ts'
import { isHubName } from '../src/text/local-models/model-folder.ts'
import { entailmentFolder, needsEntailmentModel, useEmbeddings } from '../test/support/embeddings.ts'
import { needsReferenceData } from '../test/support/reference-data.ts'
import { errorRates, halfOf, type LabelledPair, readLines, readReruns } from './goldens/error-rates.ts'
import { droppedOrAdded, oneOfSix } from './goldens/long-answers.ts'

const text = { type: 'string' } as const
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { model: text, package: text, half: text, json: { type: 'boolean' } },
})
const absent = needsReferenceData.skip || (values.model === undefined && needsEntailmentModel.skip)
if (absent) throw new Error(String(absent))
const given = values.model ?? entailmentFolder
const model = isHubName(given) ? given : resolve(given)
useEmbeddings(values.package)

const meaning = { mode: 'meaning', model } as const
const labelled = readLines<LabelledPair>('pairs', '.jsonl').filter(
  (pair) => values.half === undefined || halfOf(pair) === values.half,
)

function pairs(): Promise<object> {
  return errorRates(labelled, { meaning }, (pair) => {
    const error = pair.same ? 'same fails' : 'changed passes'
    const groups = [`half ${halfOf(pair)}`, `file ${pair.file}`, `kind ${pair.kind}`]
    // The model was trained on the sentences from which Breaking NLI was made.
    if (pair.file !== 'breaking-nli') groups.push('without Breaking NLI')
    return [error, ...groups.map((group) => `${error}, ${group}`)]
  })
}

function long(): Promise<object> {
  const settings = { fuzzy: { mode: 'fuzzy' }, semantic: { mode: 'semantic' }, meaning } as const
  return errorRates([...droppedOrAdded(labelled), ...oneOfSix(labelled)], settings, ({ edit, source }) =>
    edit.startsWith('one')
      ? [edit]
      : ['dropped or added', `dropped or added, ${source}`, edit, `${edit}, ${source}`],
  )
}

function reruns(): Promise<object> {
  // The first difference settles the verdict, and open-ended answers have dozens.
  const passes = async (a: string, b: string): Promise<boolean> =>
    (await compareMeaning(a, b, { model }, 1)).differences.length === 0
  return errorRates(readReruns(), { meaning: passes }, ({ a, b, group }) =>
    a === b ? [group] : [group, `${group}, text differs`],
  )
}

/** Answers of 20 sentences of news and travel writing, with nothing cached. Run alone, it also times the loading. */
async function time(): Promise<object> {
  const reworded = labelled.filter(({ id, same }) => id.startsWith('demetr') && same)
  const cache = mkdtempSync(join(tmpdir(), 'llmh-meaning-'))
  // A downloaded model lives in the cache, and is named by its folder from here on.
  const folder = isHubName(model) ? join(process.env.XDG_CACHE_HOME!, 'llmh/models', model) : model
  process.env.XDG_CACHE_HOME = cache
  const rows: Record<string, object> = {}
  const measure = async (title: string, from: number, changed: number): Promise<void> => {
    const twenty = reworded.slice(from, from + 20)
    const [a, b] = [
      twenty.map((pair) => pair.a),
      twenty.map((pair, index) => (index < changed ? pair.b : pair.a)),
    ]
    const [start, cpu] = [performance.now(), process.cpuUsage()]
    await compare(a.join(' '), b.join(' '), { ...meaning, model: folder })
    const { user, system } = process.cpuUsage(cpu)
    rows[title] = {
      seconds: Math.round((performance.now() - start) / 10) / 100,
      'CPU seconds': Math.round((user + system) / 1e4) / 100,
    }
  }
  await measure('1 of 20 reworded, first in its process', 0, 1)
  await measure('1 of 20 reworded', 20, 1)
  await measure('5 of 20 reworded', 40, 5)
  await measure('20 of 20 reworded', 60, 20)
  await measure('20 of 20 reworded, cached', 60, 20)
  rmSync(cache, { recursive: true })
  return rows
}

const PARTS: Record<string, [string, () => Promise<object>]> = {
  pairs: ['Labelled pairs: % wrong', pairs],
  long: ['One edit in a long answer: % wrong', long],
  reruns: ['Two runs of one model: % that fail', reruns],
  time: ['An answer of 20 sentences', time],
}

const results: Record<string, object> = {}
for (const name of positionals.length > 0 ? positionals : ['pairs', 'long', 'reruns']) {
  const [title, measure] = PARTS[name] ?? []
  if (measure === undefined)
    throw new Error(`There is no part ${name}, only ${Object.keys(PARTS).join(', ')}.`)
  results[name] = await measure()
  if (values.json) continue
  console.log(title)
  console.table(results[name])
}
if (values.json) console.log(JSON.stringify(results, null, 2))
