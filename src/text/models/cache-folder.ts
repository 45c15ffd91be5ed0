import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { variables } from '../../base/variables.ts'

/** Where models and their results are kept: one place for all of a user's projects, safe to delete. */
export function cacheFolder(...below: string[]): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = variables()
  return resolve(XDG_CACHE_HOME || LOCALAPPDATA || join(homedir(), '.cache'), 'llmh', ...below)
}
