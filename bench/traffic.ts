// What the benchmark asks and is told. All of it is scripted: no reply came from a model.
export const STREAM_EVENTS = 200

const MODEL = 'gpt-4o-mini'
const SYSTEM = 'You are a support agent for a book shop. Answer in two sentences, and never guess a price. '

export const numberIn = (body: string): number => Number(/Question (\d+)\./.exec(body)?.[1])
export const question = (number: number): string => `Question ${number}. Where is the book that I ordered?`
export const answer = (number: number): string =>
  `Answer ${number}. ${'It left our warehouse this morning and should reach you within three days. '.repeat(3)}`

/** Twenty characters each, which is how aimock cuts a stream, so every tool replays as many events. */
export const pieces = (number: number): string[] =>
  Array.from({ length: STREAM_EVENTS }, (_, index) => `Piece ${index} of ${number}`.padEnd(20, '.'))

export const vector = (number: number): Float32Array =>
  Float32Array.from({ length: 1536 }, (_, index) => Math.sin(number + index))

export function chatRequest(text: string): {
  model: string
  messages: { role: 'system' | 'user'; content: string }[]
} {
  return {
    model: MODEL,
    messages: [
      { role: 'system', content: SYSTEM.repeat(3) },
      { role: 'user', content: text },
    ],
  }
}

const head = (number: number): object => ({ id: `chatcmpl-${number}`, created: 1_700_000_000, model: MODEL })

export function completion(number: number): string {
  return JSON.stringify({
    ...head(number),
    object: 'chat.completion',
    choices: [{ index: 0, message: { role: 'assistant', content: answer(number) }, finish_reason: 'stop' }],
    usage: { prompt_tokens: 80, completion_tokens: 50, total_tokens: 130 },
  })
}

export function events(number: number): string[] {
  const chunk = (delta: object, reason: string | null): string =>
    JSON.stringify({
      ...head(number),
      object: 'chat.completion.chunk',
      choices: [{ index: 0, delta, finish_reason: reason }],
    })
  return [...pieces(number).map((content) => chunk({ content }, null)), chunk({}, 'stop'), '[DONE]'].map(
    (data) => `data: ${data}\n\n`,
  )
}

export function embedding(number: number): string {
  const data = [{ index: 0, embedding: Buffer.from(vector(number).buffer).toString('base64') }]
  return JSON.stringify({ object: 'list', model: 'text-embedding-3-small', data })
}
