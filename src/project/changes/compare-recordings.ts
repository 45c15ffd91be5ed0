import type { Difference } from '../../base/json/json-path.ts'
import { sha256 } from '../../base/sha256.ts'
import { type CallPair, pairCalls, type ReadCall } from '../../cassette/changes/pair-calls.ts'
import {
  type MetadataPair,
  OldTerms,
  requestDifferences,
} from '../../cassette/changes/request-differences.ts'
import {
  editOf,
  type PlacedDifference,
  placeOfDifference,
  type RequestEdit,
  editsOf,
} from '../../cassette/changes/request-edit.ts'
import { areAlike } from '../../cassette/matching/compare-values.ts'
import type { MatchRules } from '../../config/config.ts'
import type { Input } from '../../providers/output.ts'
import { isInConversation, type Place } from '../../providers/place.ts'
import { textOfReply } from '../../recording/same-recording.ts'
import type { Metadata } from '../../wire/interaction.ts'
import { targetOf } from '../../cassette/matching/request-key.ts'
import { saidIn, toolsOf } from './outcome.ts'

export interface ComparedCall {
  pair: CallPair
  /** What the application changed in the request, as against what follows from earlier replies. */
  edits: RequestEdit[]
  /** Something else came of it, if only in other words. */
  differs: boolean
  /** A tool got the same input, or a model asked for the same tools. */
  isSameCall: boolean
  /** The new reply with the old recording's times and ids. */
  inOldTerms: (text: string) => string
}

const HANDLE = /(?:ids?|signature|encrypted_content|uri|container|conversation|cachedContent|endpoint)$/i

const isSaidByModel = (place: Place | undefined): boolean =>
  place?.kind === 'call' || (place?.kind === 'message' && place.role === 'assistant')

function isSameDifference(a: Difference, b: Difference): boolean {
  return areAlike(a.before, b.before, () => false) && areAlike(a.after, b.after, () => false)
}

/** Whether a value that differs is on each side a handle that a reply gave, such as `previous_response_id`. */
function handleTest(old: ReadCall[], fresh: ReadCall[]): (difference: Difference) => boolean {
  let replies: string[] | undefined
  return ({ path, before, after }) => {
    if (typeof before !== 'string' || typeof after !== 'string') return false
    if (!HANDLE.test(String(path.findLast((step) => typeof step === 'string')))) return false
    const [gave = '', gives = ''] = (replies ??= [old, fresh].map((calls) =>
      calls.map(textOfReply).join('\n'),
    ))
    const [was, is] = [before.split('/'), after.split('/')]
    const isGiven = (part: string, at: number): boolean =>
      part === is[at] || (gave.includes(part) && gives.includes(is[at]!) && !gave.includes(is[at]!))
    return was.length === is.length && was.every(isGiven)
  }
}

const isOtherProtocol = (old: ReadCall, fresh: ReadCall): boolean =>
  old.input?.provider !== fresh.input?.provider &&
  targetOf(old.request.url).endpoint !== targetOf(fresh.request.url).endpoint

/** Two protocols share no field, so only what the model is told can be compared. */
function editsAcross(old: ReadCall, fresh: ReadCall): RequestEdit[] {
  const [was, is] = [old.input!, fresh.input!]
  const [before, after] = [was, is].map(({ provider, model }) => `${provider} ${model ?? ''}`.trim()) as [
    string,
    string,
  ]
  const place = 'the provider and model'
  const move = {
    id: sha256(`${before}\0${after}`).slice(0, 12),
    summary: `Provider and model: ${before} → ${after}`,
    place,
    isContent: false,
    before,
    after,
  }
  const told = (named: Place, of: (input: Input) => string | undefined): RequestEdit[] =>
    of(was) === of(is) ? [] : [editOf({ path: ['body', 'system'], before: of(was), after: of(is) }, named)]
  const tools = [...new Set([was, is].flatMap((input) => input.tools.map(({ name }) => name)))]
  return [
    move,
    ...told({ kind: 'system' }, ({ system }) => system),
    ...(fresh.continues
      ? []
      : told({ kind: 'message', role: 'user', number: 1 }, ({ messages }) => messages[0]?.text)),
    ...tools.flatMap((tool) =>
      told(
        { kind: 'description', tool },
        (input) =>
          input.tools
            .filter(({ name }) => name === tool)
            .map(({ name, description }) => description ?? name)[0],
      ),
    ),
  ]
}

