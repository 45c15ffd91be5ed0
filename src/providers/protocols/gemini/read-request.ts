// generateContent, on the Gemini API and on Vertex.
import { fields } from '../../fields.ts'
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
  turnAt,
  valuePart,
} from '../../request-reader.ts'

/** Gemini takes only objects, so the AI SDK puts a tool's result into one, beside the tool's name. */
function unwrapped(result: Located): unknown {
  const { value } = at(result, 'response')
  const { name, content, ...rest } = fields(value)
  const isWrapper = name === textAt(result, 'name') && content !== undefined && Object.keys(rest).length === 0
  return isWrapper ? content : value
}

function readPart(part: Located): Part[] {
  const [call, result] = [at(part, 'functionCall'), at(part, 'functionResponse')]
  const media = firstOf(part, 'inlineData', 'fileData')
  if (isGiven(call)) return callPart(part, textAt(call, 'id'), textAt(call, 'name'), at(call, 'args').value)
  if (isGiven(result)) {
    const parts = [...valuePart(unwrapped(result)), ...contentOf(result)]
    return resultPart(part, textAt(result, 'id'), textAt(result, 'name'), parts)
  }
  if (isGiven(media)) return mediaPart(textAt(media, 'mimeType'))
  return at(part, 'thought').value ? [] : textPart(at(part, 'text').value)
}

function contentOf(content: Located): Part[] {
  return partsOf(typeof content.value === 'string' ? content : at(content, 'parts'), readPart)
}

/** An entry of `tools` has the application's functions under one key, and a built-in tool under each other. */
function readTools(entry: Located): OfferedTool[] {
  return Object.keys(fields(entry.value)).flatMap((key) =>
    /^function_?declarations$/i.test(key)
      ? members(at(entry, key)).map((each) => toolOf(each, each, 'parametersJsonSchema'))
      : builtInTool(at(entry, key), key),
  )
}

export const geminiRequests: RequestReader = {
  provider: 'gemini',
  path: /:(?:(?:stream)?GenerateContent|countTokens)$/i,
  fits: ({ contents }) => Array.isArray(contents) && contents.some((each) => 'parts' in fields(each)),
  promptFields: ['systemInstruction', 'contents', 'tools', 'generateContentRequest'],
  read(whole) {
    // A token count may wrap the request that it is about.
    const body = [at(whole, 'generateContentRequest')].find(isGiven) ?? whole
    const system = at(body, 'systemInstruction')
    return {
      turns: [
        ...turnAt(system, 'system', contentOf(system)),
        ...members(at(body, 'contents')).flatMap((each) => turnAt(each, roleOf(each), contentOf(each))),
      ],
      tools: members(at(body, 'tools')).flatMap(readTools),
      responseSchema: firstOf(at(body, 'generationConfig'), 'responseSchema', 'responseJsonSchema'),
    }
  },
}
