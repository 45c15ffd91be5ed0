import { at, firstOf } from '../../located.ts'
import { mediaPart, type RequestReader, textPart, turnAt } from '../../request-reader.ts'

/** Transcriptions and translations: one message, with the audio and the prompt that goes with it. */
export const openaiAudioRequests: RequestReader = {
  provider: 'openai',
  path: /\/audio\/(?:transcriptions|translations)$/,
  promptFields: ['file', 'prompt'],
  read: (body) => ({
    turns: turnAt(firstOf(body, 'prompt', 'file', 'fileUrl', 'fileId'), 'user', [
      ...textPart(at(body, 'prompt').value),
      ...mediaPart('audio'),
    ]),
  }),
}
