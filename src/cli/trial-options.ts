// What `try-model` and `sample` share.
import { type Command, InvalidArgumentError } from 'commander'
import { dollars } from '../base/figures.ts'
import { counted } from '../base/terminal/printable.ts'
import { oneLine } from '../base/terminal/text.ts'
import type { Price } from '../models/cost.ts'
import type { TrialPlan } from '../trial/evidence.ts'
import { numberOption } from './drift-options.ts'

function parsePrice(text: string): Price {
  const [, input, output] = /^\s*\$?(\d*\.?\d+)\s*,\s*\$?(\d*\.?\d+)\s*$/.exec(text) ?? []
  if (input !== undefined) return { input: Number(input), output: Number(output) }
  throw new InvalidArgumentError('Give dollars for a million tokens in and out, such as 0.4,1.6.')
}

export function withSpendingOptions(command: Command): Command {
  return command
    .option('--dry-run', 'say how many calls it would make and what they would cost, and run nothing')
    .addOption(numberOption('--max-cost <dollars>', 'stop before it costs more'))
    .option(
      '--price <in,out>',
      "the model's dollars for a million tokens (default: its list price)",
      parsePrice,
    )
}

/** The words before the two dashes, and the command after them. Commander drops the dashes. */
export function splitCommand({ args, parent }: Command): { words: string[]; command?: string[] } {
  const given = parent?.args ?? []
  const command = given.includes('--') ? given.slice(given.indexOf('--') + 1) : undefined
  return { words: args.slice(0, args.length - (command?.length ?? 0)), command }
}

/** Prints a line on the way, which stays out of JSON's way. */
export const sayer =
  (json?: boolean) =>
  (line: string): void =>
    (json ? console.error : console.log)(oneLine(line))

export const REPLAYING = 'Replaying the tests, to see which pass and what they ask.'
export const soFar = (spent: number | undefined): string =>
  spent === undefined ? '' : `, ${dollars(spent)} so far`

const MOST_FILES = 5

export interface PlanFlags {
  maxCost?: number
  dryRun?: boolean
  /** Tests in doubt get further runs. */
  isOpenEnded?: boolean
}

export function describePlan(
  { tests, samples, calls, cost, files, replaced, hosts, notes, model, provider }: TrialPlan,
  flags: PlanFlags,
): string[] {
  const { maxCost, dryRun, isOpenEnded } = flags
  const on =
    model === undefined
      ? replaced.join(', ')
      : `${provider && provider !== 'custom' ? `${provider}:` : ''}${model} in place of ${replaced.join(', ')}`
  const times = samples === 1 ? 'once' : `${samples} times`
  const what =
    hosts === undefined
      ? `${dryRun ? 'Would run' : 'Running'} ${counted(tests, 'test')} ${times} on ${on}: about ${counted(calls, 'live call')}.`
      : `${dryRun ? 'Would send' : 'Sending'} the recorded requests of ${counted(tests, 'test')} ${times} to ${on} at ${hosts.join(', ')}: ${counted(calls, 'call')}.`
  const named = files.slice(0, MOST_FILES).map((each) => `${each.calls * samples} for ${each.file}`)
  const limit =
    maxCost !== undefined && cost !== undefined && cost > maxCost
      ? ` It will stop early, at ${dollars(maxCost)}.`
      : ''
  return [
    what,
    files.length > 1 &&
      `Of these, ${named.join(', ')}${files.length > MOST_FILES ? ', and fewer for each other file' : ''}.`,
    cost !== undefined &&
      `Estimated cost: ${dollars(cost)}, if the replies are as long as the recorded ones.${limit}`,
    isOpenEnded === true &&
      `Those in doubt then run again, as a rule up to 8 times${model === undefined ? '' : ' on each model'}.${maxCost === undefined ? ' --max-cost limits that.' : ''}`,
    ...(dryRun ? notes : []),
  ].filter((text) => text !== false)
}

export function printDryRun(plan: TrialPlan, flags: PlanFlags & { json?: boolean }): void {
  for (const text of describePlan(plan, flags)) sayer(flags.json)(text)
  if (flags.json) console.log(JSON.stringify({ version: 1, ...plan }, null, 2))
}
