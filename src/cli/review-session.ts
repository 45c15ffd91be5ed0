import { isLlmhError, LlmhError } from '../base/errors.ts'
import { displayPath } from '../base/files/paths.ts'
import { counted, printable } from '../base/terminal/printable.ts'
import { oneLine } from '../base/terminal/text.ts'
import { decideGroups, undoDecision } from '../project/review/decide.ts'
import { describePending } from '../project/review/pending-changes.ts'
import { findPending, hashOfGroup } from '../project/review/review.ts'
import { currentWorkspace, projectOf, type Workspace } from '../project/workspace.ts'
import type { PendingGroup } from '../scope/pending.ts'
import { asker } from './asker.ts'

export interface ReviewOptions {
  accept?: boolean
  reject?: boolean
  json?: boolean
  undo?: boolean
}

type Decision = 'accepted' | 'rejected' | 'pending'

const ANSWERS = new Map<string, Decision>([
  ['a', 'accepted'],
  ['r', 'rejected'],
  ['s', 'pending'],
])

function chosenGroups(all: PendingGroup[], filters: string[]): PendingGroup[] {
  const chosen = all.filter(({ title, files }) =>
    filters.some((filter) =>
      [title, ...files.map(displayPath)].some((text) => text.toLowerCase().includes(filter.toLowerCase())),
    ),
  )
  if (filters.length === 0 || all.length === 0) return all
  if (chosen.length > 0) return chosen
  throw new LlmhError(
    'LLMH_BAD_ARGUMENT',
    `Nothing pending matches ${printable(filters.join(' or '))}. "llmh review" alone lists it all.`,
  )
}

const UNFINISHED =
  'This run of the test did not finish, so its later calls may be missing. To finish it without paying again, run it with LLMH_MODE=hybrid.\n\n'

const FAILED = 'The test failed with these replies, and accepting them does not mend that:'

function undoLast(settings: Workspace, json?: boolean): void {
  const undone = undoDecision(settings)
  const titles = undone.titles.map((title) => `\n  ${oneLine(title)}`).join('')
  console.log(
    json
      ? JSON.stringify({ undone }, null, 2)
      : `No longer ${undone.decision}ed, and pending again:${titles}`,
  )
}

function viewOf(
  { files, isUnfinished, failure }: PendingGroup,
  settings: Workspace,
  colour: boolean,
): string {
  return (
    (isUnfinished ? UNFINISHED : '') +
    (failure === undefined ? '' : `${FAILED}\n${printable(failure).replace(/^(?=.)/gm, '  ')}\n\n`) +
    files
      .map(
        (file) =>
          `${printable(displayPath(file))}\n${describePending(file, projectOf(settings, file), colour).replace(/^(?=.)/gm, '  ')}`,
      )
      .join('\n\n')
  )
}

export async function review(
  filters: string[],
  { accept, reject, json, undo }: ReviewOptions,
): Promise<void> {
  const settings = currentWorkspace()
  if (undo && filters.length > 0)
    throw new LlmhError(
      'LLMH_BAD_ARGUMENT',
      '--undo takes back the last decision whole, so it takes no filter.',
    )
  if (undo) return undoLast(settings, json)
  const all = findPending(settings)
  const groups = chosenGroups(all, filters)
  const colour = !json && process.stdout.isTTY && process.stdout.hasColors()
  const hashes = groups.map(hashOfGroup)
  const views = groups.map((group): { text: string; isDamaged?: true } => {
    try {
      return { text: reject ? '' : viewOf(group, settings, colour) }
    } catch (error) {
      // With --accept, a damaged one stops the command before it changes anything.
      if (accept || json || !isLlmhError(error)) throw error
      return { text: `${error.message}\nUntil then it cannot be accepted.`, isDamaged: true }
    }
  })
  const given: Decision = accept ? 'accepted' : reject ? 'rejected' : 'pending'
  const terminal =
    given === 'pending' && !json && groups.length > 0 && process.stdin.isTTY
      ? asker('[a]ccept, [r]eject, [s]kip or [q]uit? ', ANSWERS)
      : undefined
  const decisions = groups.map((): Decision => 'pending')
  const decide = (indexes: number[], decision: Decision): void => {
    const shown = indexes.map((at): [PendingGroup, string] => [groups[at]!, hashes[at]!])
    if (decision !== 'pending' && shown.length > 0)
      decideGroups(settings, shown, decision === 'accepted' ? 'accept' : 'reject')
  }
  try {
    for (const [index, group] of groups.entries()) {
      const { text, isDamaged } = views[index]!
      if (!json)
        console.log(`[${index + 1}/${groups.length}] ${printable(group.title)}\n${text && `\n${text}\n`}`)
      const decision = terminal === undefined ? given : await terminal.ask()
      if (decision === undefined) break
      if (decision === 'accepted' && isDamaged) {
        console.log('It stays pending.\n')
        continue
      }
      if (terminal !== undefined) decide([index], decision)
      decisions[index] = decision
    }
  } finally {
    terminal?.close()
  }
  decide([...groups.keys()], given)
  const count = (decision: Decision): number => decisions.filter((each) => each === decision).length
  const left = views.filter((_, index) => decisions[index] === 'pending')
  if (left.length > 0) process.exitCode = left.some(({ isDamaged }) => isDamaged) ? 2 : 1
  if (json) {
    const tests = groups.map(({ title, files }, index) => ({
      title,
      files: files.map(displayPath),
      status: decisions[index],
    }))
    return console.log(JSON.stringify({ tests }, null, 2))
  }
  if (groups.length === 0) return console.log('Nothing is pending.')
  console.log(
    `${counted(groups.length, 'test')}: ${count('accepted')} accepted, ${count('rejected')} rejected, ${count('pending')} pending.`,
  )
  const others = all.length - groups.length
  if (others > 0) console.log(`${counted(others, 'other test is', 'other tests are')} pending too.`)
  if (count('pending') < groups.length) console.log('"npx llmh review --undo" takes the last decision back.')
  if (terminal === undefined && given === 'pending')
    console.log(
      'Run it in a terminal to choose, or add --accept or --reject, with a title to decide on just that test.',
    )
}
