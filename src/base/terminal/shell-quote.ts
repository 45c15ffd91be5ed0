import { printable } from './printable.ts'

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

/** `command` with `LLMH_MODE` set for it alone. */
export function inMode(mode: string, command: string, shell: Shell = usersShell()): string {
  // It may have been set for that run alone, and without it nothing would be recorded.
  const hosts = process.env.LLMH_HOSTS ? `LLMH_HOSTS=${forPosix(process.env.LLMH_HOSTS)} ` : ''
  return shell === 'posix'
    ? `${hosts}LLMH_MODE=${mode} ${command}`
    : `try { $env:LLMH_MODE='${mode}'; ${command} } finally { $env:LLMH_MODE=$null }`
}

/** `command` with the recorded tools answering where they can, so that their side effects are not repeated. */
export function withRecordedTools(command: string, shell: Shell = usersShell()): string {
  return shell === 'posix'
    ? `LLMH_TOOLS=hybrid ${command}`
    : command.replace('try { ', "$&$env:LLMH_TOOLS='hybrid'; ").replace(/ \}$/, '; $env:LLMH_TOOLS=$null }')
}

/** `command` in another folder, which leaves the shell where it was. */
export function inFolder(folder: string, command: string, shell: Shell = usersShell()): string {
  const path = shellQuote(folder, shell)
  return shell === 'posix' ? `(cd ${path} && ${command})` : `Push-Location ${path}; ${command}; Pop-Location`
}
