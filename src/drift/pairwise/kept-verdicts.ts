// Verdicts are paid for, and a judge varies. Keeping them lets a comparison resume, and give the same report again.
import { join } from 'node:path'
import { writeAtomically } from '../../base/files/atomic-write.ts'
import { readText } from '../../base/files/read-text.ts'
import { STATE_FOLDER, stateFolder } from '../../base/files/state-folder.ts'
import { isObject, tryParseJson } from '../../base/json/json.ts'
import { sha256 } from '../../base/sha256.ts'
import { settingsFor } from '../../config/settings.ts'
import { currentScope } from '../../scope/current-scope.ts'
import type { Judge } from './choose-judge.ts'
import type { JudgedPair } from './pairwise-report.ts'

export type Matchup = Pick<JudgedPair, 'prompt' | 'before' | 'after'>
export type Ruling = Pick<JudgedPair, 'winner' | 'consistent' | 'reasons'>

export interface KeptVerdicts {
  find(matchup: Matchup): Ruling | undefined
  keep(matchup: Matchup, ruling: Ruling): void
}

const VERSION = 1

/** Nothing for a file that is damaged or of another version, since the judge can be asked again. */
export function readRuling(path: string): Ruling | undefined {
  const stored = tryParseJson(readText(path) ?? '')
  if (!isObject(stored) || stored.version !== VERSION) return undefined
  const { winner, consistent, reasons } = stored as unknown as Ruling
  const isWhole =
    ['before', 'after', 'tie'].includes(winner) &&
    typeof consistent === 'boolean' &&
    Array.isArray(reasons) &&
    [reasons[0], reasons[1]].every((reason) => typeof reason === 'string')
  return isWhole ? { winner, consistent, reasons } : undefined
}

/** Nothing in a test, whose cassette must get every call. */
export function keptVerdicts({ identity, rubric }: Judge): KeptVerdicts | undefined {
  if (identity === undefined || currentScope() !== undefined) return undefined
  const { root } = settingsFor()
  const pathOf = ({ prompt, before, after }: Matchup): string =>
    join(
      root,
      STATE_FOLDER,
      'verdicts',
      `${sha256(JSON.stringify([identity, rubric, prompt, before, after]))}.json`,
    )
  return {
    find: (matchup) => readRuling(pathOf(matchup)),
    keep(matchup, ruling) {
      stateFolder(root)
      writeAtomically(pathOf(matchup), `${JSON.stringify({ version: VERSION, ...ruling })}\n`)
    },
  }
}
