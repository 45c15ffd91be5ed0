// Both versions of Cohere's chat. Bedrock serves the first through InvokeModel.
import { at, firstOf, type Located, members, textAt } from '../../located.ts'
import {
  callPart,
  mediaPart,
  type Part,
  type RequestReader,
  resultPart,
  roleOf,
  textPart,
  toolOf,
  type Turn,
  turnAt,
  valuePart,
} from '../../request-reader.ts'
import { readChatMessage, readChatTools } from '../openai-chat/read-request.ts'

const schemaOf = (body: Located): Located => firstOf(at(body, 'responseFormat'), 'jsonSchema', 'schema')

function readResults(results: Located): Part[] {
  return members(results).flatMap((result) =>
    resultPart(result, '', textAt(result, 'call', 'name'), valuePart(at(result, 'outputs').value)),
  )
}

function readHistory(source: Located): Turn {
  const calls = members(at(source, 'toolCalls')).flatMap((call) =>
    callPart(call, '', textAt(call, 'name'), at(call, 'parameters').value),
  )
  const parts = [
    ...textPart(at(source, 'message').value),
    ...calls,
    ...readResults(at(source, 'toolResults')),
  ]
  return { source, role: roleOf(source), parts }
}

const version1: RequestReader = {
  provider: 'cohere',
  path: /\/v1\/chat$/,
  fits: (body, path) => 'chat_history' in body || ('message' in body && path.includes('cohere.')),
  promptFields: ['preamble', 'chatHistory', 'message', 'toolResults', 'tools'],
  read(body) {
    const [message, results] = [at(body, 'message'), at(body, 'toolResults')]
    return {
      turns: [
        ...turnAt(at(body, 'preamble'), 'system'),
        ...members(at(body, 'chatHistory')).map(readHistory),
        // A request that only brings results has an empty message.
        ...(message.value === '' ? [] : turnAt(message, 'user')),
        ...(members(results).length === 0 ? [] : turnAt(results, 'user', readResults(results))),
      ],
      tools: members(at(body, 'tools')).map((tool) => toolOf(tool, tool, 'parameterDefinitions')),
      responseSchema: schemaOf(body),
      conversation: textAt(body, 'conversationId'),
    }
  },
}

/** A tool gives its result as documents. */
function readBlock(block: Located): Part[] {
  const type = textAt(block, 'type')
  if (type === 'document') return valuePart(at(block, 'document', 'data').value)
  return type === 'image_url' ? mediaPart(type) : textPart(at(block, 'text').value)
}

const version2: RequestReader = {
  provider: 'cohere',
  path: /\/v2\/chat$/,
  promptFields: ['messages', 'tools'],
  read: (body) => ({
    turns: members(at(body, 'messages')).map((message) => readChatMessage(message, readBlock)),
    tools: readChatTools(body),
    responseSchema: schemaOf(body),
  }),
}

export const cohereRequests = [version1, version2]
