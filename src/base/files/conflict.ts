// A file in which git has left the markers of a merge conflict.
import { basename, dirname } from 'node:path'
import { isLlmhError, type LlmhError } from '../errors.ts'
import { tryGit } from '../git.ts'
import { CONFLICT_MARKER } from './read-text.ts'

/** Marks the error for such a file, since a run that records can mend it. */
export const asConflict = (error: LlmhError): LlmhError =>
  Object.defineProperty(error, 'isConflict', { value: true })

export const isConflict = (error: unknown): error is LlmhError => isLlmhError(error) && 'isConflict' in error

const NEXT = { outside: '<', ours: '|=', base: '=', theirs: '>' }
const PARTS = { '<': 'ours', '|': 'base', '=': 'theirs', '>': 'outside' } as const

/** Each side's text, or the line of a marker that is out of place. */
export function sidesOf(text: string): [ours: string, theirs: string] | number {
  const sides: [string[], string[]] = [[], []]
  let [part, opened]: [keyof typeof NEXT, number] = ['outside', 0]
  for (const [at, line] of text.split('\n').entries()) {
    const sign = line.search(CONFLICT_MARKER) === 0 ? (line[0] as keyof typeof PARTS) : undefined
    if (sign !== undefined && !NEXT[part].includes(sign)) return at + 1
    if (sign === '<') opened = at + 1
    if (sign !== undefined) part = PARTS[sign]
    else if (part !== 'base')
      for (const side of part === 'outside' ? sides : [sides[Number(part === 'theirs')]!]) side.push(line)
  }
  return part === 'outside' ? [sides[0].join('\n'), sides[1].join('\n')] : opened
}

/** The two files as they were before the merge, where git still has them. The markers show only where they clash. */
export function sidesInGit(path: string): string[] | undefined {
  const [folder, name] = [dirname(path), basename(path)]
  const staged =
    tryGit(folder, ['ls-files', '--unmerged', '--', name]) ||
    tryGit(folder, ['ls-files', '--resolve-undo', '--', name])
  const objects = staged
    ? [...staged.matchAll(/^\d+ (\w+) [23]\t/gm)].map(([, hash]) => hash!)
    : (tryGit(folder, ['log', '-1', '--format=%P', '--', name]) ?? '')
        .split(' ')
        .map((parent) => `${parent}:./${name}`)
  const sides =
    objects.length === 2
      ? objects.flatMap((object) => tryGit(folder, ['cat-file', 'blob', object]) ?? [])
      : []
  return sides.length === 2 ? sides.map((side) => `${side.replaceAll('\r\n', '\n')}\n`) : undefined
}
