import type { Project } from './detect.ts'
import type { Draft } from './draft.ts'
import { FACTS } from './runners.ts'
import { withString } from './edit-source.ts'

/** The names of the scripts that replay and record. */
export interface ScriptNames {
  replay: string
  record: string
}

function firstCommand({ runner, isTypeScript, dependencies }: Project): string {
  if (runner !== 'node') return FACTS[runner].command
  if (!isTypeScript || (Reflect.get(process.features, 'typescript') && !dependencies.has('tsx')))
    return 'node --test --import llmh/register'
  // Node 20 neither looks for TypeScript files nor expands a pattern.
  const files = Number.parseInt(process.versions.node) < 22 ? 'test/*.test.ts' : '"**/*.test.ts"'
  return `node --import tsx --test --import llmh/register ${files}`
}

/** Windows runs scripts in cmd.exe, where only Yarn and Bun bring a shell of their own. */
function withVariable(assignment: string, command: string, { packageManager }: Project): string {
  const isCmd = process.platform === 'win32' && (packageManager === 'npm' || packageManager === 'pnpm')
  return isCmd ? `set ${assignment}&& ${command}` : `${assignment} ${command}`
}

/** The flags that recording needs and `command` lacks. They can only be added where the runner comes last. */
function recordingFlags({ runner }: Project, command: string): string[] {
  const { inScript, recordingFlags: flags } = FACTS[runner]
  const last = command.split(/[&|;]/).at(-1) ?? ''
  const isGiven = (flag: string): boolean =>
    flag === '--run' ? /\brun\b/.test(last.split(inScript)[1] ?? '') : /timeout|\s-t[ =]\d/i.test(last)
  return inScript.test(last) ? flags.filter((flag) => !isGiven(flag)) : []
}

export function runScript({ packageManager }: Project, name: string, flags: string[] = []): string {
  const start = name === 'test' && packageManager !== 'bun' ? packageManager : `${packageManager} run`
  return [start, name, ...(packageManager === 'npm' && flags.length > 0 ? ['--'] : []), ...flags].join(' ')
}

/** Adds scripts that run the tests, record what is missing, and record anew. None that is there is replaced. */
export function addScripts(draft: Draft, project: Project): ScriptNames {
  const { scripts } = project
  const add = (name: string, command: string): void => {
    if (!(name in scripts))
      draft.edit('package.json', (source) => withString(source, ['scripts', name], command))
  }
  const replay =
    project.script ??
    ('test' in scripts ? (project.runner === 'playwright' ? 'test:e2e' : 'test:llm') : 'test')
  const command = scripts[replay] ?? firstCommand(project)
  add(replay, command)
  const recording = runScript(project, replay, recordingFlags(project, command))
  const isTaken = (name: string): boolean => name in scripts && !scripts[name]?.includes('LLMH_MODE')
  const usual = isTaken('test:record') || isTaken('test:rerecord') ? 'llmh' : 'test'
  // Beside the scripts of the unit tests, these must run the browser tests.
  const prefix = project.runner === 'playwright' && replay !== 'test' ? replay : usual
  add(`${prefix}:record`, withVariable('LLMH_MODE=hybrid', recording, project))
  add(`${prefix}:rerecord`, withVariable('LLMH_MODE=record', recording, project))
  return { replay, record: `${prefix}:record` }
}
