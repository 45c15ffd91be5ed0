import { resolve } from 'node:path'
import { slashedPath } from '../files/paths.ts'
import { printable } from './printable.ts'

/** A command that llmh suggests. Its words are quoted only when it is shown. */
export interface Command {
  variables?: Record<string, string>
  /** None where llmh does not know what the user ran. */
  words: string[]
  /** Test files, of which the runner takes any number. */
  files?: string[]
  /** What follows them, such as a name filter. */
  after?: string[]
  /** Where it runs, from the user's own folder. */
  folder?: string
  /** In place of the words, where an earlier llmh has stored only the text. */
  line?: string
}

export type Shell = 'posix' | 'powershell'

/** Git Bash and Cygwin set `SHELL`. Any other terminal on Windows is taken for PowerShell, its default. */
function usersShell(): Shell {
  return process.platform === 'win32' && process.env.SHELL === undefined ? 'powershell' : 'posix'
}

const hex = (character: string): string => character.charCodeAt(0).toString(16)

function forPosix(word: string): string {
  if (/^[\w./:=@+-]+$/.test(word) && !word.startsWith('=')) return word
  if (!word.includes('\n') && printable(word) === word) return `'${word.replaceAll("'", `'\\''`)}'`
  // Printed as they are, control characters would act on the terminal, and could not be copied.
  const bytes = Buffer.from(word).toString('latin1')
  return `$'${bytes.replace(/[^ -~]|['\\]/g, (byte) => `\\x${hex(byte).padStart(2, '0')}`)}'`
}

function forPowerShell(word: string): string {
  // A bare word that starts with a digit may be read as a number.
  if (/^[A-Za-z][\w./:=@+-]*$/.test(word)) return word
  // PowerShell takes curly quotes for straight ones.
  if (!word.includes('\n') && printable(word) === word)
    return `'${word.replace(/['\u2018-\u201B]/g, '$&$&')}'`
  return `"${word.replace(/[^\w ./-]/g, (character) => `$([char]0x${hex(character)})`)}"`
}

/** One word of a command that llmh suggests. It stays one word, and is safe to print. */
export function shellQuote(word: string, shell: Shell = usersShell()): string {
  return shell === 'posix' ? forPosix(word) : forPowerShell(word)
}

function quoteArgument(word: string, shell: Shell): string {
  const [, flag = '', value = word] = /^(--?[a-z][a-z-]*(?:=|$))(.*)$/s.exec(word) ?? []
  return flag + (flag && !value ? '' : shellQuote(value, shell))
}

/** A command as it is pasted. The shell keeps its variables and its folder. */
export function commandLine(command: Command, shell: Shell = usersShell()): string {
  const { variables = {}, words, files = [], after = [], folder, line } = command
  const assigned = Object.entries(variables)
  const prefix = assigned.map(([name, value]) => `${name}=${forPosix(value)} `).join('')
  let text = line ?? [...words, ...files, ...after].map((word) => quoteArgument(word, shell)).join(' ')
  if (text === '') return `${prefix}in front of the command that you ran`
  if (shell === 'posix') return folder ? `(cd ${forPosix(folder)} && ${prefix}${text})` : prefix + text
  if (assigned.length > 0) {
    const set = assigned.map(([name, value]) => `$env:${name}='${value.replaceAll("'", "''")}'; `)
    const unset = assigned.map(([name]) => `$env:${name}=$null`)
    text = `try { ${set.join('')}${text} } finally { ${unset.join('; ')} }`
  }
  return folder ? `Push-Location ${forPowerShell(folder)}; ${text}; Pop-Location` : text
}

/** One line that does what several commands do. A runner gets all its files at once. */
export function joinCommands(commands: Command[], shell: Shell = usersShell()): string {
  const groups = new Map<string, Command>()
  for (const command of commands) {
    const key = commandLine({ ...command, files: [] }, shell)
    const files = new Set([...(groups.get(key)?.files ?? []), ...(command.files ?? [])])
    groups.set(key, { ...command, files: [...files].sort() })
  }
  return [...groups.values()].map((command) => commandLine(command, shell)).join('; ')
}

/** The way from where the user is to `folder`. A package manager runs a script in its package, wherever it is called. */
export function fromUser(folder: string): string | undefined {
  return slashedPath(process.env.INIT_CWD ?? process.cwd(), folder) || undefined
}

/** `command` with `LLMH_MODE` set for it alone. Its paths are from the working folder. */
export function inMode(mode: string, command: Command): Command {
  // It may have been set for that run alone, and without it nothing would be recorded.
  const { LLMH_HOSTS } = process.env
  return {
    ...(command.words.length > 0 && { folder: fromUser(process.cwd()) }),
    ...command,
    variables: { ...(LLMH_HOSTS && { LLMH_HOSTS }), LLMH_MODE: mode, ...command.variables },
  }
}

export const llmhCommand = (...words: string[]): Command => ({
  words: ['npx', 'llmh', ...words],
  folder: fromUser(process.cwd()),
})

/** For a note, which is read from another folder or on another machine. */
export function fromRoot(root: string, command: Command): Command {
  const folder = slashedPath(root, resolve(process.env.INIT_CWD ?? process.cwd(), command.folder ?? ''))
  return command.words.length === 0 ? command : { ...command, folder: folder || undefined }
}
