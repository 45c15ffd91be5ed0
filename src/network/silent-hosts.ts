// A test or a hook may upload its results, as to LangSmith. Where a replay is offline, that only shows as a time-out.
import type { ClientRequest } from 'node:http'
import { afterUnreferenced } from '../base/clock.ts'
import { sharedState } from '../base/shared-state.ts'
import { printable } from '../base/terminal/printable.ts'
import { servicesLine } from '../config/to-paste.ts'
import { warn } from '../scope/failures.ts'
import type { Scope } from '../scope/scope.ts'

const LONG_SILENCE_MS = 10_000

const state = sharedState('silent-hosts', () => ({ silent: new Set<string>(), settled: new Set<string>() }))

function advice(scope: Scope): string | undefined {
  const hosts = [...state.silent]
  if (hosts.length === 0) return undefined
  for (const host of hosts) noteAnswer(host)
  return (
    `${printable(hosts.join(' and '))} was called live in this replay, and did not answer. To record such calls, put this in llmh.config.js and record again:\n` +
    `  ${servicesLine(scope.settings, hosts)}`
  )
}

function noteAnswer(host: string | undefined = ''): void {
  state.silent.delete(host)
  state.settled.add(host)
}

function watchAnswers(): true {
  const { subscribe } = process.getBuiltinModule('node:diagnostics_channel')
  subscribe('undici:request:headers', (message) =>
    noteAnswer(URL.parse(String((message as { request: { origin: string } }).request.origin))?.host),
  )
  subscribe('http.client.response.finish', (message) =>
    noteAnswer((message as { request: ClientRequest }).request.getHeader('host') as string),
  )
  return true
}

/** For a request that goes out unrecorded. */
export function expectAnswer(scope: Scope, host: string): void {
  if (!scope.policy.onlyReplays || state.silent.has(host) || state.settled.has(host)) return
  sharedState('watching-answers', watchAnswers)
  state.silent.add(host)
  // A runner may kill the process at its time limit, and llmh then sees no end.
  afterUnreferenced(LONG_SILENCE_MS, () => state.silent.has(host) && warn(advice(scope)!))
}

/** For a test, a hook or a file that has failed. */
export const silentHostWarning = (scope: Scope): string | undefined =>
  scope.missed ? undefined : advice(scope)
