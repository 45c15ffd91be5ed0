import { sentencesOf } from '../sentences.ts'

// No tokenizer makes more than one token of a byte, so a chunk fits the usual window of 512.
const LONGEST_BYTES = 500

function piecesOf(sentence: string): string[] {
  if (Buffer.byteLength(sentence) <= LONGEST_BYTES) return [sentence]
  return sentence.match(/\S{1,120}/gu) ?? []
}

/** A text in parts that a model reads to their end, cut between sentences where it can be. */
export function chunksOf(text: string): string[] {
  if (Buffer.byteLength(text) <= LONGEST_BYTES) return [text]
  const chunks: string[] = []
  let chunk = ''
  for (const piece of sentencesOf(text).flatMap(piecesOf)) {
    if (chunk !== '' && Buffer.byteLength(`${chunk} ${piece}`) > LONGEST_BYTES) {
      chunks.push(chunk)
      chunk = ''
    }
    chunk = chunk === '' ? piece : `${chunk} ${piece}`
  }
  return [...chunks, chunk]
}
