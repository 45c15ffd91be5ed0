// Nothing here may wait: SDKs take `fetch` and their keys as soon as the next import builds a client.
import { isLlmhError } from './base/errors.ts'
import { sharedState } from './base/shared-state.ts'
import { intercept } from './network/server.ts'
import { activate } from './runners/activate.ts'
import { joinParent } from './runners/processes/join-parent.ts'
import { entryFolder } from './scope/current-scope.ts'
import { warn } from './scope/failures.ts'
import './golden/node-test-types.ts'
import { settingsFor } from './config/settings.ts'
import { attachToRunner } from './runners/attach-to-runner.ts'
import { child, testProcess } from './runners/processes/child-setup.ts'
import { bunRefusal } from './network/under-bun.ts'

try {
  if (process.versions.bun !== undefined) throw bunRefusal('Nothing was run.')
  sharedState('registered', () => {
    // A script may have put this flag in place of the one that llmh gave NODE_OPTIONS.
    joinParent()
    // Before the config loads, which may build a client.
    intercept()
    activate((child.isOwnRun ? undefined : child.scope?.().settings) ?? settingsFor(entryFolder()))
    attachToRunner()
    return (testProcess.hasRegistered = true)
  })
} catch (error) {
  if (!isLlmhError(error)) throw error
  warn(error.message)
  process.exit(2)
}
