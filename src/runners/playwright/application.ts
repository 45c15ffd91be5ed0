// Which servers are the application's, and whether they have llmh.
import { existsSync } from 'node:fs'
import { join, relative } from 'node:path'
import type { TestInfo } from '@playwright/test'
import { LlmhError } from '../../base/errors.ts'
import { processId, startedBefore } from '../../base/processes.ts'
import { foldersAbove } from '../../config/workspace.ts'
import { hasLlmh, localServers } from '../../network/local-servers.ts'
import { isOwnPort, isThisMachine, portOf } from '../../network/own-ports.ts'
import { isListed } from '../../network/traffic.ts'
import { runnerProcess } from '../../project/last-run/runner-process.ts'
import type { Scope } from '../../scope/scope.ts'
import { webServersOf } from './internals.ts'

/** Where the tests' pages come from, if that is on this machine. It may be a server that only passes requests on. */
export function frontOf(info: TestInfo, baseURL: string | undefined): URL | undefined {
  const [{ url, port } = {}] = webServersOf(info)
  const front = URL.parse(baseURL ?? url ?? `http://localhost:${port}`)
  return front !== null && isThisMachine(front) ? front : undefined
}

export const isAt = (url: URL, front: URL | undefined): boolean =>
  front !== undefined && portOf(url) === portOf(front) && isThisMachine(url)

/** Whether a server with llmh may stand behind the front. */
function hasServerNearby(root: string, mustBeFresh: boolean): boolean {
  const isProject = (folder: string): boolean =>
    ['package.json', '.git'].some((name) => existsSync(join(folder, name)))
  const top = foldersAbove(root).findLast(isProject) ?? root
  const runner = processId(runnerProcess(root))
  return localServers().some(
    (server) =>
      !relative(top, server.folder).startsWith('..') &&
      !(mustBeFresh && startedBefore(server.process, runner)),
  )
}

/** The error for an application whose calls would all go out live. */
export function missingLlmh(
  { settings, policy }: Scope,
  front: URL,
  startsServers: boolean,
): LlmhError | undefined {
  if (!policy.models.usesCassette && settings.trial === undefined) return undefined
  if (hasLlmh(front) || isOwnPort(front) || isListed(settings.ignoreHosts, front)) return undefined
  if (hasServerNearby(settings.root, startsServers)) return undefined
  const fix = startsServers
    ? "Put these lines in the config's webServer, and stop any server that is left running there:\n  env: { NODE_OPTIONS: '--import llmh/register' },\n  reuseExistingServer: false,"
    : "Start it with:\n  NODE_OPTIONS='--import llmh/register'"
  return new LlmhError(
    'LLMH_WRONG_SERVER',
    `The server at ${front.origin} has not loaded llmh, so its LLM calls would go out live. It was sent nothing. ${fix}\n` +
      `If it only passes requests on, as Vite does, the server behind it needs llmh. Only if none of them asks a model, add "${front.host}" to ignoreHosts in llmh.config.js.`,
  )
}
