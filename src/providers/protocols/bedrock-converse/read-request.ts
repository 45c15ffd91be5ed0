import { tryParseJson } from '../../../base/json/json.ts'
import { fields, objects, string } from '../../fields.ts'
import { at, isGiven, type Located, members, textAt } from '../../located.ts'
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

function readBlock(block: Located): Part[] {
  const { text, json, toolUse, toolResult, guardContent, citationsContent, searchResult } = fields(
    block.value,
  )
  if (guardContent) return readBlock(at(block, 'guardContent'))
  if (citationsContent) return contentOf(at(block, 'citationsContent'))
  if (searchResult) return contentOf(at(block, 'searchResult'))
  if (toolUse) {
    const { toolUseId, name, input, type } = fields(toolUse)
    return type === 'server_tool_use' ? [] : callPart(block, toolUseId, name, input)
  }
  if (toolResult)
    return resultPart(block, fields(toolResult).toolUseId, '', contentOf(at(block, 'toolResult')))
  const media = ['image', 'document', 'video', 'audio'].find((key) => isGiven(at(block, key)))
  // A guarded text stands one level deeper.
  return media === undefined ? [...textPart(fields(text).text ?? text), ...valuePart(json)] : mediaPart(media)
}

const contentOf = (holder: Located): Part[] => partsOf(at(holder, 'content'), readBlock)

function readTool(tool: Located): OfferedTool[] {
  const spec = at(tool, 'toolSpec')
  if (isGiven(spec)) return [{ ...toolOf(tool, spec), parameters: at(spec, 'inputSchema', 'json') }]
  return isGiven(at(tool, 'systemTool')) ? [builtInTool(tool, textAt(tool, 'systemTool', 'name'))] : []
}

/** Converse and ConverseStream. Amazon's Nova models take the same shapes through InvokeModel. */
export const bedrockConverseRequests: RequestReader = {
  provider: 'bedrock',
  path: /\/model\/.+\/(?:converse|converse-stream|count-tokens)$/,
  fits: ({ messages }) => objects(objects(messages)[0]?.content).some((block) => !('type' in block)),
  promptFields: ['system', 'messages', 'toolConfig.tools', 'input'],
  read(whole) {
    const body = [at(whole, 'input', 'converse')].find(isGiven) ?? whole
    const system = at(body, 'system')
    // The schema is sent as JSON text.
    const schema = at(body, 'outputConfig', 'textFormat', 'structure', 'jsonSchema', 'schema')
    return {
      turns: [
        ...turnAt(system, 'system', partsOf(system, readBlock)),
        ...members(at(body, 'messages')).flatMap((each) => turnAt(each, roleOf(each), contentOf(each))),
      ],
      tools: members(at(body, 'toolConfig', 'tools')).flatMap(readTool),
      responseSchema: { ...schema, value: tryParseJson(string(schema.value)) ?? schema.value },
    }
  },
}
