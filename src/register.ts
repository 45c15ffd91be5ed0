// Nothing here may wait: SDKs take `fetch` and their keys as soon as the next import builds a client.
import { watchUuids } from './core/generated-uuids.ts'
import { isLlmhError } from './core/errors.ts'
import { sharedState } from './core/shared-state.ts'
import { entryFolder } from './harness/current-scope.ts'
import { warn } from './harness/late-reports.ts'
import './harness/goldens/node-test-types.ts'
import { settingsFor } from './harness/settings/settings.ts'
import { attachToNodeTest } from './runners/node-test.ts'
import { intercept } from './transport/intercept.ts'
import { supplyPlaceholders } from './transport/placeholders.ts'

try {
  sharedState('registered', () => {
    intercept()
    watchUuids()
    supplyPlaceholders(settingsFor(entryFolder()))
    attachToNodeTest()
    return true
  })
} catch (error) {
  if (!isLlmhError(error)) throw error
  warn(error.message)
  process.exit(2)
}
