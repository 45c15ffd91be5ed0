import type { Ask } from './client.ts'
import { pairPrompt } from './prompt.ts'
import { readWinner } from './verdict.ts'

type Winner = 'a' | 'b' | 'tie'

export interface PairVerdict {
  /** A tie, unless both orders name the same answer. */
  winner: Winner
  /** Whether the judge said the same in both orders. */
  consistent: boolean
  /** What it said with `a` shown first, and with `b` shown first. */
  verdicts: [Winner, Winner]
  /** Its reasons, in the same order. They call the answers "first" and "second". */
  reasons: [string, string]
}

const SAME = 'The answers are the same, so the judge was not asked.'

/** Judges favour an answer for its place, so each answer is shown first once. `context` is fenced before them. */
export async function judgeBothOrders(
  ask: Ask,
  rubric: string,
  answers: { a: string; b: string },
  context: Record<string, string>,
): Promise<PairVerdict> {
  if (answers.a === answers.b)
    return { winner: 'tie', consistent: true, verdicts: ['tie', 'tie'], reasons: [SAME, SAME] }
  async function inOrder(first: 'a' | 'b', second: 'a' | 'b'): Promise<[Winner, string]> {
    const material = { ...context, 'first-answer': answers[first], 'second-answer': answers[second] }
    const { winner, reason = '' } = readWinner(
      await ask(pairPrompt(rubric, material)),
      Object.values(material),
    )
    return [{ first, second, tie: 'tie' as const }[winner], reason]
  }
  const [one, oneReason] = await inOrder('a', 'b')
  const [other, otherReason] = await inOrder('b', 'a')
  return {
    winner: one === other ? one : 'tie',
    consistent: one === other,
    verdicts: [one, other],
    reasons: [oneReason, otherReason],
  }
}
