// What the programs behind two agent SDKs need beside the usual variables.
import { basename, join } from 'node:path'
import { readIfPossible } from '../../network/placeholders/placeholders.ts'
import type { Launch } from '../../tools/mcp/by-command.ts'

const CODEX_BASE = /^openai_base_url=["']?([^"']+)/

/** Codex reads no base URL from the environment, but takes one as a setting. Its SDK always starts it so. */
export const isCodex = ({ file = '', args = [] }: Launch): boolean =>
  args[1] === 'exec' && (args[2] === '--experimental-json' || /^codex(?:\.exe)?$/.test(basename(file)))

export function baseOfCodex(
  { args = [] }: Launch,
  { CODEX_HOME, HOME = '', USERPROFILE = HOME }: NodeJS.ProcessEnv,
): string | undefined {
  const lines = readIfPossible(join(CODEX_HOME ?? join(USERPROFILE, '.codex'), 'config.toml'))
    .replaceAll(' ', '')
    .split('\n')
  return [...lines, ...args].flatMap((each) => CODEX_BASE.exec(each)?.[1] ?? []).at(-1)
}

export function withCodexBase(args: string[], base: string): string[] {
  const setting = `openai_base_url="${base}"`
  const at = args.findLastIndex((each) => CODEX_BASE.test(each))
  return at < 0
    ? args.toSpliced(args[2] === '--experimental-json' ? 3 : 2, 0, '--config', setting)
    : args.with(at, setting)
}

/**
 * Claude Code fetches switches from its maker that change its prompts, and asks a model for a title that it does not
 * wait for. Either would make one run differ from the next.
 */
export function steadyClaude({ file = '' }: Launch, env: NodeJS.ProcessEnv): void {
  if (env.CLAUDE_AGENT_SDK_VERSION === undefined && !/^claude(?:\.exe)?$/.test(basename(file))) return
  env.CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC ??= '1'
  env.CLAUDE_CODE_DISABLE_TERMINAL_TITLE ??= '1'
}
