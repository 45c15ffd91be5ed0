import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'

/** A file of llmh's own package or of one of its dependencies, wherever the bundle has put this code. */
export function installedFile(packageName: string, path: string): string {
  return join(dirname(createRequire(import.meta.url).resolve(`${packageName}/package.json`)), path)
}

let dist: string | undefined

export function builtFile(name: string): string {
  return join((dist ??= installedFile('llmh', 'dist')), name)
}

/** For code that cannot await an import, and so needs a part of llmh that was built into a file of its own. */
export function requireBuilt<Module>(name: string): Module {
  return createRequire(import.meta.url)(builtFile(name)) as Module
}
