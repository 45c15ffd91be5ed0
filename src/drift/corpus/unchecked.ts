import { columnKey, type Row } from '../../base/files/rows/row.ts'
import { counted, printable } from '../../base/terminal/printable.ts'
import { hasCheck } from './check.ts'
import { COLUMNS, type CorpusPrompt } from './corpus-row.ts'

const ANSWER_NAME =
  /answer|expect|^(?:a|label|output|response|completion|result)s?$|ideal|target|truth|gold|reference|solution|correct|assert/

/**
 * A warning where wrong answers would go unnoticed. The column is not used unasked: a check is part of a corpus's
 * hash, so stored runs could no longer be compared. `rows` and `prompts` are in the same order.
 */
export function uncheckedPrompts(name: string, rows: readonly Row[], prompts: readonly CorpusPrompt[]): string[] {
  const unchecked = rows.filter((_, index) => !hasCheck(prompts[index]!))
  const filled = unchecked.flatMap(({ values }) =>
    Object.keys(values).filter((column) => !COLUMNS.includes(column) && (values[column] ?? '') !== ''),
  )
  const unused = [...new Set(filled)]
  const answers = unused.filter((column) => ANSWER_NAME.test(columnKey(column)))
  const isWhole = unchecked.length === rows.length
  if (!isWhole && answers.length === 0) return []
  const columns = (answers.length > 0 ? answers : unused).slice(0, 5).map((column) => `"${column}"`)
  const problem = `Nothing is checked in ${isWhole ? name : `${counted(unchecked.length, 'prompt')} of ${name}`}, so wrong answers go unnoticed.`
  const fix =
    columns.length === 0
      ? 'Put the right answers in a column "expected", or use llmh compare --judge.'
      : columns.length === 1
        ? `The column ${columns[0]} is not used. If it holds the right answers, rename it to "expected".`
        : `The columns ${columns.join(', ')} are not used. If one holds the right answers, rename it to "expected".`
  return [printable(`${problem} ${fix}`)]
}
