// Long answers with one known edit, made from the reference data. Every choice is made by hash.
import { sha256 } from '../../src/base/sha256.ts'
import { sentencesOf } from '../../src/text/sentences.ts'
import { type LabelledPair, readLines } from './error-rates.ts'

export interface EditedAnswer {
  a: string
  b: string
  same: boolean
  edit: string
  source: string
}

interface Answer {
  text: string
  /** Sentences that it does not have. */
  others: string[]
  source: string
}

const EDITS_A_SOURCE = 100
const REWORDINGS = 500
const CHANGES = 200
/** The last clause of a sentence, of four words or more. */
const CLAUSE = /(?:, (?:and|but|which|while|although|so)| because)(?: [^\s,]+){3,}(?=\.$)/

function shuffled<Item>(items: Item[], salt: string): Item[] {
  return items
    .map((item) => ({ item, hash: sha256(salt + JSON.stringify(item)) }))
    .sort((a, b) => (a.hash < b.hash ? -1 : 1))
    .map(({ item }) => item)
}

const isWhole = (sentence: string): boolean =>
  /^\p{Lu}.*\.$/u.test(sentence) && sentence.split(' ').length >= 5

/** A model's own answers of four sentences or more. The other sentences are from its other runs of the prompt. */
function realAnswers(): Answer[] {
  return readLines<{ outputs: Record<string, string[]> }>('drift', 'noveltybench-repeats.jsonl').flatMap(
    ({ outputs }) => {
      const runs = [...new Set(Object.values(outputs).flat())]
      const all = runs.flatMap(sentencesOf).filter(isWhole)
      return runs
        .filter((text) => sentencesOf(text).filter(isWhole).length >= 4)
        .map((text) => ({ text, others: all.filter((each) => !text.includes(each)), source: 'real answers' }))
    },
  )
}

/** Six unrelated sentences of news and travel writing. */
function joinedAnswers(pairs: LabelledPair[]): Answer[] {
  const all = pairs
    .filter(({ id, same, a }) => id.startsWith('demetr') && same && isWhole(a))
    .map(({ a }) => a)
  return all.map((salt) => {
    const chosen = shuffled(all, salt)
    return { text: chosen.slice(0, 6).join(' '), others: chosen.slice(6, 7), source: 'joined sentences' }
  })
}

function editsOf({ text, others, source }: Answer): EditedAnswer[] {
  const sentences = shuffled(sentencesOf(text).filter(isWhole), text)
  const [sentence, added] = [sentences[0] ?? '', shuffled(others, text)[0]]
  const [first, last] = [
    sentences.find((each) => CLAUSE.test(each)),
    sentences.findLast((each) => CLAUSE.test(each)),
  ]
  const touched = sentences.slice(1).find((each) => each.includes(', '))
  const cut = (long: string): string => text.replace(long, () => long.replace(CLAUSE, ''))
  const edits: Record<string, string[] | undefined> = {
    'sentence dropped': [text, text.replace(sentence, '')],
    // The harder case: a sentence nearby has changed too, if only by a comma, and could seem to say it.
    'sentence dropped beside an edit':
      touched && source === 'real answers'
        ? [text, text.replace(sentence, '').replace(touched, () => touched.replace(', ', ' '))]
        : undefined,
    'sentence added': added ? [text, text.replace(sentence, () => `${sentence} ${added}`)] : undefined,
    'clause dropped': first ? [text, cut(first)] : undefined,
    'clause added': last ? [cut(last), text] : undefined,
  }
  return Object.entries(edits).flatMap(([edit, [a, b] = []]) =>
    a && b ? [{ a, b, same: false, edit, source }] : [],
  )
}

export function droppedOrAdded(pairs: LabelledPair[]): EditedAnswer[] {
  return [realAnswers(), joinedAnswers(pairs)].flatMap((answers) => {
    const all = answers.flatMap(editsOf)
    return [...new Set(all.map(({ edit }) => edit))].flatMap((edit) =>
      shuffled(
        all.filter((each) => each.edit === edit),
        edit,
      ).slice(0, EDITS_A_SOURCE),
    )
  })
}

/** A labelled pair among five sentences that stay, which come from other pairs of its file. */
export function oneOfSix(pairs: (LabelledPair & { file: string })[]): EditedAnswer[] {
  const ended = (sentence: string): string => (/[.!?]["”]?$/.test(sentence) ? sentence : `${sentence}.`)
  const sample = (same: boolean, count: number): typeof pairs =>
    shuffled(
      pairs.filter((pair) => pair.same === same),
      'six',
    ).slice(0, count)
  return [...sample(true, REWORDINGS), ...sample(false, CHANGES)].map(({ id, file, same, a, b }, index) => {
    const fillers = pairs.filter((other) => other.file === file && other.same && ![a, b].includes(other.a))
    const five = shuffled([...new Set(fillers.map((other) => other.a))], id).slice(0, 5)
    const around = (sentence: string): string =>
      five
        .toSpliced(index % 6, 0, sentence)
        .map(ended)
        .join(' ')
    return {
      a: around(a),
      b: around(b),
      same,
      edit: same ? 'one of six reworded' : 'one of six changed',
      source: file,
    }
  })
}
