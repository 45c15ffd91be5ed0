import { type Fields, fields, joined, ofType, string, total } from '../../fields.ts'
import type { Protocol, Reading } from '../../protocol.ts'

function readTranscript(transcript: Fields): Reading {
  const usage = fields(transcript.usage)
  return {
    text: string(transcript.text),
    finish: 'stop',
    inputTokens: total(usage.input_tokens ?? usage.prompt_tokens),
    outputTokens: total(usage.output_tokens ?? usage.completion_tokens),
  }
}

/** Transcriptions and translations. */
export const openaiAudio: Protocol = {
  provider: 'openai',
  path: /\/audio\/(?:transcriptions|translations)$/,
  read: (reply) => (typeof reply.text === 'string' ? readTranscript(reply) : undefined),
  readStream({ events }) {
    const [whole] = ofType(events, 'transcript.text.done', 'transcription.done')
    if (whole !== undefined) return { ...readTranscript(whole), complete: true }
    const deltas = ofType(events, 'transcript.text.delta')
    return deltas.length > 0 ? { text: joined(deltas, 'delta'), complete: false } : undefined
  },
}
