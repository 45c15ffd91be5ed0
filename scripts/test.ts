// Runs every *.test.ts under the given files and folders. Node 20 cannot expand a pattern itself.
import { spawnSync } from 'node:child_process'
import { readdirSync, statSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { basename, join } from 'node:path'

function testFiles(path: string): string[] {
  if (!statSync(path).isDirectory()) return path.endsWith('.test.ts') ? [path] : []
  if (basename(path) === 'node_modules') return []
  return readdirSync(path).flatMap((entry) => testFiles(join(path, entry)))
}

const words = process.argv.slice(2)
const flags = words.filter((word) => word.startsWith('-'))
const paths = words.filter((word) => !word.startsWith('-'))
const files = (paths.length > 0 ? paths : ['test']).flatMap(testFiles)

const { status } = spawnSync(
  process.execPath,
  [
    '--import',
    'tsx',
    '--test',
    '--test-reporter=spec',
    `--test-concurrency=${availableParallelism()}`,
    ...flags,
    ...files,
  ],
  { stdio: 'inherit' },
)
process.exitCode = status ?? 1
