import type { Settings } from '../../config/settings.ts'
import type { LastRun } from './model.ts'

/** Sums up the last test run. `folders` hold the notes of shards, and take the place of the project's own. */
export declare function readLastRun(settings: Settings, folders?: string[]): Promise<LastRun>
