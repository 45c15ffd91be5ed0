import type {
  Fixtures,
  PlaywrightTestArgs,
  PlaywrightTestOptions,
  PlaywrightWorkerOptions,
  TestInfo,
} from '@playwright/test'
import { runStartedAt } from '../../base/clock.ts'
import { processId } from '../../base/processes.ts'
import { sharedState } from '../../base/shared-state.ts'
import { settingsFor } from '../../config/settings.ts'
import { snapshot } from '../../golden/snapshot.ts'
import { applications, hasLlmh, takeFailures } from '../../network/local-servers.ts'
import { supplyPlaceholders } from '../../network/placeholders/placeholders.ts'
import { markSeen, noteFailedRun } from '../../project/last-run/failed-run.ts'
import { setScopeOutsideTests, withoutScope } from '../../scope/current-scope.ts'
import { combineFailures, failProcess, sendLateFailuresTo, warn } from '../../scope/failures.ts'
import type { Scope } from '../../scope/scope.ts'
import { activate } from '../activate.ts'
import { finishScope } from '../finish-scope.ts'
import { attachToOtherRunner } from '../other-runner.ts'
import { testProcess } from '../processes/child-setup.ts'
import { expectFreshServers } from '../processes/server-calls.ts'
import { releaseChildren } from '../processes/test-children.ts'
import { toMatchLLMSnapshot } from '../snapshot-matcher.ts'
import { openWholeRun } from '../whole-run.ts'
import { frontOf, isAt, missingLlmh } from './application.ts'
import type { BrowserProxy, ProxySettings } from './browser-proxy.ts'
import type { LlmhFixtures } from './fixture-types.ts'
import { AROUND_HOOKS, webServersOf } from './internals.ts'
import { endTest, scopeOfTest } from './test-scope.ts'

/** The scope of the test or the hook that is running. A worker runs one at a time. */
let running: Scope | undefined
/** For what a file asks as it loads, and for a worker's own fixtures. */
let wholeRun: Scope | undefined

const isWorker = (): boolean => process.env.TEST_WORKER_INDEX !== undefined && process.send !== undefined

interface Worker {
  proxy: BrowserProxy
  url: string
}

async function runWorker(use: (worker: Worker) => Promise<void>): Promise<void> {
  const failures: unknown[] = []
  sendLateFailuresTo((error) => failures.push(error))
  const proxy = new (await import('./browser-proxy.ts')).BrowserProxy()
  await use({ proxy, url: await withoutScope(() => proxy.start()) })
  proxy.close()
  await wholeRun?.settle()
  const ending = wholeRun && finishScope(wholeRun, 'passed')
  for (const warning of ending?.warnings ?? []) warn(warning)
  releaseChildren()
  // Playwright takes no notice of a worker's exit code, but fails the run for this.
  failures.push(...(ending?.failures ?? []))
  if (failures.length > 0) throw combineFailures(failures, undefined)
}

async function runTest(
  { proxy }: Worker,
  info: TestInfo,
  use: (scope: Scope) => Promise<void>,
): Promise<void> {
  const [scope, earlierErrors] = [scopeOfTest(info), info.errors.length]
  if (webServersOf(info).length > 0) expectFreshServers()
  supplyPlaceholders(scope.settings)
  markSeen(scope.settings.root, info.project.outputDir)
  running = scope
  proxy.handOver(scope)
  try {
    await use(scope)
    await endTest(info, scope, earlierErrors)
  } finally {
    running = undefined
  }
}

function proxyOfEnvironment(): ProxySettings | undefined {
  const { HTTPS_PROXY, https_proxy, NO_PROXY, no_proxy } = process.env
  const server = https_proxy || HTTPS_PROXY
  return server ? { server, bypass: no_proxy || NO_PROXY } : undefined
}

/** No limit: a scope sets its own for the calls that a test left running. */
const HIDDEN = { box: true, timeout: 0 } as const

const fixtures: Fixtures<
  LlmhFixtures & { _llmhScope: Scope; _llmhApplication: void },
  { _llmhWorker: Worker },
  PlaywrightTestArgs & PlaywrightTestOptions,
  PlaywrightWorkerOptions
> = {
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  _llmhWorker: [({}, use) => runWorker(use), { scope: 'worker', auto: true, ...HIDDEN }],
  _llmhScope: [
    ({ _llmhWorker }, use, info) => runTest(_llmhWorker, info, use),
    { auto: AROUND_HOOKS, ...HIDDEN },
  ],
  // Apart from the scope, which must be open before a `baseURL` of the user's own starts a server.
  _llmhApplication: [
    async ({ _llmhWorker, _llmhScope: scope, baseURL }, use, info) => {
      const front = (_llmhWorker.proxy.surroundings.front = frontOf(info, baseURL))
      applications.of(scope).has = (url) => isAt(url, front) || hasLlmh(url)
      const error = front && webServersOf(info).length > 0 && missingLlmh(scope, front, true)
      if (error) throw scope.miss(error)
      await use()
      // Such a server is stopped before the scope ends.
      await scope.settle()
    },
    { auto: AROUND_HOOKS, ...HIDDEN },
  ],
  // Playwright sets this up before its other fixtures, and so the scope too.
  proxy: async ({ proxy, launchOptions, _llmhWorker, _llmhScope }, use) => {
    _llmhWorker.proxy.surroundings.next = proxy ?? launchOptions.proxy ?? proxyOfEnvironment()
    await use({ server: _llmhWorker.url })
  },
  // Closing the page would cut a live stream short, at a point that differs from run to run.
  context: [
    async ({ context, _llmhScope: scope }, use) => {
      await use(context)
      await scope.settle()
    },
    { scope: 'test', ...HIDDEN },
  ],
  snapshotLLM: ({ _llmhScope: scope }, use) => use((...args) => snapshot(scope, ...args)),
}

/** A server may fail after the last worker with llmh has ended, or before the first has asked it anything. */
function attachToRunnerProcess(): void {
  attachToOtherRunner()
  const { root } = settingsFor()
  process.on('exit', (code) => {
    const failures = new Set([...takeFailures(processId()), ...takeFailures(root, runStartedAt)])
    if ((code !== 0 || failures.size > 0) && process.argv.includes('test'))
      noteFailedRun(settingsFor(), runStartedAt)
    for (const message of failures) failProcess(message)
  })
}

/** Makes llmh active in the runner, which loads each test file once, or in a worker. */
export function attachToPlaywright(): { fixtures: object; toMatchLLMSnapshot: typeof toMatchLLMSnapshot } {
  sharedState('playwright', () => {
    activate(settingsFor())
    testProcess.runsTests = isWorker
    if (isWorker()) setScopeOutsideTests(() => running ?? (wholeRun ??= openWholeRun()))
    else attachToRunnerProcess()
    return true
  })
  return { fixtures, toMatchLLMSnapshot }
}
