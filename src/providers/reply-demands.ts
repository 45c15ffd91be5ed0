import type { RecordedRequest } from '../wire/message.ts'
import { fields, objects, string } from './fields.ts'

/** What a request demands of the form of its reply, the same for every protocol. */
export interface ReplyDemands {
  toolUse: 'optional' | 'required' | 'none'
  /** Given where only some of the offered tools may be called. */
  allowedTools?: string[]
  parallelCalls: boolean
  json: boolean
}

/** The word for the kind of choice, and the tools that it names. */
function toolChoiceOf(json: unknown): [mode: string, names: unknown[]] {
  const body = fields(json)
  const config = fields(body.toolConfig ?? body.tool_config)
  const gemini = config.functionCallingConfig ?? config.function_calling_config
  const given =
    body.tool_choice ??
    body.toolChoice ??
    body.function_call ??
    config.toolChoice ??
    gemini ??
    fields(body.generation_config).tool_choice
  if (typeof given === 'string') return [given, []]
  const choice = fields(fields(given).allowed_tools ?? given)
  const nameOf = (tool: unknown): unknown => {
    const each = fields(tool)
    return typeof tool === 'string'
      ? tool
      : (fields(each.function ?? each.custom ?? each.tool).name ?? each.name ?? each.toolName)
  }
  if (nameOf(choice) !== undefined) return ['required', [nameOf(choice)]]
  const listed = choice.allowedFunctionNames ?? choice.allowed_function_names ?? choice.tools
  // Converse has the kind as the only key.
  return [
    string(choice.mode ?? choice.type ?? Object.keys(choice)[0]),
    Array.isArray(listed) ? listed.map(nameOf) : [],
  ]
}

export function demandsOf({ json }: RecordedRequest): ReplyDemands {
  const body = fields(json)
  const [mode, names] = toolChoiceOf(body)
  const config = fields(body.generationConfig ?? body.generation_config)
  const formats = objects([body.response_format, body.responseFormat, fields(body.text).format])
  const kinds = [
    body.format,
    config.responseMimeType,
    config.response_mime_type,
    ...formats.map((each) => each.mime_type ?? each.type),
  ]
  const isRequired = /^(?:required|any)$/i.test(mode)
  return {
    toolUse: isRequired ? 'required' : mode.toLowerCase() === 'none' ? 'none' : 'optional',
    ...(names.length > 0 && { allowedTools: names.map(string) }),
    parallelCalls:
      body.parallel_tool_calls !== false &&
      fields(body.tool_choice).disable_parallel_tool_use !== true &&
      body.functions === undefined,
    json: kinds.some((kind) => string(kind).includes('json')),
  }
}
