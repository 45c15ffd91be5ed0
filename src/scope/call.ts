import type { WireRequest } from '../wire/message.ts'

/** One request that a transport caught. Its body is whole and decompressed. */
export interface Call extends WireRequest {
  signal?: AbortSignal
  /** Makes the real call as the client would have. The reply's body is live and decompressed. */
  send(): Promise<Response>
}

/** Part of every stand-in credential, so that none is ever sent to a provider. */
export const PLACEHOLDER_MARK = 'llmh-placeholder'

/** 0 on an SDK's first try, 1 on its first retry. Only such a header shows that the application saw no error. */
export function retryCountOf({ headers }: Call): number {
  const stainless = headers.get('x-stainless-retry-count')
  const aws = /attempt=(\d+)/.exec(headers.get('amz-sdk-request') ?? '')?.[1]
  return (stainless === null ? Number(aws ?? 1) - 1 : Number(stainless)) || 0
}
