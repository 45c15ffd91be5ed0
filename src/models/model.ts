// Wherever llmh asks a model (a judge, a corpus, a trial), it is one of these.
import type { Bill } from '../providers/billing/bill.ts'
import type { Output } from '../providers/output.ts'

/** Puts one prompt to a model. It throws where the call fails. */
export type Caller = (prompt: string) => Promise<string> | string

export interface Creates {
  create(body: never): PromiseLike<unknown>
}

/** A client of the OpenAI or the Anthropic SDK. */
export type SdkClient = { chat: { completions: Creates } } | { messages: Creates }

/** A language model of the AI SDK, from version 5 on. */
export interface AiSdkModel {
  specificationVersion: string
  provider: string
  modelId: string
  supportedUrls?: PromiseLike<Record<string, RegExp[]>> | Record<string, RegExp[]>
  doGenerate(options: never): PromiseLike<unknown>
}

/** `'provider:model'`, an AI SDK model, an SDK's client, or a function. */
export type ModelChoice = string | AiSdkModel | SdkClient | Caller

export interface ModelAnswer {
  output: Output
  /** Absent where the model does not say what it used. */
  bill?: Bill
}

export interface Connection {
  /** `params` are further fields of the request. */
  ask(prompt: string, params?: Record<string, unknown>): Promise<ModelAnswer>
  /** What takes a whole conversation. Absent for a function, which takes one prompt. */
  languageModel?(): Promise<AiSdkModel>
}

export interface Model {
  provider: string
  name: string
  /** Given where it is named, and so known to be this model and no other. */
  url?: string
  /** The variable that holds its key. */
  keyName?: string
  /** It is apart from choosing, since loading a local model is slow. Throws where a key is missing. */
  connect(timeoutMs?: number): Promise<Connection>
}
