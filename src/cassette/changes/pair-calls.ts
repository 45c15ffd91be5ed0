import { stringifyJson } from '../../base/json/json.ts'
import { pairByKeys } from '../../base/pair-by-keys.ts'
import type { MatchRules } from '../../config/rules.ts'
import { shortTextOf, targetOf } from '../matching/request-key.ts'
import { openingOf, type ReadCall } from './read-calls.ts'
import { steadyRequest } from './request-differences.ts'

/** One side is absent for a call that is new, or no longer made. */
export type CallPair = [old: ReadCall | undefined, fresh: ReadCall | undefined]

/** A key for what a call asks. A conversation's is built turn by turn, so that a long one is read only once. */
function requestKeys(rules: MatchRules): (call: ReadCall) => string {
  const keys = new Map<ReadCall | undefined, string>()
  return (call) => {
    const { input, continues, request } = call
    const added = input?.messages.slice(continues?.input?.messages.length) ?? []
    const hasMedia = added.some(({ media }) => media)
    const key =
      keys.get(call) ??
      shortTextOf(
        input === undefined || hasMedia
          ? steadyRequest(request, rules)
          : stringifyJson([keys.get(continues), { ...input, messages: added.map(({ text }) => text) }]),
      )
    keys.set(call, key)
    return key
  }
}

/** From the surest sign that two calls are the same step of a test to the weakest. */
function signsOf(rules: MatchRules): ((call: ReadCall) => string | undefined)[] {
  const kindOf = ({ input, tool, request }: ReadCall): string =>
    tool?.name ?? (input === undefined ? (targetOf(request.url).endpoint.split('/')[1] ?? '') : '')
  const inRun = (call: ReadCall, ...parts: unknown[]): string =>
    shortTextOf(stringifyJson([call.metadata.run, call.tool !== undefined, kindOf(call), ...parts]))
  const whole = requestKeys(rules)
  return [
    (call) => inRun(call, whole(call)),
    (call) => call.input && inRun(call, openingOf(call), call.input.messages.length),
    whole,
    (call) => call.input && inRun(call, call.input.system, call.input.tools, call.input.messages.length),
    (call) => inRun(call, call.continues !== undefined),
  ]
}

/** The calls of two recordings side by side, in the new order. A call that is gone follows the one that it followed. */
export function pairCalls(old: ReadCall[], fresh: ReadCall[], rules: MatchRules): CallPair[] {
  const twins = pairByKeys(old, fresh, signsOf(rules))
  const paired = new Set(twins.values())
  const goneAfter = (call: ReadCall | undefined): CallPair[] => {
    const gone: CallPair[] = []
    for (let at = call?.number ?? 0; at < old.length && !paired.has(old[at]!); at++)
      gone.push([old[at], undefined])
    return gone
  }
  return goneAfter(undefined).concat(
    fresh.flatMap((call): CallPair[] => {
      const twin = twins.get(call)
      return [[twin, call], ...(twin ? goneAfter(twin) : [])]
    }),
  )
}
