// A server's side of a test's request. The first one ties the server to its run, and ends the server's start-up.
import { createHook } from 'node:async_hooks'
import type { ServerResponse } from 'node:http'
import type { Socket } from 'node:net'
import { resolve } from 'node:path'
import { sleep } from '../../base/clock.ts'
import { LlmhError, messageOf } from '../../base/errors.ts'
import { displayPath } from '../../base/files/paths.ts'
import { processId, startedBefore } from '../../base/processes.ts'
import { printable } from '../../base/terminal/printable.ts'
import type { Mode } from '../../config/config.ts'
import { settingsFor } from '../../config/settings.ts'
import { leaveFailure, testOf } from '../../network/local-servers.ts'
import type { Sender } from '../../network/own-requests.ts'
import { openScope } from '../../recording/open-scope.ts'
import {
  currentScope,
  entryFolder,
  runInScope,
  scopeOutsideTests,
  setScopeOutsideTests,
  withoutScope,
} from '../../scope/current-scope.ts'
import { REFUSAL_MARK, warn } from '../../scope/failures.ts'
import { parentLinkOf } from '../../scope/parent-link.ts'
import type { CallPolicy } from '../../scope/policy.ts'
import { type Scope, scopeState } from '../../scope/scope.ts'
import { finishScope } from '../finish-scope.ts'
import { toolOf } from '../whole-run.ts'
import type { TestSetup } from './child-setup.ts'
import { linkedScope, linkedTestOf, servedTokens } from './linked-scope.ts'

const CHECK_MS = 10
/** Work that is put off for longer is not waited for. */
const LONGEST_TIMER_MS = 5000

/** What Node keeps of a timer. */
interface Timer extends NodeJS.Timeout {
  _destroyed: boolean
  _repeat: number | null
  _idleTimeout: number
}

const isAwaited = (timer: Timer): boolean =>
  !timer._destroyed && timer._repeat === null && timer.hasRef() && timer._idleTimeout <= LONGEST_TIMER_MS

/** The work that a test's requests have set off. A call may come of it after the response, so the test waits for it. */
class Work {
  readonly timers = new Set<Timer>()
  readonly #replies = new Set<ServerResponse>()
  readonly #scope: Scope
  #isBusy = false

  constructor(scope: Scope) {
    this.#scope = scope
  }