/** A call notes "now" only where its request holds it, and a tool may tell the time in its result alone. */
function withClock({ metadata }: ReadCall): Metadata {
  const start = Date.parse(metadata.recordedAt)
  const end = new Date(start + Math.min(metadata.durationMs, 3_600_000) + 1000).toISOString()
  return { now: [new Date(start).toISOString(), end], ...metadata }
}

function compareOutcomes(
  old: ReadCall,
  fresh: ReadCall,
  terms: OldTerms,
): Pick<ComparedCall, 'differs' | 'isSameCall' | 'inOldTerms'> {
  const sides: MetadataPair = fresh.tool ? [withClock(old), withClock(fresh)] : [old.metadata, fresh.metadata]
  const [was, is] = [old, fresh].map((call) =>
    toolsOf(call)
      .map(({ text }) => text)
      .join('\n'),
  ) as [string, string]
  const [said, says] = [saidIn(old), saidIn(fresh)]
  const hasSameTools = terms.text(was, is, sides) === was
  // An error's wording often holds an id or a time to wait.
  const saysTheSame =
    old.response.status >= 400 && !fresh.tool
      ? old.response.status === fresh.response.status
      : terms.text(said, says, sides, fresh.tool !== undefined || !fresh.output) === said
  return {
    differs: !hasSameTools || !saysTheSame || old.output?.finishReason !== fresh.output?.finishReason,
    isSameCall: hasSameTools,
    inOldTerms: (text) => terms.text(`${said}\n${was}`, text, sides),
  }
}

/** Two recordings of one test, call by call. */
export function compareRecordings(old: ReadCall[], fresh: ReadCall[], rules: MatchRules): ComparedCall[] {
  const [terms, isHandle] = [new OldTerms(rules), handleTest(old, fresh)]
  /** The runs of a data set in which some reply has differed. A test without one is a single run. */
  const diverged = new Set<string | undefined>()
  /** Each turn of a conversation sends the earlier ones again, and their differences with them. */
  const met = new Map<ReadCall | undefined, Map<string, Difference>>()

  function editsIn(before: ReadCall, after: ReadCall): RequestEdit[] {
    const known = met.get(after.continues) ?? new Map<string, Difference>()
    const hasDiverged = diverged.has(after.metadata.run)
    met.set(after, known)
    if (after.tool !== undefined || (hasDiverged && after.input === undefined)) return []
    if (before.input && after.input && isOtherProtocol(before, after)) return editsAcross(before, after)
    const placed = requestDifferences(before, after, rules, terms).flatMap(
      (difference): PlacedDifference[] => {
        const key = difference.path.join('\0')
        const earlier = known.get(key)
        if ((earlier && isSameDifference(earlier, difference)) || isHandle(difference)) return []
        known.set(key, difference)
        const named = placeOfDifference(difference, before.request, after.request)
        const isRetold = typeof difference.before === typeof difference.after && isSaidByModel(named)
        const isEcho = after.continues !== undefined && (isRetold || named?.kind === 'item')
        const follows = isEcho || (hasDiverged && isInConversation(named))
        return follows ? [] : [[difference, named]]
      },
    )
    return editsOf(placed)
  }

  const compared: ComparedCall[] = []
  for (const pair of pairCalls(old, fresh, rules)) {
    const [before, after] = pair
    const edits = before && after ? editsIn(before, after) : []
    const outcome =
      before && after
        ? compareOutcomes(before, after, terms)
        : { differs: true, isSameCall: false, inOldTerms: String }
    if (outcome.differs) diverged.add((after ?? before)?.metadata.run)
    compared.push({ pair, edits, ...outcome })
  }
  return compared
}
