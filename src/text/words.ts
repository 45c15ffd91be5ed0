import { withoutInvisibles } from './look-alikes.ts'

const UNSPACED =
  /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}\p{sc=Javanese}\p{sc=Balinese}፡]/u
// An apostrophe between letters, or a point or comma between digits, is part of its word.
const WORD = /[\p{L}\p{N}](?:[\p{L}\p{N}\p{M}]|(?<=\p{L})['’](?=\p{L})|(?<=\d)[.,](?=\d)){0,499}/gu

let segmenter: Intl.Segmenter | undefined

/** The words of a text as they are written, each with its offset. */
export function* locateWords(text: string): Generator<{ word: string; index: number }> {
  for (const { 0: run, index } of text.matchAll(WORD)) {
    if (!UNSPACED.test(run)) {
      yield { word: run, index }
      continue
    }
    // Only short runs go to the segmenter, whose time grows faster than its input.
    segmenter ??= new Intl.Segmenter('en', { granularity: 'word' })
    for (const part of segmenter.segment(run)) yield { word: part.segment, index: index + part.index }
  }
}

/** The lower-cased words of a text in any script. Chinese, Japanese and Thai are cut by dictionary. */
export function wordsOf(text: string): string[] {
  const plain = text.normalize('NFKC').toLowerCase().replaceAll('’', "'")
  return Array.from(locateWords(plain), ({ word }) => word)
}

/** What white space parts is one word, whatever it holds, unless its script has no spaces. */
export function countWords(text: string): number {
  let count = 0
  for (const [run] of text.matchAll(/\S+/g)) {
    if (UNSPACED.test(run)) count += Array.from(locateWords(run)).length
    else if (withoutInvisibles(run) !== '') count++
  }
  return count
}
