// Chat completions and the older text completions. Ollama and Cohere borrow their messages and tools.
import { isObject } from '../../../base/json/json.ts'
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

function readBlock(block: Located): Part[] {
  const type = textAt(block, 'type')
  if (/^(?:input_)?(?:image|audio|video|file|document)/.test(type)) return mediaPart(type)
  // Compatible servers take a tool's result as an object.
  if (type === '' && !isGiven(at(block, 'text'))) return valuePart(block.value)
  return textPart(firstOf(block, 'text', 'refusal').value)
}

function readCall(call: Located, called = firstOf(call, 'function', 'custom')): Part[] {
  return callPart(
    call,
    textAt(call, 'id'),
    textAt(called, 'name'),
    firstOf(called, 'arguments', 'input').value,
  )
}

export function readChatMessage(source: Located, readOwnBlock = readBlock): Turn {
  const content = [
    ...partsOf(at(source, 'content'), readOwnBlock),
    ...textPart(at(source, 'refusal').value),
    ...members(at(source, 'images')).flatMap(() => mediaPart('image')),
  ]
  if (['tool', 'function'].includes(textAt(source, 'role'))) {
    const name = firstOf(source, 'name', 'toolName').value
    return { source, role: 'user', parts: resultPart(source, textAt(source, 'toolCallId'), name, content) }
  }
  const calls = [
    ...members(at(source, 'toolCalls')).flatMap((call) => readCall(call)),
    ...members(at(source, 'functionCall')).flatMap((call) => readCall(call, call)),
  ]
  return { source, role: roleOf(source), parts: [...content, ...calls] }
}

export function readChatTools(body: Located): OfferedTool[] {
  return members(firstOf(body, 'tools', 'functions')).map((tool) => {
    const declaration = firstOf(tool, 'function', 'custom')
    if (isGiven(declaration)) return toolOf(tool, declaration)
    return ['', 'function'].includes(textAt(tool, 'type')) ? toolOf(tool, tool) : builtInTool(tool)
  })
}

/** A prompt of a text completion, or each of a list of them. Tokens in place of text give an empty message. */
export function readPrompts(prompt: Located): Turn[] {
  const prompts = members(prompt)
  const isTokens = prompts.some(({ value }) => typeof value === 'number')
  return (isTokens ? [prompt] : prompts).flatMap((each) => turnAt(each, 'user'))
}

export const openaiChatRequests: RequestReader = {
  provider: 'openai',
  path: /\/completions$/,
  fits: ({ messages }) =>
    Array.isArray(messages) && messages.every((each) => isObject(each) && 'role' in each),
  promptFields: ['messages', 'prompt', 'tools', 'functions'],
  read(body) {
    const format = at(body, 'responseFormat')
    return {
      turns: [
        ...members(at(body, 'messages')).map((message) => readChatMessage(message)),
        ...readPrompts(at(body, 'prompt')),
      ],
      tools: readChatTools(body),
      // llama.cpp and Fireworks take the schema one level higher.
      responseSchema: [at(format, 'jsonSchema', 'schema'), at(format, 'schema')].find(isGiven),
    }
  },
}
