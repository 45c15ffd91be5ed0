import { existsSync, readdirSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { readText } from '../../base/files/read-text.ts'
import { variables } from '../../base/variables.ts'
import { PLACEHOLDER_MARK } from '../../scope/call.ts'
import type { Settings } from '../../config/settings.ts'
import { defaultPlaceholders, type Machine } from './placeholder-rules.ts'
import { offersPlaceholders } from '../traffic.ts'

function valueFor(variable: string): string {
  if (variable === 'AZURE_OPENAI_ENDPOINT') return `https://${PLACEHOLDER_MARK}.openai.azure.com`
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

/** The variables that dotenv would set. It overwrites none that is set already, not even to a placeholder. */
function dotenvVariables(root: string): Set<string> {
  const files = readdirSync(root).filter(
    (name) => /^\.env(?:\.|$)/.test(name) && !/example|sample|template/i.test(name),
  )
  const text = files.map((name) => readIfPossible(join(root, name))).join('\n')
  const assignments = text.matchAll(/^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*[=:][ \t]*(?!""|''|#)\S/gm)
  return new Set([...assignments].map(([, name]) => name as string))
}

function isInstalled(name: string, folder: string): boolean {
  if (
    ['node_modules', 'node_modules/.pnpm/node_modules'].some((each) => existsSync(join(folder, each, name)))
  )
    return true
  return dirname(folder) !== folder && isInstalled(name, dirname(folder))
}

const isSet = (variable: string): boolean => (variables()[variable] ?? '').trim() !== ''

/** Sets the keys that SDKs refuse to start without, where they are unset or empty. Only in replay and hybrid. */
export function supplyPlaceholders(settings: Settings): void {
  const { root, mode, config } = settings
  if (!offersPlaceholders(settings) || config.placeholderKeys === false) return
  const dotenv = dotenvVariables(root)
  const { HOME, USERPROFILE, APPDATA, XDG_CONFIG_HOME } = variables()
  const homes = [HOME, HOME && join(HOME, '.config'), USERPROFILE, APPDATA, XDG_CONFIG_HOME]
  const machine: Machine = {
    replay: mode === 'replay',
    has: (...names) => names.some((variable) => isSet(variable) || dotenv.has(variable)),
    hasFile: (...paths) => homes.some((home) => home && paths.some((path) => existsSync(join(home, path)))),
    installed: (...packages) => packages.some((name) => isInstalled(name, root)),
    declares: (name) => readIfPossible(join(root, 'package.json')).includes(`"${name}"`),
  }
  for (const variable of config.placeholderKeys ?? defaultPlaceholders(machine)) {
    // Any key will do in replay, and the tests may never load the `.env` file.
    const comesFromFile = dotenv.has(variable) && !(machine.replay && variable.endsWith('_API_KEY'))
    if (!isSet(variable) && !comesFromFile) variables()[variable] = valueFor(variable)
  }
}
