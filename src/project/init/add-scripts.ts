import { shellQuote } from '../../base/terminal/command.ts'
import { configOf, type Project } from './detect.ts'
import type { Draft } from './draft.ts'
import { child, propertyOf, readSource, stringsAt, UnsafeEdit } from './read-source.ts'
import { FACTS, RUNNERS } from './runners.ts'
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

/** The names of Vitest's projects that load llmh, where others do not. */
function projectsWithLlmh(config: string): string[] {
  try {
    const source = readSource(config, false)
    const projects =
      child(
        propertyOf(child(propertyOf(source.config, 'test'), 'value') ?? source.config, 'projects'),
        'value',
      )?.elements ?? []
    const loading = projects.flatMap((each) =>
      each && config.slice(each.start, each.end).includes(FACTS.vitest.entry) ? each : [],
    )
    const names = loading.flatMap((each) => stringsAt({ ...source, config: each }, ['test', 'name']))
    return names.length === loading.length && loading.length < projects.length ? names : []
  } catch (error) {
    if (error instanceof UnsafeEdit) return []
    throw error
  }
}

/** The flags that recording needs, and that neither the runner's own command nor its config has. */
function recordingFlags({ runner }: Project, command: string, config: string): string[] {
  const { inScript, recordingFlags: flags } = FACTS[runner]
  const limits = [...config.matchAll(/\b(?:testTimeout|timeout)["']?\s*:\s*([^,}\n]+)/g)].map(([, value]) =>
    Number(value!.replaceAll('_', '')),
  )
  function isGiven(flag: string): boolean {
    if (flag === '--run') return /\brun\b/.test(command.split(inScript)[1] ?? '')
    // One that is worked out may be longer too.
    return (
      /timeout|\s-t[ =]\d/i.test(command) || limits.some((limit) => !(limit < Number(flag.split('=')[1])))
    )
  }
  const projects = runner === 'vitest' && !command.includes('--project') ? projectsWithLlmh(config) : []
  return [
    ...flags.filter((flag) => !isGiven(flag)),
    ...projects.map((name) => `--project=${shellQuote(name, 'posix')}`),
  ]
}

/** What records in a mode. Where the script goes on to something else, or runs other tests first, it is the runner's part alone. */
function recordingCommand(
  draft: Draft,
  project: Project,
  script: string,
  command: string,
  mode: string,
): string {
  const { runner, scripts } = project
  const steps = command.split(/\s*(?:&&|;)\s*/)
  const at = steps.findLastIndex((step) => FACTS[runner].inScript.test(step))
  const name = configOf(draft, project)
  const flags = recordingFlags(project, steps[at] ?? '', (name && draft.read(name)) ?? '')
  const runsTests = (step: string): boolean =>
    RUNNERS.some((each) => FACTS[each].inScript.test(scripts[/\S+$/.exec(step)?.[0] ?? ''] ?? step))
  const before = steps.slice(0, at).filter((step) => !runsTests(step))
  if (at === steps.length - 1 && before.length === at)
    return withVariable(
      `LLMH_MODE=${mode}`,
      command.includes('|') ? runScript(project, script) : runScript(project, script, flags),
      project,
    )
  return [...before, withVariable(`LLMH_MODE=${mode}`, [steps[at], ...flags].join(' '), project)].join(' && ')
}

/** With `flags`, even none, those that a user adds reach the script too. npm would drop a filter, and record every test. */
export function runScript({ packageManager }: Project, name: string, flags?: string[]): string {
  const start = name === 'test' && packageManager !== 'bun' ? packageManager : `${packageManager} run`
  return [start, name, ...(packageManager === 'npm' && flags ? ['--'] : []), ...(flags ?? [])].join(' ')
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
  const isTaken = (name: string): boolean => name in scripts && !scripts[name]?.includes('LLMH_MODE')
  const usual = isTaken('test:record') || isTaken('test:rerecord') ? 'llmh' : 'test'
  // Beside the scripts of another runner, these must run this one's tests.
  const there = scripts[`${usual}:record`]
  const isAnothers =
    there !== undefined && !there.includes(replay) && !FACTS[project.runner].inScript.test(there)
  const prefix = (project.runner === 'playwright' || isAnothers) && replay !== 'test' ? replay : usual
  add(`${prefix}:record`, recordingCommand(draft, project, replay, command, 'hybrid'))
  add(`${prefix}:rerecord`, recordingCommand(draft, project, replay, command, 'record'))
  return { replay, record: `${prefix}:record` }
}
