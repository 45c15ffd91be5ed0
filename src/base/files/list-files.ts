import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'

/** Every file below a folder, sorted. A folder that does not exist has none. */
export function listFiles(folder: string): string[] {
  if (!existsSync(folder)) return []
  return readdirSync(folder, { withFileTypes: true })
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      if (!entry.isDirectory()) return join(folder, entry.name)
      return entry.name === 'node_modules' || entry.name === '.git' ? [] : listFiles(join(folder, entry.name))
    })
}
