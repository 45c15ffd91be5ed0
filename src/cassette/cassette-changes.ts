import { diffJson } from '../base/json/json-diff.ts'
import { canonicalJson, mapStrings, stringifyJson, type Json } from '../base/json/json.ts'
import { counted, printable } from '../base/terminal/printable.ts'
import { sha256 } from '../base/sha256.ts'
import { wordDiff } from '../base/terminal/word-diff.ts'
import type { Interaction } from '../wire/interaction.ts'
import { readingOf } from './reply.ts'
import { diffRequests } from './matching/compare-values.ts'
import { describeDifferences } from './matching/request-changes.ts'
import { identityOf } from './matching/request-key.ts'
import type { MatchRules } from '../config/rules.ts'
import { toolRunOf } from './tool-traffic.ts'
import { maskVariables } from './matching/tolerance.ts'

type Pair = [old: Interaction | undefined, fresh: Interaction | undefined]

/** The request, less what differs between any two runs. */
function askedIn({ request, metadata }: Interaction, rules: MatchRules): Json {
  const identity = identityOf(request, rules)
  if ((metadata.now ?? metadata.uuids ?? metadata.paths) === undefined) return identity
  return mapStrings(identity, (text) => maskVariables(text, metadata, rules.tolerate))
}

/** Equal requests belong together wherever they stand. The others pair up in order. */
function pairUp(old: Interaction[], fresh: Interaction[], rules: MatchRules): Pair[] {
  const keyOf = (call: Interaction): string => sha256(canonicalJson(askedIn(call, rules)))
  const byKey = new Map<string, Interaction[]>()
  for (const call of old.toReversed()) {
    const key = keyOf(call)
    if (!byKey.get(key)?.push(call)) byKey.set(key, [call])
  }
  const twins = fresh.map((call) => byKey.get(keyOf(call))?.pop())
  const paired = new Set(twins)
  // A tool's call pairs only with one of the same tool, and a model's with a model's.
  const rest = new Map<string | undefined, Interaction[]>()
  for (const call of old.filter((each) => !paired.has(each)).reverse()) {
    const name = toolRunOf(call)?.name
    if (!rest.get(name)?.push(call)) rest.set(name, [call])
  }
  const pairs = fresh.map((call, index): Pair => [
    twins[index] ?? rest.get(toolRunOf(call)?.name)?.pop(),
    call,
  ])
  const gone = new Set([...rest.values()].flat())
  return [...pairs, ...old.filter((call) => gone.has(call)).map((call): Pair => [call, undefined])]
}

function replyText(call: Interaction | undefined): string {
  if (call === undefined) return ''
  const run = toolRunOf(call)
  if (run !== undefined)
    return run.error === undefined ? stringifyJson(run.output ?? null) : `failed: ${run.error}`
  const { response, metadata } = call
  const { output } = readingOf(call)
  const tools = output?.toolCalls.map((tool) => `${tool.name}(${stringifyJson(tool.arguments)})`) ?? []
  const said = [output?.text, ...tools].filter(Boolean).join('\n')
  const body = response.json === undefined ? (response.text ?? '(no text)') : stringifyJson(response.json)
  const status = response.status >= 400 ? `HTTP ${response.status}: ` : ''
  return `${status}${said || body}${metadata.cutShort ? ` (cut short: ${metadata.cutShort})` : ''}`
}

/** The newest part of a conversation, which is what a new call is about. */
function lastAsked(call: Interaction): Json | undefined {
  const run = toolRunOf(call)
  if (run !== undefined) return run.input as Json | undefined
  const { json } = call.request
  const { messages, input, contents, prompt } = (json ?? {}) as Record<string, Json | undefined>
  const asked = messages ?? input ?? contents ?? prompt
  const last = Array.isArray(asked) ? asked.at(-1) : asked
  return (last as { content?: Json } | null | undefined)?.content ?? last
}

function describePair([old, fresh]: Pair, number: number, rules: MatchRules, colour: boolean): string[] {
  const call = fresh ?? old
  if (call === undefined) return []
  const differences =
    old && fresh
      ? diffRequests(askedIn(old, rules), askedIn(fresh, rules))
      : diffJson(old && lastAsked(old), fresh && lastAsked(fresh), ['asked'])
  const [before, after] = [replyText(old), replyText(fresh)]
  if (differences.length === 0 && before === after) return []
  const tool = toolRunOf(call)
  const label =
    fresh === undefined
      ? 'A call that is no longer made'
      : `Call ${number}${old === undefined ? ' (new)' : ''}`
  const reply = wordDiff(before, after, { colour, context: 200, longest: 2000, most: 200 }).replace(
    /^/gm,
    '    ',
  )
  return [
    `${label}: ${printable(tool ? `the tool ${tool.name}` : `${call.request.method} ${new URL(call.request.url).pathname}`)}`,
    ...(differences.length > 0 ? [describeDifferences(differences, colour)] : []),
    before === after ? '  reply: the same' : `  reply\n${reply}`,
  ]
}

/** What a new recording changes, call by call, as word diffs. */
export function describeCassetteChanges(
  old: Interaction[],
  fresh: Interaction[],
  rules: MatchRules,
  colour: boolean,
): string {
  const described = pairUp(old, fresh, rules).map((pair, index) =>
    describePair(pair, index + 1, rules, colour),
  )
  const same = described.filter((lines) => lines.length === 0).length
  return [
    ...described.flat(),
    ...(same > 0 ? [`${counted(same, 'call')} with the same request and answer`] : []),
  ].join('\n')
}
