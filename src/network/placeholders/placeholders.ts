import { existsSync, readdirSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { parseEnv } from 'node:util'
import { readText } from '../../base/files/read-text.ts'
import { variables } from '../../base/variables.ts'
import { HANDLING } from '../../config/config.ts'
import type { Settings } from '../../config/settings.ts'
import { foldersAbove } from '../../config/workspace.ts'
import { PLACEHOLDER_MARK } from '../../scope/call.ts'
import { offersPlaceholders } from '../traffic.ts'
import { defaultPlaceholders, type Machine } from './placeholder-rules.ts'

/** In `placeholderKeys`, this stands for the variables that llmh would choose. */
export const DEFAULT_KEYS = '...'

export function placeholderFor(variable: string): string {
  if (variable === 'AZURE_OPENAI_ENDPOINT') return `https://${PLACEHOLDER_MARK}.openai.azure.com`
  if (variable === 'AZURE_RESOURCE_NAME') return PLACEHOLDER_MARK
  // Each is different, so that a refused call can say which variable to set.
  if (variable !== 'GOOGLE_APPLICATION_CREDENTIALS')
    return `${PLACEHOLDER_MARK}-${variable.toLowerCase().replaceAll('_', '-')}`
  const ownFolder = dirname(createRequire(import.meta.url).resolve('llmh/package.json'))
  return join(ownFolder, 'src/network/placeholders/llmh-placeholder.json')
}

export function readIfPossible(path: string): string {
  try {
    return readText(path) ?? ''
  } catch {
    // Such as a Python environment in a folder called `.env`.
    return ''
  }
}

function dotenvFiles(folder: string): string[] {
  try {
    return readdirSync(folder)
      .filter((name) => /^\.env(?:\.|$)/.test(name) && !/example|sample|template/i.test(name))
      .map((name) => join(folder, name))
  } catch {
    // A folder can be open for its files and closed for listing.
    return []
  }
}

/** The variables that dotenv would set. It overwrites none that is set already, not even to a placeholder. */
function dotenvVariables(root: string): Set<string> {
  const isProject = (folder: string): boolean =>
    ['package.json', 'pnpm-workspace.yaml', '.git'].some((name) => existsSync(join(folder, name)))
  const files = [root, ...foldersAbove(root).filter(isProject)].flatMap(dotenvFiles)
  // Line by line, since Node 20 takes a line without `=` for the start of the next name. dotenv also reads `NAME: value`.
  const lines = files.flatMap((file) => readIfPossible(file).split('\n'))
  const entries = lines.flatMap((line) =>
    Object.entries(parseEnv(line.trim().replace(': ', '=').replaceAll('\t', ' '))),
  )
  return new Set(entries.filter(([, value]) => value !== '').map(([name]) => name.trim()))
}

function packageFolders(folder: string): string[] {
  const own = ['node_modules', 'node_modules/.pnpm/node_modules'].map((each) => join(folder, each))
  return [
    ...own.filter((each) => existsSync(each)),
    ...(dirname(folder) === folder ? [] : packageFolders(dirname(folder))),
  ]
}

export const isSet = (variable: string): boolean => (variables()[variable] ?? '').trim() !== ''

/** Sets the keys that SDKs refuse to start without, where they are unset or empty. Only in replay and hybrid. */
export function supplyPlaceholders(settings: Settings): void {
  const { root, mode, config } = settings
  if (!offersPlaceholders(settings) || config.placeholderKeys === false) return
  const dotenv = dotenvVariables(root)
  const { HOME, USERPROFILE, APPDATA, XDG_CONFIG_HOME } = variables()
  const homes = [HOME, HOME && join(HOME, '.config'), USERPROFILE, APPDATA, XDG_CONFIG_HOME]
  const installed = packageFolders(root)
  const machine: Machine = {
    replay: !HANDLING[mode].goesLive,
    has: (...names) => names.some((variable) => isSet(variable) || dotenv.has(variable)),
    hasFile: (...paths) => homes.some((home) => home && paths.some((path) => existsSync(join(home, path)))),
    installed: (...packages) =>
      packages.some((name) => installed.some((folder) => existsSync(join(folder, name)))),
    declares: (name) => readIfPossible(join(root, 'package.json')).includes(`"${name}"`),
  }
  const keys = config.placeholderKeys ?? [DEFAULT_KEYS]
  for (const variable of keys.flatMap((key) => (key === DEFAULT_KEYS ? defaultPlaceholders(machine) : key))) {
    // Any key will do in replay, and the tests may never load the `.env` file.
    const comesFromFile = dotenv.has(variable) && !(machine.replay && variable.endsWith('_API_KEY'))
    if (!isSet(variable) && !comesFromFile) variables()[variable] = placeholderFor(variable)
  }
}
