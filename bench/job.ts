import type { ClientOptions } from 'openai'

/** What one test process is to do. */
export interface Job {
  /** The name of the recording. */
  tape: string
  kind: 'chat' | 'stream' | 'image' | 'embedding' | 'miss'
  calls: number
  /** Call `n` asks question `n * stride`, so with 0 they are all the same. */
  stride: number
  record?: boolean
  /** A server in another process makes the calls, each for one request of the test's. */
  throughServer?: boolean
  /** Measure the heap, which disturbs the times. */
  weigh?: boolean
}

/** Milliseconds, and bytes. */
export interface Result {
  /** From before the recording is opened to the end of the first call. */
  first: number
  /** The mean of the calls after the first. */
  each: number
  /** Opening, all calls and saving. */
  whole: number
  heapPerCall: number
  peakMemory: number
}

/** Each file in tools/ exports one as `open`. */
export type Open = (job: Job, origin: string) => Promise<{ options?: ClientOptions; close?: () => unknown }>
