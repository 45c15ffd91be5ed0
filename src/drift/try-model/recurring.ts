import { wordDiff } from '../../base/terminal/word-diff.ts'
import { GUARDS } from '../../golden/options.ts'
import { meaningChanges } from '../../text/meaning-guards.ts'
import { sentencesOf } from '../../text/sentences.ts'
import { distancesAmong } from '../distance.ts'
import type { DriftReport } from '../drift-report.ts'
import type { Reply } from '../run/sender.ts'
import { type Difference, differencesOf } from './differences.ts'
import type { Probe } from './probes.ts'

/** A difference, and how often it showed among the new replies to one request. */
export interface Tally extends Difference {
  seen: number
  samples: number
  recurs: boolean
}

// In a longer answer, some step or aside differs between two runs of one model.
const MOST_GUARDED_SENTENCES = 3

type Yardstick = Pick<DriftReport, 'distance' | 'threshold'>

/**
 * The recording is one draw too. So a choice that a model may make either way must differ in every
 * sample, while a fault counts once most samples have it.
 */
function recurs({ kind, severity }: Difference, seen: number, samples: number): boolean {
  const isChoice = kind === 'tool_calls' || (kind === 'tool_arguments' && severity !== 'high')
  return isChoice ? seen === samples : seen > samples / 2
}

/** The one new reply that differs from all else, or `samples` where all of them differ only from the recordings. */
function oddOne(
  count: number,
  samples: number,
  differ: (a: number, b: number) => boolean,
): number | undefined {
  const places = Array.from({ length: count }, (_, at) => at)
  const splitsOff = (odd: number): boolean => {
    const isOdd = (at: number): boolean => Math.min(at, samples) === odd
    return places
      .slice(0, samples)
      .every((a) => places.slice(a + 1).every((b) => differ(a, b) === (isOdd(a) !== isOdd(b))))
  }
  return [samples, ...places.slice(0, samples)].find(splitsOff)
}

/** Texts are compared where all agree but one. If that one is the recording, the difference recurs. */
async function textChange(
  { recorded }: Probe,
  replies: readonly Reply[],
  { distance, threshold }: Yardstick,
): Promise<Tally[]> {
  const samples = replies.length
  if (samples < 2) return []
  const texts = [...replies, ...recorded].map(({ output }) => output.text)
  const rows = await distancesAmong(texts, distance)
  const isFar = (a: number, b: number): boolean => rows[a]![b]! > threshold
  const isShort = texts.every((text) => sentencesOf(text).length <= MOST_GUARDED_SENTENCES)
  // "Can" and "cannot" are near by any distance.
  const isFlipped = (a: number, b: number): boolean =>
    isShort && !meaningChanges(texts[a]!, texts[b]!, GUARDS).next().done
  const odd =
    oddOne(texts.length, samples, isFar) ??
    oddOne(texts.length, samples, (a, b) => isFar(a, b) || isFlipped(a, b))
  if (odd === undefined) return []
  const recurs = odd === samples
  const shown = recurs ? 0 : odd
  const detail = wordDiff(texts[samples]!, texts[shown]!, { longest: 100, most: 4 })
  return [
    {
      kind: 'text',
      severity: 'medium',
      detail,
      key: `text ${detail}`,
      seen: recurs ? samples : 1,
      samples,
      recurs,
    },
  ]
}

/**
 * By chance the recording is the odd one out as often as any new reply. So changes of text count
 * only where, over all requests, it is the odd one more often than the new replies together.
 */
export function discountTextNoise(tallies: readonly Tally[]): void {
  const texts = tallies.filter(({ kind }) => kind === 'text')
  const recurring = texts.filter(({ recurs }) => recurs)
  if (recurring.length <= texts.length / 2) for (const tally of recurring) tally.recurs = false
}

/** How the new replies to a request differ from its recordings. Each reply is held against the recording most like it. */
export async function tallyDifferences(
  probe: Probe,
  replies: readonly Reply[],
  sameModel: boolean,
  yardstick: Yardstick,
): Promise<Tally[]> {
  const tallies = new Map<string, Tally>()
  const samples = replies.length
  for (const reply of replies) {
    const [nearest = []] = probe.recorded
      .map((recorded) => differencesOf(probe.request, recorded, reply, sameModel))
      .sort((a, b) => a.length - b.length)
    for (const each of new Map(nearest.map((found) => [found.key, found])).values()) {
      const seen = (tallies.get(each.key)?.seen ?? 0) + 1
      tallies.set(each.key, { ...each, seen, samples, recurs: recurs(each, seen, samples) })
    }
  }
  const found = [...tallies.values()]
  const isExplained = found.some(
    (each) => each.severity !== 'low' && each.kind !== 'model' && each.kind !== 'field',
  )
  return isExplained ? found : [...found, ...(await textChange(probe, replies, yardstick))]
}
