import type { Output } from '../providers/output.ts'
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

const PROVIDER_REFUSED = '[refused by the provider]'

/** A reply's text. A provider's filter may refuse without a word, and then the text must say so. */
export function answerOf({ text, finishReason }: Output): string {
  return finishReason === 'refusal' && !declines(text) ? `${PROVIDER_REFUSED} ${text}`.trim() : text
}

/** A refusal, or a short reply that only says why it gives no answer. Either way the user has none. */
export function declines(text: string): boolean {
  return (
    text.startsWith(PROVIDER_REFUSED) ||
    isRefusal(text) ||
    (text.length <= LONGEST_EVASION && EVASION.test(text.trimStart()))
  )
}
