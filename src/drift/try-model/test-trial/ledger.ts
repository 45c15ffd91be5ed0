// The processes of a run share its limit on cost through one file, in which each line is an amount.
import { appendFileSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { sum } from '../../../base/moments.ts'
import { exceeds } from '../spending.ts'
import type { RunPlan } from './run-plan.ts'

/**
 * Sets the expected cost of a call aside, and gives a function that puts the real cost in its place.
 * Gives nothing where too little is left.
 */
export function reserve(
  folder: string,
  { left, perCall }: NonNullable<RunPlan['limit']>,
): ((cost: number) => void) | undefined {
  const ledger = join(folder, 'ledger.txt')
  const settle = (cost: number): void => appendFileSync(ledger, `${cost - perCall}\n`)
  // Written before it is read, so that two processes cannot both take the last of it.
  appendFileSync(ledger, `${perCall}\n`)
  if (!exceeds(sum(readFileSync(ledger, 'utf8').split('\n').map(Number)), left)) return settle
  settle(0)
  return undefined
}
