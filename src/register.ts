// Nothing here may wait: SDKs take `fetch` and their keys as soon as the next import builds a client.
import { watchGeneratedValues } from './cassette/matching/generated-values.ts'
import { isLlmhError } from './base/errors.ts'
import { sharedState } from './base/shared-state.ts'
import { joinParent } from './runners/processes/join-parent.ts'
import { watchServers } from './runners/processes/watch-servers.ts'
import { entryFolder } from './scope/current-scope.ts'
import { warn } from './scope/failures.ts'
import './golden/node-test-types.ts'
import { settingsFor } from './config/settings.ts'
import { attachToRunner } from './runners/attach-to-runner.ts'
import { child, testProcess } from './runners/processes/child-setup.ts'
import { watchChildren } from './runners/processes/watch-children.ts'
import { intercept } from './network/server.ts'
import { bunRefusal } from './network/under-bun.ts'
import { supplyPlaceholders } from './network/placeholders/placeholders.ts'

try {
  if (process.versions.bun !== undefined) throw bunRefusal('Nothing was run.')
  sharedState('registered', () => {
    // A script may have put this flag in place of the one that llmh gave NODE_OPTIONS.
    joinParent()
    intercept()
    watchGeneratedValues()
    watchChildren()
    watchServers()
    supplyPlaceholders((child.isOwnRun ? undefined : child.scope?.().settings) ?? settingsFor(entryFolder()))
    attachToRunner()
    return (testProcess.hasRegistered = true)
  })
} catch (error) {
  if (!isLlmhError(error)) throw error
  warn(error.message)
  process.exit(2)
}
