// The other side of a test: a scope in another process or thread, which answers from the test's cassette and never
// writes it. It tells the test all that it does through a journal.
import { existsSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { codeOf, isLlmhError, LlmhError, messageOf } from '../../base/errors.ts'
import { Journal } from '../../base/journal.ts'
import { printable } from '../../base/terminal/printable.ts'
import { readEnvironment } from '../../config/environment.ts'
import { resolveSettings, type Settings, settingsFor } from '../../config/settings.ts'
import { applications, hasLlmh, leaveFailure } from '../../network/local-servers.ts'
import { portsPublishedIn } from '../../network/own-ports.ts'
import { askAt } from '../../scope/question-socket.ts'
import { leaveChildrenNote } from '../../recording/call-journal.ts'
import { openScope } from '../../recording/open-scope.ts'
import { prepareClock } from '../../recording/recorded-clock.ts'
import type { LoggedCall } from '../../scope/call-log.ts'
import type { CallPlan } from '../../scope/call.ts'
import { failProcess, warn } from '../../scope/failures.ts'
import { type CallReport, linkToParent, type ParentLink, type ServerLink } from '../../scope/parent-link.ts'
import { fileFolder, fileOfFolder, TOP_LEVEL } from '../../scope/scope-name.ts'
import { type Scope, type ScopeState, scopeState } from '../../scope/scope.ts'
import { missNoteOf } from '../../scope/test-notes.ts'
import { packBody, packCall, unpackBody } from '../../wire/interaction.ts'
import type { WireRequest } from '../../wire/message.ts'
import {
  type Answer,
  child,
  type ChildEntry,
  ENDED,
  type Question,
  type RequestSetup,
  type TestSetup,
  unpackOptions,
} from './child-setup.ts'

/** False where the test's process has ended, and nobody would read it. */
type Tell = (entry: ChildEntry) => boolean

const links = scopeState('linked-test', (): { setup?: TestSetup; tell?: Tell } => ({}))

/** The test that a scope works for, if it is in another process. */
export const linkedTestOf = (scope: Scope): { setup?: TestSetup; tell?: Tell } => links.find(scope) ?? {}

/** In a server: the token of the test that a scope works for. */
export const servedTokens: ScopeState<{ token?: string }> = scopeState('served-token', () => ({}))

const hasEnded = ({ folder }: TestSetup): boolean => folder !== '' && existsSync(join(folder, ENDED))

function tellerOf(setup: TestSetup): Tell {
  const { folder, note, settings } = setup
  const journal = Journal.inFolder<ChildEntry>(folder)
  return (entry) => {
    try {
      if (folder === '') return false
      journal.append([entry])
      if (entry.kind === 'recorded' && note !== undefined && !hasEnded(setup))
        leaveChildrenNote(settings.root, note)
      return true
    } catch {
      return false
    }
  }
}

async function ask(
  { socket, sender }: RequestSetup,
  kind: Question['kind'],
  { method, url, headers, body }: WireRequest,
): Promise<Answer> {
  const call = { method, url: url.href, headers: [...headers], body: Buffer.from(body).toString('base64') }
  // A test whose process has ended has no plans.
  const answer = await askAt<Answer>(socket, { kind, sender, call } satisfies Question).catch(
    (): Answer => ({}),
  )
  if (answer.error !== undefined)
    throw new LlmhError(answer.error.code as `LLMH_${string}`, answer.error.message)
  return answer
}

function serverLinkOf(request: RequestSetup, tell: Tell): ServerLink {
  const ids = new Map<LoggedCall, number>()
  let asked: Promise<CallPlan> = Promise.resolve({})
  return {
    starter: child.isOwnRun ? undefined : child.scope?.(),
    show(call) {
      const { source, isTool, isInTool, isListening, replacedBy, number, seen, running } = call
      const id = ids.get(call) ?? ids.size
      ids.set(call, id)
      const facts = {
        source,
        isTool,
        isInTool,
        isListening,
        replacedBy,
        number,
        seen: seen && packCall(seen),
      }
      tell({ kind: 'shown', id, sender: request.sender, isRunning: running !== undefined, ...facts })
    },
    // In turn, so that calls which begin together keep their order.
    planFor: (call) =>
      (asked = asked.then(
        async () => (await ask(request, 'plan', call).catch((): Answer => ({}))).plan ?? {},
      )),
    async scriptedReply(call) {
      const { reply } = await ask(request, 'script', call)
      return reply && unpackBody(reply)
    },
  }
}

function linkOf(setup: TestSetup, tell: Tell, script: string): ParentLink {
  const { folder, cassettePath, usedBy, run, within, ports, options, request } = setup
  function failWithoutTest(message: string): void {
    if (request === undefined) return failProcess(message)
    warn(message)
    leaveFailure(request.runner, message)
  }
  return {
    cassettePath,
    usedBy,
    run,
    within,
    server: request && serverLinkOf(request, tell),
    ports: () => [...ports, ...portsPublishedIn(dirname(folder))],
    isLate: () => hasEnded(setup),
    reserve(name) {
      try {
        if (folder !== '') writeFileSync(join(folder, name), '', { flag: 'wx' })
        return true
      } catch (error) {
        return codeOf(error) !== 'EEXIST'
      }
    },
    checkRecordable() {
      const [lost] = unpackOptions(options).lost
      if (lost === undefined) return
      throw new LlmhError(
        'LLMH_BAD_CONFIG',
        `The "${lost}" option of withCassette holds a function, which cannot be handed to another process. Nothing was sent. Move the option to llmh.config.js.`,
      )
    },
    report(call: CallReport) {
      const packed =
        'call' in call
          ? { ...call, call: packCall(call.call) }
          : 'request' in call
            ? { ...call, request: packBody(call.request) }
            : call
      if (!tell(packed) && call.kind === 'recorded')
        failWithoutTest(
          `A call of ${script} was not stored, since its test is gone. Make the test wait for it.`,
        )
    },
    fail(error) {
      const message = `In ${request ? 'the server' : 'a worker or a child process'} (${script}): ${messageOf(error)}`
      const code = isLlmhError(error) ? error.code : 'LLMH_FAILED'
      if (!tell({ kind: 'failure', code, message, note: missNoteOf(error) })) failWithoutTest(message)
    },
    warn(message) {
      if (!tell({ kind: 'warning', message })) warn(message)
    },
  }
}

/** A script of another project has that project's settings, unless they do not load. */
function settingsIn(folder: string, setup: TestSetup): Settings {
  try {
    return settingsFor(folder)
  } catch {
    return settingsFor(setup.settings.root)
  }
}

/** What is running: a script of Node's, or a program that comes through the proxy. */
export interface Program {
  /** For messages. */
  label?: string
  file: string
  /** Where its config is looked for. */
  folder: string
}

/** It has its program's name, and answers from its test's cassette. */
export function linkedScope(setup: TestSetup, { label, file, folder }: Program): Scope {
  const near = settingsIn(folder, setup)
  const { config } = Object.keys(near.config).length > 0 ? near : settingsFor(setup.settings.root)
  const rules = resolveSettings(near.root, { ...config, ...unpackOptions(setup.options).config })
  const { root, cassettesDir, goldenDir } = near
  const name = fileFolder(root, file)
  const script = printable(label ?? fileOfFolder(name) ?? name)
  const tell = tellerOf(setup)
  const link = linkOf(setup, tell, script)
  const scope = openScope({
    settings: {
      ...rules,
      ...setup.settings,
      ...(readEnvironment().mode === 'passthrough' && {
        mode: 'passthrough',
        toolsMode: readEnvironment().tools,
      }),
      root,
      cassettesDir,
      goldenDir,
      hosts: [...rules.hosts, ...setup.settings.hosts],
    },
    name: `${name}/${TOP_LEVEL}`,
    title: `${script} (top level)`,
    command: (mode) => setup.commands[mode],
    isShared: setup.isShared,
    isChild: true,
    onFailure: (error) => link.fail(error),
  })
  linkToParent(scope, link)
  scope.clockShift = setup.clockShift
  if (scope.clockShift !== 0) prepareClock()
  Object.assign(links.of(scope), { setup, tell })
  if (setup.request !== undefined) applications.of(scope).has = hasLlmh
  return scope
}
