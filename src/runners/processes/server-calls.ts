// The test's side of a server in another process: it says whose requests are whose, answers the server's questions,
// and follows the server's journal, so that its calls stand in the test's log.
import { dirname } from 'node:path'
import { elapsed, sleep } from '../../base/clock.ts'
import { isLlmhError, LlmhError, messageOf } from '../../base/errors.ts'
import { isOrphan } from '../../base/journal.ts'
import { processId } from '../../base/processes.ts'
import { sharedState } from '../../base/shared-state.ts'
import { captureRequest, whatWasHidden } from '../../cassette/capture.ts'
import { settingsFor } from '../../config/settings.ts'
import { announceTest, takeFailures, withdrawTest } from '../../network/local-servers.ts'
import { answerAt, socketIn } from '../../scope/question-socket.ts'
import { runnerProcess } from '../../project/last-run/runner-process.ts'
import type { LlmCall } from '../../providers/llm-call.ts'
import { type CallContext, currentContext, runInContext } from '../../scope/call-context.ts'
import { type LoggedCall, logUpdaters } from '../../scope/call-log.ts'
import type { CallPlan } from '../../scope/call.ts'
import { failProcess, failRun } from '../../scope/failures.ts'
import { viewOf } from '../../scope/log-call.ts'
import { type Scope, scopeState } from '../../scope/scope.ts'
import { nextFault } from '../../scripting/faults/inject-fault.ts'
import { scriptsIn } from '../../scripting/replies/scripts.ts'
import { packBody, unpackCall } from '../../wire/interaction.ts'
import type { RecordedRequest, WireRequest } from '../../wire/message.ts'
import type { Answer, Question, RequestSetup, ShownCall, TestSetup } from './child-setup.ts'
import { journalsFor, onRelease, setupOf, takeFailure } from './test-children.ts'

const POLL_MS = 4
/** A server may go on after its response. One that never rests must not hold the test for ever. */
const LONGEST_WAIT_MS = 5000

/** A test, or a part of one such as a data set's case, that has sent a request. */
interface RequestSender {
  scope: Scope
  context: CallContext | undefined
  token: string
}

const state = sharedState('server-calls', () => ({
  senders: [] as RequestSender[],
  socket: undefined as string | undefined,
  startsServers: false,
}))

/** For a runner that starts the application's servers itself. */
export function expectFreshServers(): void {
  state.startsServers = true
}

/** A call of a server's, as far as its journal has told. */
interface RemoteCall extends LoggedCall {
  end?: () => void
}

/** What the servers do for one test. */
class ServerCalls {
  readonly tokens = new Map<CallContext | undefined, string>()
  readonly #scope: Scope
  /** By number: each request before any scrubbing, which metrics such as `neverSent` must see. */
  readonly #sent: RecordedRequest[] = []
  readonly #calls = new Map<string, RemoteCall>()
  /** By journal: how many of its entries have been read. */
  readonly #read = new Map<string, number>()
  readonly #busy = new Set<string>()
  #isPolling = false

