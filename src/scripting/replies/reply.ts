import type { Input } from '../../providers/input.ts'

/** What a scripted model says. */
export interface Said {
  text?: string
  /** Structured output: JSON text, or the arguments of a tool where the request forces one. */
  json?: unknown
  reasoning?: string
  /** Several are parallel calls. `arguments` is an object, or raw text such as broken JSON. Default `{}`. */
  toolCalls?: readonly { name: string; arguments?: unknown; id?: string }[]
  /** Default: `tool_calls` with tool calls, else `stop`. */
  finishReason?: 'stop' | 'length' | 'tool_calls' | 'refusal'
  /** Default: one token for every four characters. */
  usage?: { inputTokens?: number; outputTokens?: number }
  /** Calls each offered tool once, then answers. Arguments and JSON fit their schemas. */
  auto?: boolean
}

export interface ScriptedReply extends Said {
  /** A text or pattern is looked for in the system prompt, the last user message and the newest tool results. */
  when?: string | RegExp | ((input: Input) => boolean | PromiseLike<boolean>)
  /** How many calls it answers. Default 1, or `Infinity` with `auto`. */
  times?: number
}

/** Gives nothing to leave the call to the rest of the script, and then to the cassette. */
export type ReplyFunction = (
  input: Input,
) => string | Said | undefined | PromiseLike<string | Said | undefined>

export type ScriptStep = string | ScriptedReply | ReplyFunction

export interface ScriptOptions {
  /** Whether embeddings get made-up vectors. Default: they do, unless every reply of the test has `when`. */
  embeddings?: boolean
  /** The size of those vectors where a request names none. Default: the model's own, else 1536. */
  dimensions?: number
}

export const MOST_DIMENSIONS = 16_384
