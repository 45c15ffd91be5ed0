// Vitest and Jest do not tell a test file which config they were given. Without it a suggested command may run without llmh.
import { listFolder } from '../base/files/list-files.ts'
import { commandOf } from '../base/processes.ts'
import { readIfPossible } from '../network/placeholders/placeholders.ts'
import { runnerProcess } from '../project/last-run/runner-process.ts'

const KEPT = /^(--config|-c|--root|--rootDir|--dir)(?:=(.*))?$/

/** The words that started the runner: on Linux its own, unless it has renamed itself, and else those of the script. */
function wordsOfRunner(root: string, tool: string): string[] | undefined {
  const lines = [commandOf(runnerProcess(root)), process.env.npm_lifecycle_script?.match(/[^\s"']+/g) ?? []]
  for (const words of lines) {
    const at = words.findIndex((word) => new RegExp(`(?:^|/)${tool}(?:\\.[cm]?js)?$`).test(word))
    if (at >= 0 && words.length > at + 1)
      return words
        .slice(at + 1)
        .join('\0')
        .split(/\0[&|;]/)[0]!
        .split('\0')
  }
  return undefined
}

/** The one config that loads llmh, where the runner would not find it by itself. */
function configWithLlmh(tool: string): string[] {
  const configs = listFolder(process.cwd())
    .map(({ name }) => name)
    .filter((name) => name.startsWith(tool.slice(0, 4)) && /\.(?:[cm]?[jt]s|json)$/.test(name))
  const loading = configs.filter((name) => readIfPossible(name).includes(`llmh/${tool}`))
  return loading.length === 1 &&
    !/^[a-z]+\.(?:config|setup|workspace)\.\w+$/.test(loading[0]!) &&
    loading[0]!.includes('config')
    ? ['--config', loading[0]!]
    : []
}

export function configFlags(root: string, tool: 'vitest' | 'jest'): string[] {
  const words = wordsOfRunner(root, tool)
  if (words === undefined) return configWithLlmh(tool)
  return words.flatMap((word, at) => {
    const [, flag, value = words[at + 1]] = KEPT.exec(word) ?? []
    return flag === undefined || value === undefined ? [] : [flag === '-c' ? '--config' : flag, value]
  })
}
