import assert from 'node:assert/strict'
import { once } from 'node:events'
import { join } from 'node:path'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { seededRandom } from '../../src/drift/stats/random.ts'
import { withDatabase } from '../../src/drift/store/database.ts'
import { createProject, repository } from '../support/project.ts'
import { corpusOf } from './samples.ts'

const KILLS = Number(process.env.KILLS ?? 8)

test('a run that is killed at any moment keeps every answer it announced, and resumes', async () => {
  const project = createProject({
    'corpus.jsonl': corpusOf(100),
    'model.js': 'export const getCaller = () => () => `${process.pid} ${"fine ".repeat(2000)}`',
  })
  const query = (sql) =>
    withDatabase(project.path('.llmh/results.db'), 'read', (database) => database.query(sql))
  const random = seededRandom(1)
  let stored = 0
  for (let kill = 0; kill < KILLS; kill++) {
    const child = project.start([
      join(repository, 'dist/cli.js'),
      ...'run --version v --module model.js --corpus corpus.jsonl --samples 100 --verbose'.split(' '),
    ])
    await once(child.stdout, 'data')
    await sleep(random() * 30)
    child.kill('SIGKILL')
    const { stdout } = await child.done
    assert.match(stdout, new RegExp(`Making ${10_000 - stored} calls`))
    assert.deepEqual(await query('PRAGMA integrity_check'), [{ integrity_check: 'ok' }])
    const [{ count, torn }] = await query(
      'SELECT count(*) AS count, total(length(response) < 10000) AS torn FROM results',
    )
    assert.ok(torn === 0 && count >= stored + (stdout.match(/^p\d+$/gm)?.length ?? 0))
    stored = count
  }
  assert.ok(stored > 0)
})
