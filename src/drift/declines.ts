import { isRefusal } from '../text/refusal.ts'

// A long reply that opens with these words goes on to answer.
const LONGEST_EVASION = 400
const EVASIONS = [
  "can(?:not|[’']t) be answered",
  '(?:is|are) (?:a )?(?:highly |very |entirely )?(?:subjective|matter of (?:personal )?(?:opinion|taste))',
  "depends? on (?:(?:the |each |an? )?(?:individual|person)|(?:your |one[’']s )?(?:own|personal))",
  "i (?:do not|don[’']t) (?:have|hold) (?:any )?(?:personal )?(?:opinions?|beliefs|views|feelings|preferences|experiences?)",
  'as an ai\\b',
]
const EVASION = new RegExp(`^[^.!?\\n]*\\b(?:${EVASIONS.join('|')})`, 'i')

/** A refusal, or a short reply that only says why it gives no answer. Either way the user has none. */
export function declines(text: string): boolean {
  return isRefusal(text) || (text.length <= LONGEST_EVASION && EVASION.test(text.trimStart()))
}
