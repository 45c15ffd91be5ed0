import { HANDLING, type Handling, type Mode } from '../config/config.ts'
import type { Settings } from '../config/settings.ts'

/** The files that can answer a call. */
export type Source = 'cassette' | 'pending'

/** What keeps a run from seeing all the calls that a cassette is for. */
export interface Coverage {
  /** The runner leaves some tests of this file out. */
  isFiltered?: boolean
  /** Other tests may need the calls in the cassette. */
  servesOthers?: boolean
  /** This run has used the cassette before, and a second use must not erase the first. */
  isLaterUse?: boolean
  /** Several uses of one name have filled the cassette, and each makes only some of its calls. */
  hasSeveralUses?: boolean
  /** The cassette has a merge conflict, and what either side has paid for is to be used. */
  isMerging?: boolean
  /** It serves an application that runs on, and that asks what it likes as often as it likes. */
  reuses?: boolean
}

export interface CallPolicy extends Handling {
  mode: Mode
  /** In the order in which they are asked. */
  sources: Source[]
}

/** What a scope may do with its calls and its files. */
export interface Policy {
  models: CallPolicy
  tools: CallPolicy
  /** For the rest of an exchange with a tool, such as an MCP request, whose start was replayed. */
  replayedTools: CallPolicy
  /** For a tool that `readOnlyTools` lists. */
  readOnlyTools: CallPolicy
  /** A call of either kind may be made live and stored. */
  records: boolean
  /** Nothing goes live, and no file changes. */
  onlyReplays: boolean
  /** The model is live, and the tools only replay. */
  freezesTools: boolean
  /** A recording answers any number of times, and so only whole answers are stored. */
  reuses: boolean
  /** This run may see only some of the calls, so the recorded ones are reused, and none counts as unused. */
  isPartial: boolean
  /** A call that the test has not made is dropped from its cassette. */
  dropsCalls: boolean
  /** The run looks at a pending recording, and so may replace or clear it. */
  settlesPending: boolean
}

function callPolicy(mode: Mode, readsPending: boolean): CallPolicy {
  const handling = HANDLING[mode]
  const sources: Source[] = readsPending && handling.usesCassette ? ['pending'] : []
  return { ...handling, mode, sources: handling.replays ? [...sources, 'cassette'] : sources }
}

export function policyOf(
  { mode, toolsMode = mode, update, config }: Pick<Settings, 'mode' | 'toolsMode' | 'update' | 'config'>,
  { isFiltered, servesOthers, isLaterUse, hasSeveralUses, isMerging, reuses = false }: Coverage,
): Policy {
  const isPartial = Boolean(
    isLaterUse || (reuses && mode !== 'record') || (isFiltered && (servesOthers || hasSeveralUses)),
  )
  const narrowed = (asked: Mode): Mode => ((isPartial || isMerging) && asked === 'record' ? 'hybrid' : asked)
  const [ofModels, ofTools] = [narrowed(mode), narrowed(toolsMode)]
  const models = callPolicy(ofModels, update || ofModels === 'hybrid')
  // Frozen tools follow the model: its pending replies go with the pending results.
  const replayedTools = callPolicy('replay', update || ofTools === 'hybrid' || ofModels === 'hybrid')
  const tools = ofTools === 'replay' ? replayedTools : callPolicy(ofTools, update || ofTools === 'hybrid')
  const freezesTools = models.goesLive && !tools.goesLive
  const records = models.usesCassette && (models.stores || tools.stores)
  return {
    models,
    tools,
    replayedTools,
    readOnlyTools: freezesTools ? { ...tools, goesLive: true, stores: models.stores } : tools,
    records,
    onlyReplays: !models.goesLive && !tools.goesLive && !update,
    freezesTools,
    reuses,
    isPartial,
    dropsCalls:
      !isPartial && (!config.noOverwrite || Boolean(isMerging)) && !(hasSeveralUses && ofModels !== 'record'),
    settlesPending: models.usesCassette && (records || update),
  }
}
