// A worker sees only some tests of a file, and other workers run the rest at once. So each test stands alone here.
import { writeFileSync } from 'node:fs'
import { dirname, relative, resolve } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import type { TestInfo } from '@playwright/test'
import { messageOf } from '../../base/errors.ts'
import { displayPath } from '../../base/files/paths.ts'
import { type Command, inMode } from '../../base/terminal/command.ts'
import { printable } from '../../base/terminal/printable.ts'
import type { Mode } from '../../config/config.ts'
import { resolveSettings, settingsFor } from '../../config/settings.ts'
import { openScope } from '../../recording/open-scope.ts'
import { combineFailures, warn } from '../../scope/failures.ts'
import { fileFolder, fileOfFolder, testName, TOP_LEVEL } from '../../scope/scope-name.ts'
import type { Outcome, Scope } from '../../scope/scope.ts'
import { fileArgument, launcher, namePattern } from '../commands.ts'
import { finishScope } from '../finish-scope.ts'
import { steadyTitle } from '../steady-title.ts'
import { isSharedHook } from './internals.ts'

function commandOf(info: TestInfo, file: string, mode: Mode, isHook: boolean): Command {
  const { config, project, title, line } = info
  const isUsual = /^playwright\.config\.\w+$/.test(
    relative(process.cwd(), config.configFile ?? 'playwright.config.js'),
  )
  // Playwright takes a path for a pattern.
  const path = fileArgument(file, (text) => text.replace(/[()[\]{}*+?^$|\\]/g, '\\$&'))
  const steady = steadyTitle(settingsFor(dirname(file)), title)
  const words = [
    ...launcher('playwright'),
    'test',
    ...(isUsual ? [] : ['--config', displayPath(config.configFile!)]),
  ]
  // Where other tests run too, such as those of a project that this one depends on, hybrid pays only for what is missing.
  const isAlone = !isHook && info.file === file && project.dependencies.length === 0
  if (mode !== 'record' || !isAlone)
    return inMode(mode === 'record' ? 'hybrid' : mode, { words, files: [path] })
  // Tests that a loop declares share their line, and tags follow the title.
  const pattern = ` ${namePattern([{ given: title, steady }], ' ').slice(1, -1)}( @|$)`
  const filters = [`${path}:${line}`, '-g', pattern, ...(project.name ? [`--project=${project.name}`] : [])]
  return inMode(mode, { words: [...words, ...filters] })
}

/** The scope of one attempt at a test, or of one run of a `beforeAll` or `afterAll`. */
export function scopeOfTest(info: TestInfo): Scope {
  const [spec = '', ...titles] = info.titlePath
  const file = resolve(info.config.rootDir, spec)
  const { root, config } = settingsFor(dirname(file))
  const settings = resolveSettings(root, config, ['all', 'changed'].includes(info.config.updateSnapshots))
  const folder = fileFolder(root, file)
  const isHook = isSharedHook(info)
  const command = (mode: Mode): Command => commandOf(info, file, mode, isHook)
  if (isHook) {
    const title = `${fileOfFolder(folder)} (before and after hooks)`
    return openScope({
      settings,
      name: `${folder}/${TOP_LEVEL}`,
      title,
      command,
      isShared: true,
      coverage: { isFiltered: true },
    })
  }
  // Projects run at once, and may ask different things.
  const steps = [info.project.name || [], ...titles.map((title) => steadyTitle(settings, title))].flat()
  const name = `${folder}/${testName(steps.map((title) => ({ title, repeat: 1 })))}`
  return openScope({ settings, name, title: steps.join(' > '), command })
}

function outcomeOf(info: TestInfo, scope: Scope, earlierErrors: number): Outcome {
  if (scope.isShared) return info.errors.length > earlierErrors ? 'failed' : 'passed'
  if (info.status === 'skipped') return 'skipped'
  return info.status === info.expectedStatus ? 'passed' : 'failed'
}

/** Throws llmh's failures. `earlierErrors` is how many the test had when this scope began. */
export async function endTest(info: TestInfo, scope: Scope, earlierErrors: number): Promise<void> {
  await scope.settle()
  const { failures, warnings } = finishScope(
    scope,
    outcomeOf(info, scope, earlierErrors),
    info.errors[earlierErrors],
  )
  for (const warning of warnings) warn(`In ${printable(scope.title)}: ${warning}`)
  if (failures.length === 0) return
  // Skipping on an error, or expecting one, are two more ways to swallow a miss.
  info.expectedStatus = 'passed'
  if (scope.missed) {
    const path = info.outputPath('llmh-miss.txt')
    writeFileSync(path, `${stripVTControlCharacters([...new Set(failures.map(messageOf))].join('\n\n'))}\n`)
    info.attachments.push({ name: 'llmh miss', path, contentType: 'text/plain' })
  }
  const unsaid = failures.filter(
    (each) => !info.errors.some(({ message }) => message?.endsWith(messageOf(each))),
  )
  if (unsaid.length > 0) throw combineFailures(unsaid, undefined)
}