  begin(reply?: ServerResponse): void {
    if (reply !== undefined) this.#replies.add(reply)
    reply?.once('close', () => this.#replies.delete(reply))
    if (!this.#isBusy) void withoutScope(() => this.#follow())
  }

  #isUnderWay(): boolean {
    for (const timer of this.timers) if (!isAwaited(timer)) this.timers.delete(timer)
    // A reply that has begun may be a stream of events that never ends.
    return (
      this.timers.size > 0 || this.#scope.isBusy || [...this.#replies].some(({ headersSent }) => !headersSent)
    )
  }

  async #follow(): Promise<void> {
    const { tell } = linkedTestOf(this.#scope)
    this.#isBusy = true
    tell?.({ kind: 'busy', isBusy: true })
    // Twice in a row, since short waits for a disk or a database lie between the steps.
    for (let rests = 0; rests < 2; rests = this.#isUnderWay() ? 0 : rests + 1) await sleep(CHECK_MS)
    this.#isBusy = false
    tell?.({ kind: 'busy', isBusy: false })
  }
}

const works = scopeState('work', (scope) => new Work(scope))
const scopes = new Map<string, Scope>()
let run: { runner: string; isReady: Promise<void> } | undefined

function watchTimers(): void {
  createHook({
    init(_id, type, _trigger, timer) {
      const scope = type === 'Timeout' ? currentScope() : undefined
      if (scope !== undefined) works.find(scope)?.timers.add(timer as Timer)
    },
  }).enable()
}

const script = resolve(process.argv[1] ?? '_eval')
const label = toolOf(script) ?? displayPath(script)

const FROM_JOB =
  "It comes from a timer or a queue. Bind the job to its request where it is queued, with AsyncResource.bind(job) from 'node:async_hooks', or give it a cassette of its own with withCassette(name, job)."
const FROM_REQUEST =
  "It is for a request that did not say which test sent it. Have every test file import test from 'llmh/playwright'."

/** For calls that no test's request led to. None is stored. One that the start-up has recorded may still come. */
function strayScope(
  { settings, name, title, command, policy }: Scope,
  advice: string,
  onMiss?: () => void,
): Scope {
  const lead = `The server (${printable(label)}) made a call that belongs to no test`
  const modeOf = ({ goesLive }: CallPolicy): Mode => (goesLive ? 'passthrough' : 'replay')
  return openScope({
    settings: { ...settings, mode: modeOf(policy.models), toolsMode: modeOf(policy.tools), update: false },
    name,
    title,
    command,
    isShared: true,
    isChild: true,
    missError: ({ method, url }) =>
      new LlmhError('LLMH_MISS', `${lead}: ${method} ${printable(url.replace(/\?.*/s, ''))}.\n  ${advice}`),
    onFailure(error) {
      warn(messageOf(error))
      leaveFailure(run?.runner ?? settings.root, messageOf(error))
      onMiss?.()
    },
    onBusy() {
      if (policy.records) warn(`${lead}. It was not recorded, and will fail the replay.\n  ${advice}`)
    },
  })
}

/** The scope of the server's start-up, once it has given way to another. */
let startUp: Scope | undefined

/** For a browser's request without a token. Its run may have no llmh to fail it, so a miss breaks the request. */
export function serveUnknown(reply: ServerResponse | Socket, serve: (sender: Sender) => void): void {
  const scope = strayScope(startUp ?? scopeOutsideTests()!, FROM_REQUEST, () => reply.destroy())
  process.nextTick(serve, (handle: () => unknown) => runInScope(scope, handle))
}

/** A server is mostly ended by a kill, so what it asked as it started is saved now. The first test hears how that went. */
async function endStartUp(home: Scope, first: Scope): Promise<void> {
  do await home.settle().then(() => sleep(CHECK_MS))
  while (home.isBusy && home.log.underWay(true).length === 0)
  const { failures, warnings } = finishScope(home, 'passed')
  const stray = strayScope((startUp = home), FROM_JOB)
  setScopeOutsideTests(() => stray)
  const link = parentLinkOf(first)!
  for (const warning of warnings) link.warn(`As the server started: ${warning}`)
  for (const error of failures) link.fail(new LlmhError('LLMH_MISS', `As it started: ${messageOf(error)}`))
}

/** Why this server must not work for a test. Its scope is absent where a test or a hook has started it. */
function objection({ request, settings }: TestSetup, home: Scope | undefined): string | undefined {
  const { runner, runMode, startsServers } = request!
  const isOld =
    run === undefined ? startsServers && startedBefore(processId(), runner) : run.runner !== runner
  const { mode, trial } = settingsFor(home?.settings.root ?? settings.root)
  const stop = `Stop it (process ${process.pid})${startsServers ? ", and put this line in the config's webServer:\n  reuseExistingServer: false" : ', and start one for each run.'}`
  if (home !== undefined && (mode !== runMode || trial?.folder !== settings.trial?.folder)) {
    const theirs = settings.trial ? 'a trial' : `the mode ${runMode}`
    const fix = isOld
      ? stop
      : 'Set LLMH_MODE in front of the test command alone, and let the server inherit it.'
    return `It was started for ${trial ? 'another trial' : `the mode ${mode}`}, and the tests run in ${theirs}. ${fix}`
  }
  return isOld ? `It is left over from before this run, and may have old code and state. ${stop}` : undefined
}

function refuseRequest(reply: ServerResponse | Socket, message: string): void {
  if ('writeHead' in reply)
    reply.writeHead(503, { 'content-type': 'text/plain; charset=utf-8' }).end(REFUSAL_MARK + message)
  else reply.destroy()
}

function scopeFor(token: string, setup: TestSetup): Scope {
  let scope = scopes.get(token)
  if (scope !== undefined) return scope
  for (const known of scopes.keys()) if (testOf(known) === undefined) scopes.delete(known)
  scopes.set(token, (scope = linkedScope(setup, { label, file: script, folder: entryFolder() })))
  servedTokens.of(scope).token = token
  return scope
}

/** Has the server handle a request for the test with this token, unless that test is of another run. */
export async function serveTest(
  token: string,
  reply: ServerResponse | Socket,
  serve: (sender: Sender) => void,
): Promise<void> {
  const known = scopes.get(token)
  const setup = known ? linkedTestOf(known).setup : testOf<TestSetup>(token)
  if (setup?.request === undefined) return serve((handle) => handle())
  const { runner } = setup.request
  const outside = scopeOutsideTests()
  // A test, a hook or the runner that has started this server saves its start-up too.
  const home = outside && parentLinkOf(outside) === undefined && runner !== processId() ? outside : undefined
  const scope = withoutScope(() => scopeFor(token, setup))
  const reason = objection(setup, home)
  if (reason !== undefined) {
    scope.miss(new LlmhError('LLMH_WRONG_SERVER', `The request was refused. ${reason}`))
    return refuseRequest(reply, reason)
  }
  works.of(scope).begin('writeHead' in reply ? reply : undefined)
  if (run === undefined) {
    watchTimers()
    run = { runner, isReady: home ? withoutScope(() => endStartUp(home, scope)) : Promise.resolve() }
  }
  await run.isReady
  // Outside this promise, so that what the application throws is as uncaught as it would be without llmh.
  process.nextTick(serve, (handle: () => unknown) => {
    works.of(scope).begin()
    return runInScope(scope, handle)
  })
}
