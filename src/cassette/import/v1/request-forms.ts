// llm-test-harness had three code paths that each kept other parts of a request.
import { type Fields, fields, objects, ofType, string } from '../../../providers/fields.ts'

export type Vendor = 'openai' | 'anthropic'

/** A request as version 1 stores and hashes it. */
export interface Form {
  provider: unknown
  model: unknown
  system: unknown
  messages: { role: unknown; content: unknown }[]
  params: { max_tokens: unknown; stop: unknown; temperature: unknown; top_p: unknown }
  tools: { name: string; description: unknown }[] | null
}

/** Fills in the nulls. `parts` may be a stored request, where a hand-written file leaves them out. */
export function formOf(parts: Fields): Form {
  const { provider, model = '', system = null, tools } = parts
  const { max_tokens = null, stop = null, temperature = null, top_p = null } = fields(parts.params)
  return {
    provider,
    model,
    system,
    messages: objects(parts.messages).map(({ role = null, content = null }) => ({ role, content })),
    params: { max_tokens, stop, temperature, top_p },
    tools: Array.isArray(tools)
      ? objects(tools).map(({ name, description = null }) => ({ name: string(name), description }))
      : null,
  }
}

function flattened(content: unknown): unknown {
  if (!Array.isArray(content)) return content
  return ofType(objects(content), 'text')
    .map(({ text }) => string(text))
    .join('\n')
}

function systemMessage({ messages }: Fields): unknown {
  return objects(messages).find(({ role }) => role === 'system')?.content
}

function dialogue({ messages }: Fields): Fields[] {
  return objects(messages)
    .filter(({ role }) => role === 'user' || role === 'assistant')
    .map(({ role, content }) => ({ role, content: content ?? '' }))
}

function toolsOf({ tools }: Fields): Fields[] | undefined {
  return Array.isArray(tools) ? objects(tools).map((tool) => fields(tool.function ?? tool)) : undefined
}

function build(provider: Vendor, body: Fields, { stop, ...parts }: Fields): Form {
  return formOf({ provider, model: body.model, params: { ...body, stop }, ...parts })
}

export function typescriptForm(provider: Vendor, body: Fields): Form {
  const tools = toolsOf(body)
  if (provider === 'openai') {
    return build(provider, body, {
      system: systemMessage(body),
      messages: dialogue(body),
      stop: body.stop,
      tools,
    })
  }
  const messages = objects(body.messages).map(({ role, content }) => ({ role, content: flattened(content) }))
  const system = flattened(body.system || null)
  return build(provider, body, { system, messages, stop: body.stop_sequences, tools })
}

export function fetchForm(provider: Vendor, body: Fields): Form {
  const system = typeof body.system === 'string' ? body.system : systemMessage(body)
  return build(provider, body, { system, messages: dialogue(body), stop: body.stop ?? body.stop_sequences })
}

export function pythonForm(provider: Vendor, body: Fields): Form {
  const tools = toolsOf(body)?.length ? toolsOf(body) : null
  if (provider === 'openai') {
    const messages = objects(body.messages).filter(({ role }) => role !== 'system')
    return build(provider, body, { system: systemMessage(body), messages, stop: body.stop, tools })
  }
  const stop =
    Array.isArray(body.stop_sequences) && body.stop_sequences.length > 0 ? body.stop_sequences : body.stop
  return build(provider, body, { system: body.system, messages: body.messages, stop, tools })
}
