// Whether texts say something else, by rules that need no model.
import { truncate } from '../base/terminal/text.ts'
import { type Guard, GUARDS } from '../text/guard-names.ts'
import { meaningChanges } from '../text/meaning-guards.ts'
import { sentencesOf } from '../text/sentences.ts'
import { countWords, tokenF1, wordsOf } from '../text/words.ts'
import { AGREEING_RUNS, type Change, shiftOf } from './change.ts'
import { decisionOf, type Fact, listFacts, type Statement, statementOf } from './facts.ts'

type TextChange = Pick<Change, 'summary' | 'slight' | 'isProse'>

// Among more sentences that differ, some step or aside differs between two runs of one model.
const MOST_GUARDED_SENTENCES = 3
/** Below this share of words in common, two answers are not about the same. */
const LEAST_OVERLAP = 0.25

/** Two sentences with more other words than this are put anew, and not changed in one place. */
const MOST_SWAPPED_WORDS = 2

/** The guards that hold however a sentence is built. */
const TURNS: readonly Guard[] = ['negation', 'antonym']

function changedDecision(before: readonly string[], after: readonly string[]): TextChange | undefined {
  const decisionsOf = (texts: readonly string[]): string[][] =>
    texts.map((text) => [decisionOf(text) ?? []].flat())
  const {
    lost: [was],
    gained: [is],
  } = shiftOf(decisionsOf(before), decisionsOf(after))
  if (was === undefined) return undefined
  return is === undefined
    ? { summary: `The answer no longer says ${was}`, slight: true }
    : { summary: `The answer: ${was} → ${is}` }
}

function changedFacts(
  question: string,
  before: readonly string[],
  after: readonly string[],
): TextChange | undefined {
  const [old, fresh] = [before.map(statementOf), after.map(statementOf)]
  const shift = shiftOf(
    old.map(({ keys }) => keys),
    fresh.map(({ keys }) => keys),
  )
  const among = ({ facts }: Statement, keys: string[]): Fact[] => {
    const chosen = new Set(keys)
    return facts.filter(({ key }) => chosen.has(key))
  }
  const [lost, gained] = [among(old[0]!, shift.lost), among(fresh[0]!, shift.gained)]
  if (lost.length === 0) return undefined
  const asked = statementOf(question).keys
  const isAdded = ({ key, isDoubtful }: Fact): boolean => !isDoubtful && !asked.has(key)
  const [was, is] = [old[0]!.facts, fresh[0]!.facts]
  const replaced = (['number', 'name'] as const).flatMap((type) => {
    const [gone, come] = [lost, gained].map((facts) => facts.filter((fact) => fact.type === type)) as [
      Fact[],
      Fact[],
    ]
    // An answer may or may not repeat its question, so a number from there counts only where a new one took its place.
    const isReplaced = come.some(isAdded) && gone.some((fact) => type === 'number' || isAdded(fact))
    const sure = (facts: Fact[]): Fact[] =>
      facts.some(isAdded) ? facts.filter(({ key }) => !asked.has(key)) : facts
    return isReplaced ? `${listFacts(sure(gone), was)} → ${listFacts(sure(come), is)}` : []
  })
  if (replaced.length > 0) return { summary: `The answer: ${replaced.join('; ')}` }
  const dropped = lost.filter(isAdded)
  if (dropped.length === 0) return undefined
  const isAnyLeft = was.some((fact) => isAdded(fact) && !dropped.includes(fact))
  return {
    summary: `The answer no longer says ${listFacts(dropped, was)}`,
    ...(isAnyLeft && { slight: true }),
  }
}

/** The sentences of each text that the other lacks, and whether they have any in common. */
function unshared(before: string, after: string): { gone: string[]; come: string[]; shares: boolean } {
  const [old, fresh] = [new Set(sentencesOf(before)), new Set(sentencesOf(after))]
  const gone = [...old].filter((each) => !fresh.has(each))
  return { gone, come: [...fresh].filter((each) => !old.has(each)), shares: gone.length < old.size }
}