  constructor(scope: Scope) {
    this.#scope = scope
    const update = (): void => this.#update()
    logUpdaters.add(update)
    scope.waitAtEnd(() => this.#untilIdle())
    scope.atEnd(() => (logUpdaters.delete(update), []))
  }

  plan(call: WireRequest): CallPlan {
    const scope = this.#scope
    const request = captureRequest(call, scope.settings)
    const number = this.#sent.push(whatWasHidden(request).original ?? request) - 1
    return scope.ended ? {} : { number, ...nextFault(scope), hasScript: scriptsIn(scope).length > 0 }
  }

  #update(): void {
    for (const [journal, entries] of journalsFor(this.#scope)?.byJournal() ?? []) {
      for (const entry of entries.slice(this.#read.get(journal))) {
        if (entry.kind === 'shown') this.#show(`${journal} ${entry.id}`, entry)
        else if (entry.kind === 'failure') takeFailure(this.#scope, entry)
        else if (entry.kind === 'busy') this.#busy[entry.isBusy ? 'add' : 'delete'](journal)
      }
      this.#read.set(journal, entries.length)
    }
  }

  #show(name: string, { sender, isRunning, seen, ...facts }: ShownCall): void {
    const call = this.#calls.get(name) ?? this.#add(name, state.senders[sender]?.context)
    Object.assign(call, facts, { seen: seen && unpackCall(seen) })
    call.isInTool ||= state.senders[sender]?.context?.within !== undefined
    if (!isRunning) return end(call)
    call.running ??= new Promise((resolve) => (call.end = resolve))
    void this.#poll()
  }

  #add(name: string, context: CallContext | undefined): RemoteCall {
    let view: LlmCall | undefined
    const call: RemoteCall = {
      source: 'live',
      isRemote: true,
      isMetric: context?.isMetric ?? false,
      view: () =>
        call.seen && (view ??= viewOf(this.#scope, call, this.#sent[call.number ?? -1] ?? call.seen.request)),
    }
    this.#calls.set(name, call)
    this.#scope.log.add(call)
    context?.log.add(call)
    return call
  }

  /** Runs for as long as a call does, since a snapshot or a metric may be waiting for its end. */
  async #poll(): Promise<void> {
    if (this.#isPolling) return
    this.#isPolling = true
    const running = (): [string, RemoteCall][] =>
      [...this.#calls].filter(([, call]) => call.running && !call.isListening)
    while (running().length > 0 && !this.#scope.ended) {
      await sleep(POLL_MS)
      this.#update()
      for (const [name, call] of running()) if (isOrphan(name)) end(call)
    }
    this.#isPolling = false
  }

  async #untilIdle(): Promise<void> {
    const isBusy = (): boolean => (this.#update(), [...this.#busy].some((journal) => !isOrphan(journal)))
    for (let waited = 0; waited < LONGEST_WAIT_MS && isBusy();) {
      const before = elapsed()
      await sleep(POLL_MS)
      // A live call may take long, and the next step of a tool loop follows it.
      waited += (elapsed() - before) / (this.#scope.log.underWay(true).length > 0 ? 6 : 1)
    }
  }
}

function end(call: RemoteCall): void {
  call.running = undefined
  call.end?.()
}

const serverCalls = scopeState('server-calls', (scope) => new ServerCalls(scope))

async function answerQuestion({ kind, sender, call }: Question): Promise<Answer> {
  const { scope, context } = state.senders[sender]!
  const wire = {
    method: call.method,
    url: new URL(call.url),
    headers: new Headers(call.headers),
    body: Buffer.from(call.body, 'base64'),
  }
  try {
    if (kind === 'plan') return { plan: runInContext(context, () => serverCalls.of(scope).plan(wire)) }
    const { scriptedReply } = await import('../../scripting/replies/answer-from-script.ts')
    const reply = await scriptedReply(scope, wire, captureRequest(wire, scope.settings))
    return { reply: reply && packBody(reply) }
  } catch (error) {
    return { error: { code: isLlmhError(error) ? error.code : 'LLMH_FAILED', message: messageOf(error) } }
  }
}

/** It lasts as long as the temporary folder that it lies in. */
function openSocket(folder: string, runner: string): string {
  const path = socketIn(folder)
  const server = answerAt(path, answerQuestion)
  server.on('error', (error) =>
    failProcess(
      `Servers cannot reach this test at ${path}: ${messageOf(error)}. Set TMPDIR to a short path.`,
    ),
  )
  onRelease(() => {
    server.close()
    for (const { token } of state.senders.splice(0)) withdrawTest(token)
    state.socket = undefined
    for (const message of takeFailures(runner)) failRun(new LlmhError('LLMH_MISS', message))
  })
  return path
}

/** The token for requests of the running test, or of its part that is running. */
export function tokenFor(scope: Scope): string {
  const [context, { tokens }] = [currentContext(), serverCalls.of(scope)]
  const known = tokens.get(context)
  if (known !== undefined) return known
  const setup = setupOf(scope, context?.run)
  const { root } = scope.settings
  const runner = processId(runnerProcess(root))
  const request: RequestSetup = {
    sender: state.senders.length,
    socket: (state.socket ??= openSocket(dirname(setup.folder), runner)),
    runner,
    runMode: settingsFor(root).mode,
    startsServers: state.startsServers,
  }
  const token = announceTest({ ...setup, within: context?.within, request } satisfies TestSetup)
  state.senders.push({ scope, context, token })
  tokens.set(context, token)
  return token
}
