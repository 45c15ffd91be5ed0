import { sharedState } from '../base/shared-state.ts'
import type { Mode } from './config.ts'

/** `llmh try-model` sets this for the command that it runs, to a `TrialRun` as JSON. */
export const TRIAL = 'LLMH_INTERNAL_TRIAL'

/** One run of the tests within a trial. It decides the mode, and no file of the project is written. */
export interface TrialRun {
  /** Holds the run's plan, and takes its journal. */
  folder: string
  /** False for the replay that the live runs are compared with. */
  isLive: boolean
}

/** It is read once, so that a test which clears its environment stays in the trial. */
export function trialRun(): TrialRun | undefined {
  return sharedState('trial', () => ({
    run: process.env[TRIAL] ? (JSON.parse(process.env[TRIAL]) as TrialRun) : undefined,
  })).run
}

/** What a trial puts in place of the user's settings. Only the mode for tools, in a live run, is theirs to give. */
export function settingsOfTrial(
  trial: TrialRun,
  tools: Mode = 'replay',
): { trial: TrialRun; mode: Mode; toolsMode: Mode; update: false; mayWrite: false } {
  const [mode, toolsMode]: [Mode, Mode] = trial.isLive ? ['passthrough', tools] : ['replay', 'replay']
  return { trial, mode, toolsMode, update: false, mayWrite: false }
}
