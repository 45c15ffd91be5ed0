import type { Behaviour, Status } from '../../../project/changes/model.ts'
import type { RunTest } from '../../../project/last-run/model.ts'
import type { Tone } from '../parts/badge.tsx'
import type { ListedTest } from './entries.ts'
import type { TestsTab } from './groups.ts'

export interface TestLabel {
  tone: Tone
  label: string
}

const VERDICTS: Record<Behaviour | Status | RunTest['outcome'], [Tone, string]> = {
  fails: ['bad', 'a call fails'],
  refuses: ['bad', 'now refuses'],
  'cut-off': ['bad', 'cut off'],
  empty: ['bad', 'empty answer'],
  'other-format': ['bad', 'other format'],
  'other-model': ['warn', 'other model'],
  'other-tools': ['warn', 'other tools'],
  'other-arguments': ['warn', 'other arguments'],
  'other-calls': ['warn', 'other calls'],
  'other-results': ['warn', 'other results'],
  'other-answer': ['warn', 'other answer'],
  recovers: ['good', 'recovers'],
  reworded: ['quiet', 'only varies'],
  same: ['quiet', 'same'],
  changed: ['warn', 'changed'],
  added: ['info', 'added'],
  removed: ['info', 'removed'],
  renamed: ['quiet', 'renamed'],
  passed: ['good', 'passed'],
  failed: ['bad', 'failed'],
  skipped: ['quiet', 'skipped'],
}

export function verdictOf({ change, run, goldens, baselines, unread }: ListedTest, tab: TestsTab): TestLabel {
  const outcome = tab === 'run' ? run?.outcome : undefined
  if (!outcome && unread) return { tone: 'bad', label: 'unreadable' }
  const isQuiet = change === undefined || change.behaviour === 'same'
  const isGrave = change?.behaviour !== undefined && VERDICTS[change.behaviour][0] === 'bad'
  if (!outcome && !isGrave && baselines.some(({ comparison }) => comparison.hasRegression))
    return { tone: 'bad', label: 'scores fell' }
  const behaviour =
    change?.status === 'renamed' && isQuiet ? 'renamed' : (change?.behaviour ?? change?.status)
  const ofFile = isQuiet ? (goldens[0] ?? baselines[0])?.status : undefined
  const [tone, label] = VERDICTS[outcome ?? ofFile ?? behaviour ?? 'same']
  return { tone, label: !outcome && ofFile ? `${goldens[0] ? 'golden' : 'baseline'} ${label}` : label }
}
