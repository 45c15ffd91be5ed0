import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { globSync } from 'tinyglobby'
import { readText } from '../../base/files/read-text.ts'
import { isObject, tryParseJson } from '../../base/json/json.ts'
import { workspacePackages } from '../../config/workspace-packages.ts'
import { foldersAbove } from '../../config/workspace.ts'
import { bunRefusal } from '../../network/under-bun.ts'
import type { Draft } from './draft.ts'
import { UnsafeEdit } from './read-source.ts'
import { FACTS, packageOf, type Runner, RUNNERS } from './runners.ts'

export interface Project {
  runner: Runner
  packageManager: string
  isTypeScript: boolean
  manifest: Record<string, unknown>
  /** Without the one that `npm init` writes, which only fails. */
  scripts: Record<string, string>
  /** The script that runs the tests, if there is one. */
  script: string | undefined
  /** Its own, and those of the workspace around it. */
  dependencies: Set<string>
}

const LOCKS = {
  'pnpm-lock.yaml': 'pnpm',
  'yarn.lock': 'yarn',
  'bun.lock': 'bun',
  'bun.lockb': 'bun',
  'package-lock.json': 'npm',
}
const OTHER_RUNNER = /(?<![\w./-])(ava|jasmine|tap|tape|uvu|karma|(?:bun|deno|react-scripts) test)(?![\w./-])/

const objectAt = (value: unknown): Record<string, unknown> => (isObject(value) ? value : {})
const manifestIn = (folder: string): Record<string, unknown> =>
  objectAt(tryParseJson(readText(join(folder, 'package.json')) ?? ''))
const dependenciesIn = ({ dependencies, devDependencies }: Record<string, unknown>): string[] =>
  Object.keys({ ...objectAt(dependencies), ...objectAt(devDependencies) })

function packageManagerOf(folders: string[]): string {
  for (const folder of folders) {
    const declared = /^(npm|pnpm|yarn|bun)@/.exec(String(manifestIn(folder).packageManager))?.[1]
    const found = declared ?? Object.entries(LOCKS).find(([lock]) => existsSync(join(folder, lock)))?.[1]
    if (found !== undefined) return found
  }
  return /^(pnpm|yarn|bun)\//.exec(process.env.npm_config_user_agent ?? '')?.[1] ?? 'npm'
}

type Script = Pick<Project, 'runner' | 'scripts' | 'script'>

function namedConfig({ runner, scripts, script = '' }: Script): string | undefined {
  const flag = runner === 'mocha' ? /\s--config[= ]["']?([^\s"']+)/ : /\s(?:--config|-c)[= ]["']?([^\s"']+)/
  const fromRunner = scripts[script]?.split(FACTS[runner].inScript)[1]?.split(/[&|;]/)[0]
  return flag.exec(fromRunner ?? '')?.[1]?.replace(/^\.\//, '')
}

/** The config that the test script names, or else the one that the runner would find. */
export function configOf(draft: Draft, project: Script): string | undefined {
  const named = namedConfig(project)
  if (named === undefined) return draft.find(FACTS[project.runner].configs)
  if (draft.find([named]) === undefined)
    throw new UnsafeEdit(`${named}, which the "${project.script}" script names, is not there`)
  return named
}

/** Whether a script runs this runner with llmh, by a flag or by its config. */
function loadsLlmh(draft: Draft, runner: Runner, scripts: Record<string, string>, script: string): boolean {
  const { inScript, entry } = FACTS[runner]
  if (!inScript.test(scripts[script] ?? '')) return false
  const config = namedConfig({ runner, scripts, script }) ?? draft.find(FACTS[runner].configs)
  return [scripts[script], config && draft.read(config)].some((text) => text?.includes(entry))
}

/** The surest sign decides: a script that has llmh already, then the `test` script, then any script, then a config, then a dependency. */
function runnerOf(draft: Draft, manifest: Record<string, unknown>, scripts: Record<string, string>): Runner {
  const other = OTHER_RUNNER.exec(scripts.test ?? '')?.[1]
  const signs: ((runner: Runner) => boolean)[] = [
    (runner) => Object.keys(scripts).some((script) => loadsLlmh(draft, runner, scripts, script)),
    (runner) => FACTS[runner].inScript.test(scripts.test ?? ''),
    (runner) =>
      other === undefined && Object.values(scripts).some((script) => FACTS[runner].inScript.test(script)),
    (runner) =>
      other === undefined && (draft.find(FACTS[runner].configs) !== undefined || runner in manifest),
    (runner) =>
      other === undefined && runner !== 'node' && dependenciesIn(manifest).includes(packageOf(runner)),
  ]
  // Playwright mostly stands beside a runner of unit tests, and is then set up only on request.
  const preferred = (found: Runner[]): Runner[] =>
    found.length > 1 ? found.filter((each) => each !== 'playwright') : found
  const [first, second] =
    signs.map((sign) => preferred(RUNNERS.filter(sign))).find((found) => found.length > 0) ?? []
  if (first !== undefined && second !== undefined)
    throw new UnsafeEdit(
      `this project uses both ${FACTS[first].label} and ${FACTS[second].label}. Choose one with --runner`,
    )
  if (first !== undefined) return first
  if (other === 'bun test') throw bunRefusal('Nothing was changed.')
  if (other !== undefined) throw new UnsafeEdit(`the tests are run by ${other}, which llmh has no set-up for`)
  if (workspacePackages(draft.root).length > 0)
    throw new UnsafeEdit(
      'this is the root of a workspace, and has no test runner of its own. Run "llmh init" in each package that has tests',
    )
  // Bun runs tests with no script.
  if (scripts.test === undefined && draft.find(['bun.lock', 'bun.lockb', 'bunfig.toml']) !== undefined)
    throw bunRefusal(
      'Nothing was changed, since this is a project of Bun. If Node runs its tests, add --runner node.',
    )
  if (scripts.test === undefined) return 'node'
  throw new UnsafeEdit(
    'the "test" script names no runner that llmh knows. If it starts one, name it with --runner',
  )
}

/** What the project in the draft's folder uses. */
export function detect(draft: Draft, chosen: Runner | undefined): Project {
  const text = draft.read('package.json')
  if (text === undefined)
    throw new UnsafeEdit('this folder has no package.json. Go to your project, or start one with "npm init"')
  const manifest = tryParseJson(text)
  if (!isObject(manifest)) throw new UnsafeEdit('package.json is not a valid JSON object')
  const scripts = Object.fromEntries(
    Object.entries(objectAt(manifest.scripts)).filter(
      (entry): entry is [string, string] =>
        typeof entry[1] === 'string' && !/no test specified|^\s*$/.test(entry[1]),
    ),
  )
  const runner = chosen ?? runnerOf(draft, manifest, scripts)
  const folders = [draft.root, ...foldersAbove(draft.root)]
  const dependencies = new Set(folders.map(manifestIn).flatMap(dependenciesIn))
  const names = ['test', ...Object.keys(scripts).filter((name) => !/watch|debug|\bui\b/.test(name))]
  const runs = (name: string): boolean => FACTS[runner].inScript.test(scripts[name] ?? '')
  return {
    runner,
    packageManager: packageManagerOf(folders),
    isTypeScript:
      draft.find(['tsconfig.json']) !== undefined ||
      dependenciesIn(manifest).includes('typescript') ||
      (dependencies.has('typescript') &&
        globSync('**/*.ts', { cwd: draft.root, deep: 3, ignore: ['node_modules'] }).length > 0),
    manifest,
    scripts,
    script: names.find((name) => loadsLlmh(draft, runner, scripts, name)) ?? names.find(runs),
    dependencies,
  }
}
