import { at } from '../../located.ts'
import { type RequestReader, turnAt } from '../../request-reader.ts'
import { workersAiRoutes } from './routes.ts'

/** A bare prompt. Workers AI takes a conversation in the format of OpenAI's chat. */
export const workersAiRequests: RequestReader = {
  provider: 'openai',
  fits: ({ prompt }, path) =>
    typeof prompt === 'string' && workersAiRoutes.some((route) => route.path.test(path)),
  promptFields: ['prompt'],
  read: (body) => ({ turns: turnAt(at(body, 'prompt'), 'user') }),
}
