// The time and memory of comparing two stored runs, without embedding. Each size runs in a process of its own.
import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { withDatabase } from '../src/drift/store/database.ts'
import { addAnswers } from '../src/drift/store/stored-runs.ts'
import { repeatedAnswers } from '../test/drift/reference-outputs.ts'

const COMPARE = `
import { compareVersions } from 'llmh'
await compareVersions('before', 'after', { db: process.argv[1], distance: 'lexical' })
const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage()
console.log(process.uptime().toFixed(1), 's,', ((userCPUTime + systemCPUTime) / 1e6).toFixed(1), 's of CPU,', Math.round(maxRSS / 1024), 'MB')`

const pool = repeatedAnswers('varied')
const folder = mkdtempSync(join(tmpdir(), 'llmh-benchmark-'))
for (const prompts of [1000, 10_000]) {
  const db = join(folder, `${prompts}.db`)
  for (const [side, version] of ['before', 'after'].entries()) {
    const answers = Array.from({ length: prompts }, (_, at) =>
      pool[at % pool.length]!.slice(3 * side, 3 * side + 3).map((answer, index) => ({
        ...answer,
        promptId: `${at}`,
        sample: index + 1,
      })),
    ).flat()
    const info = {
      version,
      provider: 'custom',
      model: version,
      timestamp: '',
      corpus: '',
      corpusHash: '',
      prompts,
      samples: 3,
      maxTokens: 0,
    }
    await withDatabase(db, 'write', (database) =>
      database.transact(() => addAnswers(database, info, answers)),
    )
  }
  const figures = execFileSync(process.execPath, ['--input-type=module', '--eval', COMPARE, db], {
    encoding: 'utf8',
  })
  console.log(`${prompts} prompts × 3 samples: ${figures.trim()}`)
}
rmSync(folder, { recursive: true })
