import { inspect } from 'node:util'
import { LlmhError } from './errors.ts'
import { printable } from './terminal/printable.ts'
import { didYouMean } from './terminal/text.ts'

export function checkOption(name: string, value: unknown, valid: boolean, expected: string): void {
  if (!valid) throw new LlmhError('LLMH_BAD_ARGUMENT', `${name} must be ${expected}, not ${inspect(value)}.`)
}

export function checkChoice(name: string, value: string, choices: readonly string[]): void {
  if (choices.includes(value)) return
  throw new LlmhError(
    'LLMH_BAD_ARGUMENT',
    printable(
      `${name} must be one of ${choices.join(', ')}, not ${inspect(value)}.${didYouMean(String(value), choices)}`,
    ),
  )
}

export function checkCount(name: string, value: number, most: number): void {
  checkOption(
    name,
    value,
    Number.isInteger(value) && value >= 1 && value <= most,
    `a whole number from 1 to ${most}`,
  )
}
