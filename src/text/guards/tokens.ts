import { stemmer } from 'stemmer'
import { locateWords } from '../words.ts'
import { BASE_FORMS, FUNCTION_WORDS, wordSet } from './english.ts'

/** A word or a punctuation mark. */
export interface Token {
  /** As written. */
  text: string
  /** In lower case, without accents on Latin letters. */
  word: string
  stem: string
  /** Neither punctuation nor a function word. */
  content: boolean
  /** No space comes before it. */
  attached: boolean
  /** Its place in the sentence. */
  at: number
}

/** The two sides of a comparison. */
export interface Pair<Item = Token[]> {
  before: Item
  after: Item
}

const REWRITES: [RegExp, string][] = [
  // A list's numbering, Markdown's emphasis and quotation marks are layout.
  [/^[\s>#*•]{0,12}(?:- |\d{1,3}[.)] |\(\d{1,2}\) )/, ''],
  // An asterisk between two spaces, or two digits, multiplies and stays.
  [/(?<! |\d)\*|(?<= )\*(?! )|(?<=\d)\*(?!\d)|[`"“”]/g, ''],
  [/\b(can)(?:not| ?'t)\b/gi, '$1 not'],
  [/\b(w)o ?n't\b/gi, '$1ill not'],
  [/n't\b/gi, ' not'],
  [/(?<=\p{L}) ?'(?:s|d|m|ll|re|ve)\b/giu, ''],
  [/\b(n)o[ -]one\b(?!-)/gi, '$1obody'],
  [/\b(\p{L})\.(\p{L})\b(?:\.(\p{L})\b)?\.?/gu, '$1$2$3'],
  [/\bnon-(?=\p{L})/giu, 'non'],
  [/\b(north|south)[ -](?=east|west)/gi, '$1'],
  [/(?<=\p{L}{3})our(?=s?\b)/gu, 'or'],
  [/\b(?:one another|each other)\b/gi, 'themselves'],
  [/\bper cent\b/gi, 'percent'],
  [/\bclose (?:to|by)\b/gi, 'near'],
]

// Longer than any word; the stemmer's patterns are slow on what is not one.
const LONGEST_WORD = 40

export function stemOf(word: string): string {
  return word.length > LONGEST_WORD || /\d/.test(word) ? word : stemmer(BASE_FORMS.get(word) ?? word)
}

export function stemSet(words: string): Set<string> {
  return new Set([...wordSet(words)].map((word) => (FUNCTION_WORDS.has(word) ? word : stemOf(word))))
}

type Reading = Pick<Token, 'word' | 'stem' | 'content'>

// Stemming is most of the work, and a text keeps using the same words.
const readings = new Map<string, Reading>()
const MOST_READINGS = 20_000

function readingOf(written: string, isWord: boolean): Reading {
  const known = readings.get(written)
  if (known !== undefined) return known
  const word = written
    .toLowerCase()
    .normalize('NFD')
    .replace(/(?<=[a-z])\p{M}+/gu, '')
    .normalize('NFC')
  const content = isWord && !FUNCTION_WORDS.has(word)
  const reading = { word, content, stem: content ? stemOf(word) : word }
  if (readings.size === MOST_READINGS) readings.clear()
  readings.set(written, reading)
  return reading
}

export function tokensOf(sentence: string): Token[] {
  const plain = sentence
    .replace(/(?<=\d)(?=[¼-¾⁰-⁹²³])/g, ' ')
    .normalize('NFKC')
    .replaceAll('’', "'")
  const text = REWRITES.reduce((each, [pattern, replacement]) => each.replace(pattern, replacement), plain)
  const tokens: Token[] = []
  let end = 0
  const add = (written: string, index: number, isWord: boolean): void => {
    const { word, stem, content } = readingOf(written, isWord)
    const attached = index > 0 && /\S/.test(text.charAt(index - 1))
    tokens.push({ text: written, word, stem, content, attached, at: tokens.length })
  }
  const addMarks = (until: number): void => {
    for (const mark of text.slice(end, until).matchAll(/[<>!=]=|[^\s'\p{M}]/gu))
      add(mark[0], end + mark.index, false)
  }
  for (const { word, index } of locateWords(text)) {
    addMarks(index)
    add(word, index, true)
    end = index + word.length
  }
  addMarks(text.length)
  return tokens
}

/** The items of `mine` that are left when each of `theirs` has taken one with its key. */
export function surplus<Item>(
  mine: readonly Item[],
  theirs: readonly Item[],
  keyOf: (item: Item) => string,
): Item[] {
  const counts = new Map<string, number>()
  for (const item of theirs) counts.set(keyOf(item), (counts.get(keyOf(item)) ?? 0) + 1)
  return mine.filter((item) => {
    const count = counts.get(keyOf(item)) ?? 0
    counts.set(keyOf(item), count - 1)
    return count <= 0
  })
}

/** Applies `look` from each side to the other. */
export function bothWays<Item, Result>(
  pair: Pair<Item>,
  look: (mine: Item, theirs: Item) => Result,
): Pair<Result> {
  return { before: look(pair.before, pair.after), after: look(pair.after, pair.before) }
}

export function quoted(tokens: readonly Token[]): string {
  return `"${tokens.map((token, index) => (index === 0 || token.attached ? '' : ' ') + token.text).join('')}"`
}
