import { type Json, stringifyJson } from '../../base/json/json.ts'
import type { ReadCall } from '../../cassette/changes/pair-calls.ts'
import { chargeOf } from '../../cassette/charge.ts'
import { errorOf, textOf } from '../../compare/read-run.ts'
import type { ToolCall } from '../../providers/output.ts'
import { messagesIn, readRequest } from '../../providers/request-readers.ts'
import { imagesIn } from './images.ts'
import type { Answer, ConversationStep, Message } from './model.ts'
import { saidIn } from './outcome.ts'
import { totalUsage, usageOf } from '../../models/usage.ts'

/** Without its ids. A big integer becomes a number, as it would in any reader of the JSON. */
function callsOf(calls: ToolCall[]): Answer['toolCalls'] {
  return calls.map(({ name, arguments: given }) => ({ name, arguments: plainJson(given) }))
}

export function plainJson(value: unknown): Json {
  return JSON.parse(stringifyJson(value ?? null)) as Json
}

/** The messages that a call adds, less the answer that the call before it has shown. */
function newMessages({ input, request, continues }: ReadCall): Message[] {
  const all = input?.messages ?? []
  const start = continues?.input === undefined ? 0 : continues.input.messages.length + 1
  const hasMedia = all.slice(start).some(({ media }) => media)
  const sourced = hasMedia ? messagesIn(readRequest(request)?.turns ?? []) : []
  let open: ToolCall[] = all[start - 1]?.toolCalls ?? []
  return all.slice(start).map(({ role, text, toolCalls, toolCallId, media }, index) => {
    const answered =
      role === 'tool' ? open.find(({ id }) => !id || !toolCallId || id === toolCallId) : undefined
    open = toolCalls ?? open.filter((each) => each !== answered)
    const images = media ? imagesIn(sourced[start + index]?.sources[0]?.value) : []
    return {
      role,
      text,
      ...(toolCalls && { toolCalls: callsOf(toolCalls) }),
      ...(answered && { tool: answered.name }),
      ...(media && {
        media: media.map(({ type }) => ({ type, blob: type === 'image' ? images.shift()?.name : undefined })),
      }),
    }
  })
}

/** The system prompt, the tools and the settings, where they are not those of the call before. */
function setUpOf({ input, continues }: ReadCall): Partial<ConversationStep> {
  const changed = (['system', 'tools', 'settings'] as const).filter(
    (key) =>
      input?.[key] !== undefined && stringifyJson(input[key]) !== stringifyJson(continues?.input?.[key]),
  )
  return Object.fromEntries(changed.map((key) => [key, plainJson(input?.[key])]))
}

export async function stepOf(call: ReadCall): Promise<ConversationStep> {
  const { number, request, metadata, input, output, tool } = call
  const error = errorOf(call)
  return {
    number,
    kind: tool ? 'tool' : (input ?? output) ? 'llm' : 'other',
    name: tool?.name ?? `${request.method} ${new URL(request.url).pathname}`,
    run: metadata.run,
    continues: call.continues?.number,
    model: output?.model ?? input?.model,
    ...setUpOf(call),
    messages: newMessages(call),
    answer: output && {
      text: output.text,
      reasoning: output.reasoning,
      toolCalls: callsOf(output.toolCalls),
      finishReason: output.finishReason,
    },
    input: input ? undefined : textOf(tool ? tool.input : (request.json ?? request.text)),
    output: (output ?? error) ? undefined : saidIn(call),
    error,
    usage: tool ? totalUsage([{ durationMs: metadata.durationMs }]) : await usageOf([chargeOf(call, output)]),
    firstEventMs: metadata.eventsAtMs?.[0],
    ...(metadata.amended && { amended: true }),
  }
}
