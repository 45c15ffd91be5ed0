import { sentencesOf } from '../sentences.ts'
import { type Block, blocksOf } from './blocks.ts'
import { compact, splitLiterals } from './literals.ts'

/** The unit that is compared. Only a sentence is read by the model. */
export interface Part {
  kind: 'sentence' | 'code' | 'formula' | 'table row' | 'overlong sentence'
  text: string
  /** Equal for two parts that differ only in layout. */
  key: string
  /** Its place among the parts of its text. */
  at: number
  /** The key of the heading, or of the line that ends in a colon, below which it stands. */
  heading?: string
  /** Its place says something: a numbered step, code, a row, or a few words such as `Yes.` */
  ordered: boolean
}

/** Two of these and a third to check against them fit the model's window. */
export const LONGEST_SENTENCE = 700
const FEW_WORDS = 3

/** Emphasis, the style of quotation marks and the width of a space are layout, as is an ignored opening or end. */
function withoutLayout(text: string): string {
  return text
    .normalize('NFC')
    .replace(/(?<![\w*`])(\*{1,3}|_{1,2})(?=[^\s*_])([^*`]{1,500}?)(?<=\S)\1(?![\w*`])/g, '$2')
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/[\u00AD\u200B\u2060\uFEFF]/g, '')
    .replace(/\s+/g, ' ')
    .replace(/^░ | ░$/g, '')
}

function readSentence(text: string): Pick<Part, 'kind' | 'text' | 'key'> {
  const key = text.replace(/[.!:]$/, '')
  if (text.length > LONGEST_SENTENCE) return { kind: 'overlong sentence', text, key }
  const { literals, words } = splitLiterals(key)
  if (literals.length > 0 ? /\p{L}/u.test(words) : /[\p{L}\p{N}]/u.test(words))
    return { kind: 'sentence', text, key }
  if (/^`[^`]+`$/.test(key)) return { kind: 'code', text, key: key.slice(1, -1) }
  return { kind: 'formula', text, key: compact(key.replace(/^\$(.+)\$$/, '$1')) }
}

function readBlock({ kind, text }: Block): Pick<Part, 'kind' | 'text' | 'key'>[] {
  if (kind === 'prose') return sentencesOf(withoutLayout(text)).map(readSentence)
  return [{ kind, text, key: kind === 'formula' ? compact(text) : text }]
}

export function partsOf(text: string): Part[] {
  const parts: Part[] = []
  let heading: string | undefined
  for (const block of blocksOf(text)) {
    const read = readBlock(block)
    const leads = block.kind === 'prose' && /:$|:\*\*$|^\*\*[^*]+\*\*$/.test(block.text.slice(-200))
    const isHeading = block.marker === 'heading' || leads
    for (const [index, part] of read.entries()) {
      const isShort =
        block.marker !== 'bullet' && !isHeading && part.text.split(' ', FEW_WORDS + 1).length <= FEW_WORDS
      const ordered = block.kind !== 'prose' || (block.marker === 'number' && index === 0) || isShort
      parts.push({ ...part, at: parts.length, heading: isHeading ? undefined : heading, ordered })
    }
    if (isHeading) heading = read.at(-1)?.key
  }
  return parts
}
