import { hiderOfTexts } from '../../secrets/secrets.ts'
import { defaultDatabase, withDatabase } from './database.ts'
import { readRunFile } from './run-file.ts'
import { isRunFile, type Run } from './run.ts'
import { requireRun } from './stored-runs.ts'

/** `name` is a tag, or the path of an exported run. An older llmh may have stored a credential, which no report shows. */
export async function loadRun(name: string, db = defaultDatabase()): Promise<Run> {
  const run = isRunFile(name)
    ? readRunFile(name)
    : await withDatabase(db, 'read', (database) => requireRun(database, name))
  const hide = hiderOfTexts()
  const answers = run.answers.map((each) => ({
    ...each,
    prompt: hide(each.prompt),
    response: hide(each.response),
  }))
  return { ...run, answers }
}
