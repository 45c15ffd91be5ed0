import type { OldTerms, Sides } from '../../cassette/changes/old-terms.ts'
import type { CallPair } from '../../cassette/changes/pair-calls.ts'
import type { ReadCall } from '../../cassette/changes/read-calls.ts'
import type { Metadata } from '../../wire/interaction.ts'
import type { Behaviour } from './model.ts'
import { saidIn, toolsOf, troubleOf } from './outcome.ts'
import { compareAnswers, type SameMeaning } from './same-meaning.ts'

/** A call notes "now" only where its request holds it, and a tool may tell the time in its result alone. */
function withClock({ metadata }: ReadCall): Metadata {
  const start = Date.parse(metadata.recordedAt)
  const end = new Date(start + Math.min(metadata.durationMs, 3_600_000) + 1000).toISOString()
  return { now: [new Date(start).toISOString(), end], ...metadata }
}

function ofLoneCall(call: ReadCall, isNew: boolean): Behaviour {
  return (isNew ? troubleOf(call) : undefined) ?? (call.tool === undefined ? 'other-calls' : 'other-tools')
}

/** How what came of a call differs from what came of it before. */
export async function compareOutcomes(
  [old, fresh]: CallPair,
  terms: OldTerms,
  sameMeaning: SameMeaning,
): Promise<Behaviour> {
  if (old === undefined || fresh === undefined) return ofLoneCall((fresh ?? old)!, old === undefined)
  const sides: Sides = fresh.tool ? [withClock(old), withClock(fresh)] : [old.metadata, fresh.metadata]
  const [oldTools, tools] = [toolsOf(old), toolsOf(fresh)]
  const [oldText, text] = [oldTools, tools].map((list) => list.map((each) => each.text).join('\n'))
  const before = saidIn(old)
  const hasSameTools = terms.text(oldText!, text!, sides) === oldText
  const after = terms.text(before, saidIn(fresh), sides, fresh.tool !== undefined || !fresh.output)
  if (hasSameTools && before === after && old.output?.finishReason === fresh.output?.finishReason)
    return 'same'

  const [had, has] = [troubleOf(old), troubleOf(fresh)]
  if (had !== has) return has ?? 'recovers'
  // An error's wording often holds an id or a time to wait.
  if (has === 'fails') return old.response.status === fresh.response.status ? 'same' : has
  if (fresh.tool?.error !== undefined && old.tool?.error === undefined) return 'other-results'
  if (!hasSameTools) {
    const namesOf = (list: typeof tools): string => JSON.stringify(list.map(({ name }) => name))
    return namesOf(oldTools) === namesOf(tools) ? 'other-arguments' : 'other-tools'
  }
  if (fresh.output === undefined) return 'other-results'
  // What a model says beside a tool call, or in declining, is not what the test is about.
  if (tools.length > 0 || has === 'refuses') return before === after ? 'same' : 'reworded'
  return compareAnswers(before, after, sameMeaning)
}
