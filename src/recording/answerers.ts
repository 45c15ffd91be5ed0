import { existsSync } from 'node:fs'
import type { LlmCall } from '../providers/llm-call.ts'
import type { Call } from '../scope/call.ts'
import type { Fault } from '../scripting/faults/fault.ts'
import type { Faulty } from '../scripting/faults/fault-handler.ts'
import type { Recorder } from './recorder.ts'
import type { Scope } from '../scope/scope.ts'

/** What answers a scope's calls: its recorder, or something that stands in front of that. */
export interface Answerer {
  handle(call: Call): Promise<Response>
  calls(withMetrics: boolean): LlmCall[]
}

/** A scope's answerers, from the front: its faults, a version 1 cassette, its recorder. Each loads when first needed. */
export class Answerers {
  /** Absent until it has loaded. */
  recorder: Recorder | undefined
  readonly #scope: Scope
  readonly #version1Path: string | undefined
  #loading: Promise<Recorder> | undefined
  #version1: Answerer | undefined
  #faulty: Faulty | undefined

  constructor(scope: Scope, version1Path: string | undefined) {
    this.#scope = scope
    this.#version1Path = version1Path
  }

  async handle(call: Call, fault: Fault | undefined): Promise<Response> {
    const recorder = this.recorder ?? (await this.load())
    if (fault !== undefined && this.#faulty === undefined) {
      const { Faulty } = await import('../scripting/faults/fault-handler.ts')
      this.#faulty ??= new Faulty(this.#scope, this.#version1 ?? recorder, recorder)
    }
    return this.#faulty?.handle(call, fault) ?? (this.#version1 ?? recorder).handle(call)
  }

  calls(withMetrics: boolean): LlmCall[] {
    return (this.#faulty ?? this.#version1 ?? this.recorder)?.calls(withMetrics) ?? []
  }

  async idle(): Promise<void> {
    await (await this.#loading)?.idle()
  }

  load(): Promise<Recorder> {
    if (this.#loading === undefined) {
      this.#loading = this.#loadRecorder()
      this.#scope.track(this.#loading)
    }
    return this.#loading
  }

  async #loadRecorder(): Promise<Recorder> {
    const { Recorder } = await import('./recorder.ts')
    const recorder = new Recorder(this.#scope)
    const { mode, onlyAdds, settings, cassettePath } = this.#scope
    const path = this.#version1Path
    const replays = mode === 'replay' || mode === 'hybrid'
    // The first use of a name has converted only its own calls.
    const isConverting = onlyAdds && settings.mode === 'hybrid'
    if (path !== undefined && replays && (isConverting || !existsSync(cassettePath)) && existsSync(path)) {
      const { Version1 } = await import('./version-1.ts')
      this.#version1 = new Version1(this.#scope, path, recorder)
    }
    return (this.recorder = recorder)
  }
}
