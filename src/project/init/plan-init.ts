import { statSync } from 'node:fs'
import { join } from 'node:path'
import { LlmhError } from '../../base/errors.ts'
import { PENDING_ENDING } from '../../base/files/paths.ts'
import { STATE_FOLDER } from '../../base/files/state-folder.ts'
import { printable } from '../../base/terminal/printable.ts'
import { addScripts, runScript } from './add-scripts.ts'
import { detect, type Project } from './detect.ts'
import { Draft } from './draft.ts'
import { readSource, stringsAt, UnsafeEdit } from './read-source.ts'
import { FACTS, packageOf, type Runner, RUNNERS } from './runners.ts'
import { setUpRunner } from './set-up-runner.ts'

export interface InitPlan {
  project: Project
  draft: Draft
  /** What to run next, each with what it is for. */
  next: [command: string, purpose: string][]
}

const IGNORED = [`${STATE_FOLDER}/`, `*${PENDING_ENDING}`]

function addIgnoreRules(draft: Draft): void {
  const text = draft.read('.gitignore') ?? ''
  const bare = (rule: string): string => rule.trim().replace(/^(?:\*\*)?\/|\/$/g, '')
  const present = new Set(text.split('\n').map(bare))
  const missing = IGNORED.filter((rule) => !present.has(bare(rule)))
  if (missing.length === 0) return
  const above = text.trim() === '' ? '' : `${text.replace(/\n+$/, '')}\n\n`
  draft.write(
    '.gitignore',
    `${above}# llmh's local state, and files that wait for review\n${missing.join('\n')}\n`,
  )
}

/** The folders that tsconfig.json includes, or none where it takes the whole project. */
function includedFolders(draft: Draft): string[] {
  try {
    const patterns = stringsAt(readSource(draft.read('tsconfig.json') ?? '{}', true), ['include'])
    return patterns
      .map((pattern) => pattern.replace(/^\.\//, '').replace(/\/?[^/]*[*?].*|\/$/, ''))
      .filter(
        (folder) =>
          !folder.startsWith('..') &&
          statSync(join(draft.root, folder), { throwIfNoEntry: false })?.isDirectory(),
      )
  } catch (error) {
    if (error instanceof UnsafeEdit) return []
    throw error
  }
}

/** TypeScript sees the snapshot helper only if a file of the project imports the runner's entry point. */
function addTypes(draft: Draft, { runner }: Project): void {
  const folders = includedFolders(draft)
  const nameIn = (folder = ''): string =>
    folder === '' || folder === '.' ? 'llmh.d.ts' : `${folder}/llmh.d.ts`
  if (draft.find(['', ...folders].map(nameIn)) !== undefined) return
  const folder = folders.find((each) => /test|spec/.test(each)) ?? folders[0]
  draft.write(nameIn(folder), `import '${FACTS[runner].entry}'\n`)
}

function installs(draft: Draft, project: Project): InitPlan['next'] {
  const { packageManager, dependencies, runner } = project
  const add = packageManager === 'npm' ? 'npm install --save-dev' : `${packageManager} add -D`
  const tools = [
    runner === 'node' ? [] : packageOf(runner),
    draft.read('package.json')?.includes('--import tsx') ? 'tsx' : [],
  ].flat()
  const missing = tools.filter((name) => !dependencies.has(name))
  const steps: InitPlan['next'] =
    missing.length > 0 ? [[`${add} ${missing.join(' ')}`, 'which the test script needs']] : []
  return dependencies.has('llmh')
    ? steps
    : [[`${add} <git URL or tarball of llmh>`, 'since llmh is no dependency yet'], ...steps]
}

function refusal(cause: string, runner: Runner | undefined): LlmhError {
  const lines = [
    ...(runner === undefined ? RUNNERS : [runner]).flatMap((each) => FACTS[each].lines),
    ...(runner === undefined
      ? [
          'Under any other runner, where all tests then share one cassette:',
          "  NODE_OPTIONS='--import llmh/register'",
        ]
      : []),
    'In .gitignore:',
    ...IGNORED.map((rule) => `  ${rule}`),
  ]
  const rest =
    runner === undefined
      ? 'Then record with LLMH_MODE=record in front of your test command.'
      : 'With the first in place, "llmh init" adds the rest and the scripts.'
  return new LlmhError(
    'LLMH_BAD_PROJECT',
    `Nothing was changed: ${printable(cause)}.\n\nThese are the lines to add.\n\n${lines.join('\n')}\n\n${rest}`,
  )
}

/** All that sets up the project in `root`. It changes no file. */
export function planInit(root: string, chosen?: Runner): InitPlan {
  const draft = new Draft(root)
  let project: Project | undefined
  try {
    project = detect(draft, chosen)
    setUpRunner(draft, project)
    const { replay, record } = addScripts(draft, project)
    addIgnoreRules(draft)
    if (project.isTypeScript && project.runner !== 'playwright') addTypes(draft, project)
    const next: InitPlan['next'] = [
      ...installs(draft, project),
      [runScript(project, record), 'with your API keys: records the calls that have no recording yet'],
      [runScript(project, replay), 'replays them, offline and with no key'],
    ]
    const browserTests = project.runner === 'playwright' ? undefined : draft.find(FACTS.playwright.configs)
    if (browserTests !== undefined && !draft.read(browserTests)?.includes('llmh'))
      next.push(['npx llmh init --runner playwright', 'sets up the browser tests too'])
    if (project.runner === 'playwright' && chosen === undefined)
      next.push(['npx llmh init --runner node', 'sets up node:test too, for tests without a browser'])
    return { project, draft, next }
  } catch (error) {
    throw error instanceof UnsafeEdit ? refusal(error.message, project?.runner ?? chosen) : error
  }
}
