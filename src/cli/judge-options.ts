// The judge of `compare` and `try-model`.
import { Option } from 'commander'
import { counted } from '../base/terminal/printable.ts'
import { type Progress, startProgress } from '../base/terminal/progress.ts'

export const judgeOption = (): Option =>
  new Option(
    '--judge <provider:model>',
    'have this model, or a module that exports getCaller(), say which answers are better',
  )
export const rubricOption = (): Option =>
  new Option('--rubric <text>', 'what makes an answer better, for the judge (default: correct and helpful)')

/** An `onJudged` that says what the judging will cost, and how far it is. */
export function judgingProgress(): (done: number, total: number) => void {
  let progress: Progress | undefined
  return (done, total) => {
    if (done === 0) {
      console.error(
        `Making ${2 * total} calls to the judge: ${counted(total, 'pair')} of answers, in both orders.`,
      )
      progress = startProgress('Judging', total)
    } else progress?.tick()
    if (done === total) progress?.end()
  }
}
