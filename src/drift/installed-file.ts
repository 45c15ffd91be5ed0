import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'

/** A file of llmh's own package or of one of its dependencies, wherever the bundle has put this code. */
export function installedFile(packageName: string, path: string): string {
  return join(dirname(createRequire(import.meta.url).resolve(`${packageName}/package.json`)), path)
}
