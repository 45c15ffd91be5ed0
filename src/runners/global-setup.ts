// Vitest and Jest run a global set-up in their main process, which their set-up files never reach.
import { join } from 'node:path'
import { listFolder } from '../base/files/list-files.ts'
import { sharedState } from '../base/shared-state.ts'
import { isOwnPort } from '../network/own-ports.ts'
import { readIfPossible } from '../network/placeholders/placeholders.ts'
import { isListed } from '../network/traffic.ts'
import { warn } from '../scope/failures.ts'
import type { Scope } from '../scope/scope.ts'
import { child, testProcess } from './processes/child-setup.ts'

const CONFIGS = /^(?:(?:vitest|vite|jest)\b.*\.config\.\w+|package\.json)$/

export const GLOBAL_SETUP_ADVICE =
  "Put this line at the top of the file that globalSetup names:\n  import 'llmh/register'"

/** Whether a config of the project names a global set-up, and the runner's main process is without llmh. */
export function hasBareGlobalSetup(root: string): boolean {
  if (child.setup !== undefined || !testProcess.mayHaveBareRunner) return false
  return sharedState(`global-setup ${root}`, () =>
    listFolder(root).some(
      ({ name }) =>
        CONFIGS.test(name) &&
        /^(?!\s*(?:\/\/|\/?\*)).*\bglobalSetup\b/m.test(readIfPossible(join(root, name))),
    ),
  )
}

/** For a test's request to a server on this machine that has no llmh. Nothing tells whether that server asks a model. */
export function warnOfBareServer({ policy, settings }: Scope, url: URL): void {
  if (!policy.models.usesCassette || isOwnPort(url)) return
  if (isListed(settings.ignoreHosts, url) || !hasBareGlobalSetup(settings.root)) return
  sharedState('warned-of-bare-server', () => {
    warn(
      `The server at ${url.host} has no llmh. If the global set-up starts it, its LLM calls go out live. ${GLOBAL_SETUP_ADVICE}`,
    )
    return true
  })
}
