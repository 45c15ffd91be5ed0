import { at } from '../../located.ts'
import type { RequestReader } from '../../request-reader.ts'
import { readPrompts } from '../openai-chat/read-request.ts'

/** llama.cpp's own `/completion` and `/infill`. */
export const llamaCppRequests: RequestReader = {
  provider: 'llama.cpp',
  path: /\/(?:completion|infill)$/,
  promptFields: ['prompt'],
  read: (body) => ({ turns: readPrompts(at(body, 'prompt')), responseSchema: at(body, 'jsonSchema') }),
}
