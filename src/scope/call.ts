import type { Service } from '../config/services.ts'
import type { ToolKind } from '../wire/interaction.ts'
import type { WireRequest } from '../wire/message.ts'
import type { LoggedCall } from './call-log.ts'
import type { Scope } from './scope.ts'

/**
 * Why llmh takes a request out of its client's hands.
 *
 * - `llm`: it goes to a provider.
 * - `tool`: it goes to one of the `services`, or stands for a call to a tool of another kind.
 * - `preflight`: a browser-like environment asks whether it may make such a call.
 * - `token`: it trades credentials for an access token.
 * - `tokenizer`: it downloads a tokenizer's table.
 * - `telemetry`: it uploads a trace to a provider.
 * - `placeholder`: it is none of these, and may take a placeholder key off this machine.
 */
export type Traffic = 'llm' | 'tool' | 'preflight' | 'token' | 'tokenizer' | 'telemetry' | 'placeholder'

/** What the recorder must know of a call to a tool. */
export interface ToolFacts {
  kind: ToolKind
  /** It belongs to an exchange that is live, or replayed, and must be so too in any mode. */
  only?: 'live' | 'replayed'
  /** It only asks what the tool offers, so frozen tools answer it any number of times. */
  isRepeatable?: boolean
  /** Response headers to store beside the usual ones. */
  keepHeaders?: readonly string[]
}

/** What goes out in place of a request's own path, headers and body. */
export interface Replacement extends Pick<WireRequest, 'headers' | 'body'> {
  pathname: string
}

export interface CallPlan {
  /** Counts the calls that the test was asked about. */
  number?: number
  /** As `injectFault` took it. */
  fault?: object
  /** This call or an earlier one has met a fault. */
  hasStruck?: boolean
  hasScript?: boolean
}

/** A request that concerns llmh, as its own handlers see it. Its body is whole and decompressed. */
export interface Call extends WireRequest {
  /** The scope that was running when the client began the request. */
  scope: Scope
  traffic: Traffic
  tool?: ToolFacts
  /** The one at this address, or the one whose redirect led here. */
  service?: Service & { isElsewhere?: boolean }
  signal?: AbortSignal
  /** In a server: what the test, in its own process, has planned for this call. */
  plan?: CallPlan
  /** A model of another provider will answer it, so its credentials go nowhere. */
  isTranslated?: boolean
  /** Makes the real call as the client would have. The reply's body is live and decompressed. */
  send(instead?: Replacement): Promise<Response>
}

/** Part of every stand-in credential, so that none is ever sent to a provider. */
export const PLACEHOLDER_MARK = 'llmh-placeholder'

/** 0 on an SDK's first try, 1 on its first retry. Only such a header shows that the application saw no error. */
export function retryCountOf({ headers }: Call): number {
  const stainless = headers.get('x-stainless-retry-count')
  const aws = /attempt=(\d+)/.exec(headers.get('amz-sdk-request') ?? '')?.[1]
  return (stainless === null ? Number(aws ?? 1) - 1 : Number(stainless)) || 0
}

// Behind llmh's MSW handler, each call goes down one chain of steps until a step answers it.

/** What has become of a call. */
export interface Handled {
  /** It rejects only where `fetch` would. */
  response: Response | Promise<Response>
  /** Its entry in the test's log, where the recorder has made one. */
  logged?: LoggedCall
  /** Gives the error, where the recorder has refused it. */
  refusal?: Promise<unknown>
}

/** `undefined` lets the request go out as it is. */
export type Next = (call: Call) => Handled | undefined | Promise<Handled | undefined>

export type Step = (call: Call, next: Next) => ReturnType<Next>

export function chainOf(steps: Step[]): Next {
  return steps.reduceRight<Next>(
    (next, step) => (call) => step(call, next),
    () => undefined,
  )
}

/** A step for some calls only, whose code loads when the first of them comes. */
export function stepFor(applies: (call: Call) => boolean, load: () => Promise<Step>): Step {
  return (call, next) =>
    applies(call) ? call.scope.load(load()).then((step) => step(call, next)) : next(call)
}
