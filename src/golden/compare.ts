import type { Json } from '../base/json/json.ts'
import { wordDiff } from '../base/terminal/word-diff.ts'
import type { EmbedOptions } from '../text/embed.ts'
import type { MeaningOptions } from '../text/entailment/compare-meaning.ts'
import { tokenF1 } from '../text/token-f1.ts'
import { compareStructure } from './compare-structure.ts'
import { compareValues, type Differences, type Prose } from './compare-values.ts'
import { describeFindings, type Finding } from './finding.ts'
import { ignoring } from './ignoring.ts'
import { DEFAULT_THRESHOLD, GUARDS, type CompareOptions, type Comparison } from './options.ts'

/** More changes of meaning in one text than anyone would read. */
const MOST_CHANGES = 20
/** The word overlap from which a word diff helps. */
const ALIKE = 0.6

async function scoresOf(prose: Prose[], { mode, model }: CompareOptions): Promise<number[]> {
  if (mode === 'fuzzy' || prose.length === 0) return prose.map(({ before, after }) => tokenF1(before, after))
  const { cosine, embed } = await import('../text/embed.ts')
  const texts = [...new Set(prose.flatMap(({ before, after }) => [before, after]))].filter(
    (text) => text.trim() !== '',
  )
  const vectors = new Map(
    (await embed(texts, { model } as EmbedOptions)).map((vector, index) => [texts[index], vector]),
  )
  return prose.map(({ before, after }) => {
    const [first, second] = [vectors.get(before), vectors.get(after)]
    return first && second ? Math.max(0, cosine(first, second)) : Number(first === second)
  })
}

async function guardFindings(
  { path, before, after }: Prose,
  { guards = true }: CompareOptions,
): Promise<Finding[]> {
  if (guards === false) return []
  const { meaningChanges } = await import('../text/meaning-guards.ts')
  const findings: Finding[] = []
  for (const found of meaningChanges(before, after, guards === true ? GUARDS : guards)) {
    const reason = `the meaning changed (${found.guard}): ${found.change}`
    if (
      findings.push({ path, reason, diff: wordDiff(found.before, found.after, { context: 80 }) }) ===
      MOST_CHANGES
    )
      break
  }
  return findings
}

/** Rounded down, so that a score below the threshold is never shown as reaching it. */
function shown(score: number): string {
  return (Math.floor(score * 100 + 1e-9) / 100).toFixed(2)
}

async function compareByMeaning(
  { findings, prose }: Differences,
  options: CompareOptions,
): Promise<Comparison> {
  const { compareMeaning } = await import('../text/entailment/compare-meaning.ts')
  let score = findings.length === 0 ? 1 : 0
  for (const { path, ...texts } of prose) {
    const own = await compareMeaning(texts.before, texts.after, options as MeaningOptions)
    score = Math.min(score, own.score)
    for (const { reason, before, after } of own.differences) {
      // Two sentences that share few words are easier to read in the reason, side by side.
      const isAlike = before !== undefined && after !== undefined && tokenF1(before, after) >= ALIKE
      findings.push({ path, reason, diff: isAlike ? wordDiff(before, after, { context: 80 }) : undefined })
    }
  }
  const passed = findings.length === 0
  const detail = passed
    ? `the meaning is the same: the lowest entailment is ${shown(score)}`
    : describeFindings(findings)
  return { mode: 'meaning', passed, score, detail }
}

/** Compares a value with its golden. The options have been checked. */
export async function compare(expected: Json, actual: Json, options: CompareOptions): Promise<Comparison> {
  const { mode = 'exact', threshold = DEFAULT_THRESHOLD } = options
  const ignore = ignoring(options.ignore)
  const { findings, prose } =
    mode === 'structure'
      ? { findings: compareStructure(expected, actual, ignore), prose: [] }
      : compareValues(expected, actual, ignore, mode !== 'exact')
  if (mode === 'meaning' && prose.length > 0) return compareByMeaning({ findings, prose }, options)
  let score = findings.length === 0 ? 1 : 0
  const measure = mode === 'fuzzy' ? 'word overlap' : 'similarity'
  const scores = await scoresOf(prose, options)
  for (const [index, texts] of prose.entries()) {
    const own = scores[index] ?? 0
    score = Math.min(score, own)
    findings.push(...(await guardFindings(texts, options)))
    // The cosine of two equal vectors can fall short of 1 by a rounding error.
    if (own + 1e-6 >= threshold) continue
    const reason = `${measure} is ${shown(own)}, below the threshold of ${threshold}`
    findings.push({ path: texts.path, reason, diff: wordDiff(texts.before, texts.after) })
  }
  if (findings.length > 0) return { mode, passed: false, score, detail: describeFindings(findings) }
  const same = mode === 'structure' ? 'the same keys and types' : 'equal'
  return {
    mode,
    passed: true,
    score,
    detail: prose.length > 0 ? `${measure} is ${shown(score)}, and the threshold ${threshold}` : same,
  }
}
