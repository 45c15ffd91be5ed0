import { defaultDatabase, withDatabase } from './database.ts'
import { readRunFile } from './run-file.ts'
import { isRunFile, type Run } from './run.ts'
import { requireRun } from './stored-runs.ts'

/** `name` is a tag, or the path of an exported run. */
export async function loadRun(name: string, db = defaultDatabase()): Promise<Run> {
  return isRunFile(name)
    ? readRunFile(name)
    : withDatabase(db, 'read', (database) => requireRun(database, name))
}