function clashOf(before: string, after: string): TextChange | undefined {
  const { gone, come, shares } = unshared(before, after)
  if (Math.max(gone.length, come.length) > MOST_GUARDED_SENTENCES) return undefined
  if (gone.length === 0 || come.length === 0) {
    // A model that puts an answer anew rewords it. One that repeats all else has dropped or added this.
    const [found] = shares ? meaningChanges(before, after, ['sentence']) : []
    return found && { summary: `In the answer, ${found.change}`, isProse: true }
  }
  const [was, is] = [gone.join('\n'), come.join('\n')]
  const [words, now] = [new Set(wordsOf(was)), wordsOf(is)]
  const isWordForWord =
    countWords(was) === countWords(is) && now.filter((word) => !words.has(word)).length <= MOST_SWAPPED_WORDS
  // The facts cover numbers and names, but for a unit, a name that opens its sentence, and two that change places.
  const [found] = meaningChanges(was, is, isWordForWord ? GUARDS : TURNS)
  return found && { summary: `In the answer, ${found.change}` }
}

function otherSubject(question: string, before: string, after: string): TextChange | undefined {
  const [shorter, longer] = [before, after].map(wordsOf).sort((a, b) => a.length - b.length) as [
    string[],
    string[],
  ]
  // A bare name and a sentence that holds it have few words in common.
  const isQuoted = shorter.length > 0 && shorter.every((word) => longer.includes(word))
  const isSameDecision = decisionOf(before) !== undefined && decisionOf(before) === decisionOf(after)
  if (isQuoted || isSameDecision || tokenF1(before, after) >= LEAST_OVERLAP) return undefined
  const [asked, { keys }] = [statementOf(question).keys, statementOf(after)]
  const isKept = ({ key, isDoubtful }: Fact): boolean => !isDoubtful && !asked.has(key) && keys.has(key)
  return statementOf(before).facts.some(isKept)
    ? undefined
    : { summary: 'The answer has few words in common with the old one', isProse: true }
}

/** The same sentence in other words has about this share of them in common. */
const REWORDED_OVERLAP = 0.5
// Among more sentences, an equal count is an accident of the form, as in a list of ten.
const MOST_COUNTED_SENTENCES = 6

/** A sentence that each of `longer` has in some wording, and none of `shorter`. */
function extraSentence(longer: string[][], shorter: string[][]): string | undefined {
  const has = (sentence: string) => (own: string[]) =>
    own.some((each) => tokenF1(each, sentence) >= REWORDED_OVERLAP)
  return longer[0]!.find((each) => !shorter.some(has(each)) && longer.every(has(each)))
}

/** Earlier runs may differ in their wording, and still agree on how many sentences they have. */
function changedSentences(before: readonly string[], after: readonly string[]): TextChange | undefined {
  if (before.length < AGREEING_RUNS) return undefined
  const [old, fresh] = [before.map(sentencesOf), after.map(sentencesOf)]
  const count = old[0]!.length
  if (count > MOST_COUNTED_SENTENCES || old.some(({ length }) => length !== count)) return undefined
  const added = fresh.every(({ length }) => length > count) && extraSentence(fresh, old)
  const dropped = fresh.every(({ length }) => length < count) && extraSentence(old, fresh)
  const sentence = added || dropped
  if (!sentence) return undefined
  const summary = `In the answer, a sentence was ${added ? 'added' : 'dropped'}: "${truncate(sentence, 100)}"`
  return { summary, isProse: true }
}

/** What `differ` finds between every text before and every text after, and between no two of one side. */
function between(
  before: readonly string[],
  after: readonly string[],
  differ: (before: string, after: string) => TextChange | undefined,
): TextChange | undefined {
  const agree = (texts: readonly string[]): boolean =>
    texts.every((text) => differ(texts[0]!, text) === undefined)
  const isApart = before.every((old) => after.every((fresh) => differ(old, fresh) !== undefined))
  return isApart && agree(before) && agree(after) ? differ(before[0]!, after[0]!) : undefined
}

/** Each side has one text for each of its runs. */
export function textChanges(
  question: string,
  before: readonly string[],
  after: readonly string[],
): TextChange[] {
  if (after.some((text) => before.includes(text))) return []
  const found = [changedDecision(before, after), changedFacts(question, before, after)].filter(
    (each) => each !== undefined,
  )
  if (found.some(({ slight }) => !slight)) return found
  const other =
    between(before, after, clashOf) ??
    changedSentences(before, after) ??
    between(before, after, (old, fresh) => otherSubject(question, old, fresh))
  return other === undefined ? found : [other, ...found]
}
