import { firstOf } from '../../located.ts'
import { type RequestReader, turnAt } from '../../request-reader.ts'

/** One text for the model to go on from: Titan, Llama, and the text models of Claude, Mistral and Cohere. */
export const bedrockInvokeRequests: RequestReader = {
  provider: 'bedrock',
  fits: ({ prompt, inputText }, path) =>
    /\/model\/.+\/invoke[a-z-]*$/.test(path) && typeof (prompt ?? inputText) === 'string',
  promptFields: ['prompt', 'inputText'],
  read: (body) => ({ turns: turnAt(firstOf(body, 'prompt', 'inputText'), 'user') }),
}
