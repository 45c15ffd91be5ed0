import { diffLines } from 'diff'
import { printable } from '../base/terminal/printable.ts'
import type { FileChange } from '../project/init/draft.ts'
import { planInit } from '../project/init/plan-init.ts'
import { FACTS, type Runner } from '../project/init/runners.ts'

export interface InitOptions {
  runner?: Runner
  dryRun?: boolean
}

function describeChange({ name, before, after }: FileChange): string {
  const lines = diffLines(before ?? '', after, { ignoreNewlineAtEof: true })
    .filter(({ added, removed }) => added || removed)
    .flatMap(({ added, value }) =>
      value
        .replace(/\n$/, '')
        .split('\n')
        .map((line) => `  ${added ? '+' : '-'} ${line}`.trimEnd()),
    )
  return [before === undefined ? `${name} (new)` : name, ...lines].join('\n')
}

export function initProject({ runner, dryRun }: InitOptions): void {
  const { project, draft, next } = planInit(process.cwd(), runner)
  const { changes } = draft
  const say = (text: string): void => console.log(printable(text))
  say(
    `Found ${FACTS[project.runner].label}, ${project.packageManager} and ${project.isTypeScript ? 'TypeScript' : 'JavaScript'}.\n`,
  )
  for (const change of changes) say(`${describeChange(change)}\n`)
  if (dryRun && changes.length > 0)
    return say('Nothing was changed. Run this without --dry-run to make these changes.')
  draft.save()
  say(
    changes.length === 0
      ? 'This project is set up already, so nothing was changed. Next:\n'
      : 'These changes are made. Next:\n',
  )
  const width = Math.max(...next.map(([command]) => command.length))
  for (const [command, purpose] of next) say(`  ${command.padEnd(width)}  # ${purpose}`)
  say('\nCommit the cassettes and the goldens that the recording writes.')
  say('\nFor coding agents, add this line to AGENTS.md or CLAUDE.md:')
  say('  Before you record or approve LLM tests, read node_modules/llmh/docs/coding-agents.md.')
}
