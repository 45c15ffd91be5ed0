import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { sha256 } from '../../src/base/sha256.ts'
import { compare } from '../../src/golden/compare.ts'
import type { CompareOptions } from '../../src/golden/options.ts'
import { referenceData } from '../../test/support/reference-data.ts'

export interface LabelledPair {
  id: string
  kind: string
  same: boolean
  a: string
  b: string
}

type Passes = (a: string, b: string) => Promise<boolean>
type Row = Record<string, string | number>

export function readLines<Line>(folder: string, ending: string): (Line & { file: string })[] {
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
export function halfOf({ id }: LabelledPair): string {
  return Number.parseInt(sha256(/^[a-z]+-\d+/.exec(id)?.[0] ?? id).slice(0, 2), 16) % 2 === 0
    ? 'tuning'
    : 'held-out'
}

async function passes(a: string, b: string, setting: CompareOptions | Passes): Promise<boolean> {
  return typeof setting === 'function' ? setting(a, b) : (await compare(a, b, setting)).passed
}

/** For each group, the percentage of its pairs on which each setting gives the wrong verdict. */
export async function errorRates<Pair extends Pick<LabelledPair, 'a' | 'b' | 'same'>>(
  pairs: Pair[],
  settings: Record<string, CompareOptions | Passes>,
  groupsOf: (pair: Pair) => string[],
): Promise<Record<string, Row>> {
  const groups = new Map<string, boolean[][]>()
  for (const pair of pairs) {
    const errs: boolean[] = []
    for (const options of Object.values(settings))
      errs.push((await passes(pair.a, pair.b, options)) !== pair.same)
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

/** The first run is the golden, and each later run is compared with it. */
export function readReruns(): { a: string; b: string; same: true; group: string }[] {
  return readLines<{ outputs: Record<string, string[]> }>('drift', '-repeats.jsonl').flatMap(
    ({ file, outputs }) =>
      Object.entries(outputs).flatMap(([model, [a = '', ...later]]) =>
        later.map((b) => ({ a, b, same: true as const, group: `${file}, ${model}` })),
      ),
  )
}
