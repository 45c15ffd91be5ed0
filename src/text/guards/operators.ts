import type { Pair, Token } from './tokens.ts'
import { editsOf } from './unmatched.ts'

// Each line holds operators that can take each other's place. A comma parts those that mean different things.
const TABLE = `
  + plus, - − minus, * × · times, / ÷, ^
  = ==, != ≠, <, <= ≤, >, >= ≥
  &&, ||`

const OPERATORS = new Map<string, { kind: number; meaning: number }>()
for (const [kind, line] of TABLE.trim().split('\n').entries()) {
  for (const [meaning, spellings] of line.trim().split(', ').entries()) {
    for (const spelling of spellings.split(' ')) OPERATORS.set(spelling, { kind, meaning })
  }
}

function spellingOf(tokens: Token[]): string {
  return tokens.map(({ word }) => word).join('')
}

/** A hyphen or a slash without spaces is mostly punctuation: `2031-03-05`, `2031/03/05`. */
function isJoiner([token]: Token[]): boolean {
  return token !== undefined && token.attached && /^[-/·]$/.test(token.word)
}

/** One operator took another's place. Word overlap cannot see it, and an embedding hardly does. */
export function swappedOperator(pair: Pair): string | undefined {
  for (const { before, after } of editsOf(pair)) {
    const [old, now] = [OPERATORS.get(spellingOf(before)), OPERATORS.get(spellingOf(after))]
    if (!old || !now || old.kind !== now.kind || old.meaning === now.meaning) continue
    if (!isJoiner(before) || !isJoiner(after)) return `"${spellingOf(before)}" became "${spellingOf(after)}"`
  }
  return undefined
}
