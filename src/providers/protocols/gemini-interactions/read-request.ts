import { fields, objects, ofType, string } from '../../fields.ts'
import { at, isGiven, type Located, members, textAt } from '../../located.ts'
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
  type Turn,
  turnAt,
  valuePart,
} from '../../request-reader.ts'

const CONTENT = ['text', 'image', 'audio', 'video', 'document']

function readBlock(block: Located): Part[] {
  const { type, text, id, call_id, name, arguments: given } = fields(block.value)
  if (type === 'function_call') return callPart(block, id, name, given)
  if (type === 'function_result') {
    const result = at(block, 'result')
    const isContent = ofType(objects(result.value), ...CONTENT).length > 0
    return resultPart(block, call_id, name, isContent ? partsOf(result, readBlock) : valuePart(result.value))
  }
  if (type === 'text') return textPart(text)
  return CONTENT.includes(string(type)) ? mediaPart(string(type)) : []
}

function readStep(source: Located): Turn {
  const type = textAt(source, 'type')
  const parts = partsOf(at(source, 'content'), readBlock)
  if (type === 'function_call')
    return { source, role: 'assistant', parts: readBlock(source), continues: true }
  if (type === 'function_result') return { source, role: 'user', parts: readBlock(source) }
  if (type === 'model_output') return { source, role: 'assistant', parts }
  return { source, role: type === 'user_input' || type === '' ? roleOf(source) : 'other', parts }
}

/** `input` is the steps of a conversation, or else the content of one message. */
function readTurns(input: Located): Turn[] {
  const isContent = (each: Located): boolean =>
    typeof each.value === 'string' || CONTENT.includes(textAt(each, 'type'))
  const steps = members(input)
  return steps.every(isContent) ? turnAt(input, 'user', partsOf(input, readBlock)) : steps.map(readStep)
}

/** The format is a list of kinds of output, one such kind, or the schema itself. */
function schemaIn(format: Located): Located | undefined {
  const wrapped = members(format).map((each) => at(each, 'schema'))
  return wrapped.find(isGiven) ?? (['object', 'array'].includes(textAt(format, 'type')) ? format : undefined)
}

/** Gemini's Interactions API. */
export const geminiInteractionsRequests: RequestReader = {
  provider: 'gemini',
  path: /\/interactions$/,
  promptFields: ['systemInstruction', 'input', 'tools'],
  read: (body) => ({
    turns: [...turnAt(at(body, 'systemInstruction'), 'system'), ...readTurns(at(body, 'input'))],
    tools: members(at(body, 'tools')).map((tool) =>
      textAt(tool, 'type') === 'function' ? toolOf(tool, tool) : builtInTool(tool),
    ),
    responseSchema: schemaIn(at(body, 'responseFormat')),
    previousReply: textAt(body, 'previousInteractionId'),
  }),
}
