// The AI SDK's own format, which Vercel's gateway takes.
import { fields, string } from '../../fields.ts'
import { at, firstOf, type Located, members, textAt } from '../../located.ts'
import {
  builtInTool,
  callPart,
  mediaPart,
  type Part,
  partsOf,
  type RequestReader,
  resultPart,
  roleOf,
  textPart,
  toolOf,
  valuePart,
} from '../../request-reader.ts'

function readOutput(output: Located): Part[] {
  if (textAt(output, 'type') === 'content') return partsOf(at(output, 'value'), readBlock)
  return valuePart(firstOf(output, 'value', 'reason').value)
}

function readBlock(block: Located): Part[] {
  const { type, text, toolCallId, toolName, input, providerExecuted, mediaType } = fields(block.value)
  if (type === 'text') return textPart(text)
  if (type === 'tool-call') return providerExecuted ? [] : callPart(block, toolCallId, toolName, input)
  if (type === 'tool-result') return resultPart(block, toolCallId, toolName, readOutput(at(block, 'output')))
  return /^(?:file|image|media)/.test(string(type)) ? mediaPart(string(mediaType ?? type)) : []
}

export const aiSdkRequests: RequestReader = {
  provider: 'vercel',
  path: /\/language-model$/,
  promptFields: ['prompt', 'tools'],
  read: (body) => ({
    turns: members(at(body, 'prompt')).map((source) => {
      const [role, parts] = [roleOf(source), partsOf(at(source, 'content'), readBlock)]
      // A result within the assistant's message is that of a tool which the provider ran.
      return { source, role, parts: parts.filter(({ kind }) => kind !== 'result' || role !== 'assistant') }
    }),
    tools: members(at(body, 'tools')).map((tool) =>
      textAt(tool, 'type') === 'function' ? toolOf(tool, tool, 'inputSchema') : builtInTool(tool),
    ),
    responseSchema: at(body, 'responseFormat', 'schema'),
  }),
}
