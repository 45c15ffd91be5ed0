import { fields, string } from '../../fields.ts'
import { at, firstOf, isGiven, type Located, members, textAt } from '../../located.ts'
import {
  builtInTool,
  callPart,
  mediaPart,
  type OfferedTool,
  type Part,
  partsOf,
  type RequestReader,
  resultPart,
  roleOf,
  textPart,
  toolOf,
  type Turn,
  turnAt,
  valuePart,
} from '../../request-reader.ts'
import { applicationCall } from './calls.ts'

function readBlock(block: Located): Part[] {
  const type = textAt(block, 'type')
  if (type === 'computer_screenshot') return mediaPart('image')
  if (/^input_(?!text)/.test(type)) return mediaPart(type)
  const text = firstOf(block, 'text', 'refusal')
  return isGiven(text) ? textPart(text.value) : valuePart(block.value)
}

function readResult(item: Located): Part[] {
  const { type, call_id, id, approval_request_id, approve, reason, tools, name } = fields(item.value)
  if (type === 'mcp_approval_response') {
    return resultPart(item, approval_request_id, '', valuePart({ approve, reason: reason ?? undefined }))
  }
  const parts = type === 'tool_search_output' ? valuePart(tools) : partsOf(at(item, 'output'), readBlock)
  return resultPart(item, call_id ?? id, name, parts)
}

function readItems(items: Located[]): Turn[] {
  const hosted = new Set<unknown>()
  return items.map((source): Turn => {
    const { type = 'message', call_id: id, execution } = fields(source.value)
    const call = applicationCall(fields(source.value))
    if (call !== undefined) {
      const parts = callPart(source, call.id, call.name, call.arguments)
      return { source, role: 'assistant', parts, continues: true }
    }
    if (typeof source.value === 'string') return { source, role: 'user', parts: textPart(source.value) }
    if (type === 'message' && isGiven(at(source, 'role'))) {
      return { source, role: roleOf(source), parts: partsOf(at(source, 'content'), readBlock) }
    }
    const isResult = /_call_output$|^tool_search_output$|^mcp_approval_response$/.test(string(type))
    if (isResult && execution !== 'server' && !hosted.has(id)) {
      return { source, role: 'user', parts: readResult(source) }
    }
    if (id) hosted.add(id)
    return { source, role: 'other', parts: [] }
  })
}

function readTool(tool: Located): OfferedTool[] {
  const type = textAt(tool, 'type')
  if (type === 'namespace') return members(at(tool, 'tools')).flatMap(readTool)
  return [type === 'function' || type === 'custom' ? toolOf(tool, tool) : builtInTool(tool)]
}

export const openaiResponsesRequests: RequestReader = {
  provider: 'openai',
  path: /\/responses(?:\/input_tokens|\/compact)?$/,
  fits: ({ input }) => Array.isArray(input) && input.some((item) => 'role' in fields(item)),
  promptFields: ['instructions', 'input', 'tools'],
  read: (body) => ({
    turns: [...turnAt(at(body, 'instructions'), 'system'), ...readItems(members(at(body, 'input')))],
    tools: members(at(body, 'tools')).flatMap(readTool),
    responseSchema: at(body, 'text', 'format', 'schema'),
    previousReply: textAt(body, 'previous_response_id'),
    conversation: textAt(body, 'conversation') || textAt(body, 'conversation', 'id'),
  }),
}
