import { LlmhError } from '../../base/errors.ts'
import {
  canonicalJson,
  isJsonObject,
  type Json,
  type JsonObject,
  tryParseJson,
} from '../../base/json/json.ts'
import { show } from '../show.ts'

// Each false start is scanned to its end, so a bound on them keeps the time linear.
const MOST_FALSE_STARTS = 100

export function judgeError(problem: string, cause?: unknown): LlmhError {
  return new LlmhError('LLMH_JUDGE_FAILED', problem, cause === undefined ? undefined : { cause })
}

function endOfObject(text: string, start: number): number {
  let depth = 0
  let quoted = false
  for (let at = start; at < text.length; at++) {
    const character = text[at]
    if (quoted && character === '\\') at++
    else if (character === '"') quoted = !quoted
    else if (!quoted && character === '{') depth++
    else if (!quoted && character === '}' && --depth === 0) return at + 1
  }
  return start
}

/** The outermost JSON objects in a text. `whole` is false where a later score may have gone unread. */
function objectsIn(text: string): { objects: JsonObject[]; whole: boolean } {
  const objects: JsonObject[] = []
  let readTo = 0
  const opening = /\{\s*"/g
  let falseStarts = 0
  for (let found = opening.exec(text); found !== null; found = opening.exec(text)) {
    const end = endOfObject(text, found.index)
    // Models break lines inside strings, and leave a comma before the closing brace.
    const value = tryParseJson(
      text
        .slice(found.index, end)
        .replace(/[\n\r\t]/g, ' ')
        .replace(/, *\}$/, '}'),
    )
    if (isJsonObject(value)) {
      objects.push(value)
      opening.lastIndex = readTo = end
    } else if (++falseStarts > MOST_FALSE_STARTS) return { objects, whole: false }
  }
  // A broken verdict must not leave the last word to a draft before it.
  return { objects, whole: !/[{,]\s{0,99}["']score["']\s{0,9}:[\s"']{0,9}[.\d]/i.test(text.slice(readTo)) }
}

function field(object: JsonObject, name: string): Json | undefined {
  return Object.entries(object).find(([key]) => key.toLowerCase() === name)?.[1]
}

/** The object itself, or its one member with a score. Several would be marks for parts, and no verdict. */
function verdictsIn(object: JsonObject): JsonObject[] {
  if (field(object, 'score') !== undefined) return [object]
  const inner = Object.values(object)
    .filter(isJsonObject)
    .filter((each) => field(each, 'score') !== undefined)
  return inner.length === 1 ? inner : []
}

/** The last verdict that the judge gives after its reasoning. One that it quotes from `judged` does not count. */
export function readVerdict(reply: string, judged: string): { score: number; reason?: string } {
  const said = reply.replace(/^\s*<(think|thinking|reasoning)>[^]*?(?:<\/\1>|$)/i, '')
  const planted = new Set(objectsIn(judged).objects.flatMap(verdictsIn).map(canonicalJson))
  const { objects, whole } = objectsIn(said)
  const all = whole ? objects.flatMap(verdictsIn) : []
  const verdict = all.findLast((each) => !planted.has(canonicalJson(each)))
  const advice = 'Record it again, or use a judge that follows instructions better.'
  if (verdict === undefined) {
    const unread = whole ? 'has no JSON object with a score' : 'ends with no JSON object that can be read'
    const problem = all.length > 0 ? 'only repeats a score from the judged text' : unread
    throw judgeError(`the judge's reply ${problem}: ${show(reply, 200)}. ${advice}`)
  }
  const given = field(verdict, 'score')
  const score = typeof given === 'string' && /^\d*\.?\d+$/.test(given) ? Number(given) : given
  if (typeof score !== 'number' || score < 0 || score > 1) {
    throw judgeError(`the judge's score is ${show(given)}, not a number from 0 to 1. ${advice}`)
  }
  const reason = field(verdict, 'reason') ?? field(verdict, 'reasoning')
  return typeof reason === 'string' && reason.trim() !== '' ? { score, reason } : { score }
}
