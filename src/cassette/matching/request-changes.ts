import { diffJson, type Difference } from '../../base/json/json-diff.ts'
import { formatPath } from '../../base/json/json-path.ts'
import { stringifyJson, type Json, type JsonObject } from '../../base/json/json.ts'
import { UUID } from '../../base/patterns.ts'
import { counted, printable } from '../../base/terminal/printable.ts'
import { commonEnds, wordDiff } from '../../base/terminal/word-diff.ts'
import type { Interaction } from '../../wire/interaction.ts'
import { identityOf } from './request-key.ts'
import type { MatchRules } from '../../config/rules.ts'
import { templateOf, type Tolerance } from './tolerance.ts'

export interface Nearest {
  call: Interaction
  differences: Difference[]
}

const MOST_FIELDS = 8

function textOf(value: Json | undefined): string {
  return value === undefined ? '' : typeof value === 'string' ? value : stringifyJson(value)
}

/** Roughly how many characters changed. It has to be quick: it runs against every recording. */
function weightOf({ path, before, after }: Difference): number {
  if (path[0] === 'endpoint' || path[0] === 'method') return 1e9
  const [old, text] = [textOf(before), textOf(after)]
  const [start, end] = commonEnds(old, text)
  return 10 + Math.max(old.length, text.length) - start - end
}

/** The changed text, less the dates and ids that are free to differ. Nothing, if those are all that changed. */
function withoutTolerated(difference: Difference, call: Interaction, tolerance: Tolerance): Difference[] {
  const { before, after } = difference
  if (typeof before !== 'string' || typeof after !== 'string') return [difference]
  const [recorded, live] = [templateOf(before), templateOf(after)]
  let next = 0
  const changed = recorded.frame.replace(/\p{Cc}(?:uuid|date|time|weekday)/gu, (mark) => {
    const [variable, twin] = [recorded.variables[next], live.variables[next]]
    if (mark !== `\u0001${variable?.kind}` || variable === undefined) return mark
    next++
    const isFree =
      twin?.kind === variable.kind && tolerance.compare([variable], call.metadata, [twin]) !== undefined
    return isFree ? twin.text : variable.text
  })
  return changed === after ? [] : [{ ...difference, before: changed }]
}

export function findNearest(
  identity: JsonObject,
  calls: readonly Interaction[],
  rules: MatchRules,
  tolerance: Tolerance,
): Nearest | undefined {
  let best: (Nearest & { weight: number }) | undefined
  for (const call of calls) {
    const all = diffJson(identityOf(call.request, rules), identity)
    const varies = call.metadata.now !== undefined || call.metadata.uuids !== undefined
    const real = varies ? all.flatMap((difference) => withoutTolerated(difference, call, tolerance)) : all
    // Ids that are each free can still clash with each other.
    const differences = real.length > 0 ? real : all
    const weight = differences.reduce((sum, difference) => sum + weightOf(difference), 0)
    if (best === undefined || weight < best.weight) best = { call, differences, weight }
  }
  return best
}

function fieldOf({ path }: Difference): string {
  return path[0] === 'body' && path.length > 1 ? formatPath(path.slice(1)) : formatPath(path)
}

/** Each differing field with its word diff, indented for a report. */
export function describeDifferences(differences: Difference[], colour = false): string {
  const fields = differences.slice(0, MOST_FIELDS).map((difference) => {
    const { before, after } = difference
    const bothText = [before, after].every((value) => typeof value === 'string' || value === undefined)
    const show = (value: Json | undefined): string =>
      bothText || value === undefined ? textOf(value) : stringifyJson(value)
    const note = before === undefined ? ' (new)' : after === undefined ? ' (gone)' : ''
    const diff = wordDiff(show(before), show(after), { colour }) || '""'
    return `  ${printable(fieldOf(difference))}${note}\n${diff.replace(/^/gm, '    ')}`
  })
  const rest = differences.length - MOST_FIELDS
  return [...fields, ...(rest > 0 ? [`  … and ${counted(rest, 'more field')}`] : [])].join('\n')
}

const VARYING_SHAPES = [
  new RegExp(UUID.source),
  /\b\d{13}\b/,
  /\b\d{10}\b/,
  /\b0\.\d{8,}/,
  /\b[\da-f]{12,}\b/,
]
const VARYING_KEY = /(?:^|_)(?:id|user|seed|nonce|key|timestamp)$|Id$|^metadata$/

/** A config line for the first change that looks like the work of a clock or a random source. */
export function suggestIgnoring(differences: Difference[]): string | undefined {
  for (const difference of differences) {
    const { path, before, after } = difference
    if (before === undefined || after === undefined) continue
    const [old, text] = [textOf(before), textOf(after)]
    const shape = VARYING_SHAPES.find((each) => old.split(each).join('\0') === text.split(each).join('\0'))
    const isWholeValue = !/\s/.test(old + text)
    const looksRandom =
      isWholeValue &&
      old.length === text.length &&
      old.length >= 8 &&
      /\d/.test(old + text) &&
      path.at(-1) !== 'model'
    if (
      path[0] === 'body' &&
      isWholeValue &&
      (shape || looksRandom || path.some((step) => VARYING_KEY.test(String(step))))
    ) {
      return `ignoreFields: [${printable(JSON.stringify(fieldOf(difference)))}]`
    }
    if (shape !== undefined) return `ignorePatterns: [/${shape.source}/]`
  }
  return undefined
}
