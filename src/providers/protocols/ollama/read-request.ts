// /api/chat and /api/generate.
import { isObject } from '../../../base/json/json.ts'
import { at, members } from '../../located.ts'
import { mediaPart, type RequestReader, textPart, turnAt } from '../../request-reader.ts'
import { readChatMessage, readChatTools } from '../openai-chat/read-request.ts'

export const ollamaRequests: RequestReader = {
  provider: 'ollama',
  path: /\/api\/(?:chat|generate)$/,
  promptFields: ['system', 'messages', 'prompt', 'images', 'tools'],
  read(body) {
    const [prompt, format] = [at(body, 'prompt'), at(body, 'format')]
    const images = members(at(body, 'images')).flatMap(() => mediaPart('image'))
    return {
      turns: [
        ...turnAt(at(body, 'system'), 'system'),
        ...members(at(body, 'messages')).map((message) => readChatMessage(message)),
        ...turnAt(prompt, 'user', [...textPart(prompt.value), ...images]),
      ],
      tools: readChatTools(body),
      responseSchema: isObject(format.value) ? format : undefined,
    }
  },
}
