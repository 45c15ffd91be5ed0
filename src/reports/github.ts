import { appendFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { displayPath, slashedPath } from '../base/files/paths.ts'
import { lineAt, readText } from '../base/files/read-text.ts'
import { writeError } from '../base/files/state-folder.ts'
import { printable } from '../base/terminal/printable.ts'
import { truncate } from '../base/terminal/text.ts'
import { labelOf } from '../eval/show.ts'
import type { Check, LastRun, MissCause, RunTest } from '../project/last-run/model.ts'
import { toMarkdown } from './markdown.ts'
import { outlineRun } from './run-outline.ts'
import { withoutCiCommands } from './terminal.ts'

/** GitHub shows no more errors for a step. */
const MOST_ANNOTATIONS = 10
const LONGEST_MESSAGE = 2000

const escapeData = (text: string): string => printable(text).replace(/[%\n]/g, encodeURIComponent)
const escapeProperty = (text: string): string => escapeData(text).replace(/[:,]/g, encodeURIComponent)

/** The line of a test's title. One that a loop or a template makes is not found, and gets the file's first. */
function lineOf(path: string, title: string): number {
  try {
    const source = readText(path) ?? ''
    let at = 0
    for (const part of title.split(' > ')) {
      const found = ["'", '"', '`']
        .map((quote) => source.indexOf(quote + part + quote, at))
        .filter((each) => each >= 0)
      if (found.length > 0) at = Math.min(...found)
    }
    return lineAt(source, at)
  } catch {
    return 1
  }
}

function failuresOf(check: Check): string[] {
  if (check.kind === 'golden') return check.pass ? [] : [check.detail ?? check.path]
  const regressed = check.baseline?.hasRegression
    ? [`Scores fell below the baseline ${check.baseline.name}.`]
    : []
  if (check.kind === 'dataset') return [...check.failures, ...regressed]
  return [
    ...check.scores.filter(({ pass }) => !pass).map((score) => `${labelOf(score)}: ${score.reason}`),
    ...regressed,
  ]
}

function annotationOf(test: RunTest, causes: Map<string, MissCause>, root: string): string {
  const misses = test.causes.map((id) => `A call missed its recording. ${causes.get(id)?.summary}`)
  const message =
    [...misses, ...test.errors, ...test.checks.flatMap(failuresOf)].join('\n') || 'The test failed.'
  const path = test.file && resolve(root, test.file)
  const place = path
    ? `file=${escapeProperty(slashedPath(process.env.GITHUB_WORKSPACE ?? root, path))},line=${lineOf(path, test.title)},`
    : ''
  const said = `title=${escapeProperty(test.title)}::${escapeData(truncate(message, LONGEST_MESSAGE))}`
  return `::error ${withoutCiCommands(place + said)}`
}

/** In GitHub Actions, adds the report to the job's summary, and gives the lines that annotate the failing tests. */
export function tellGitHub(run: LastRun, root: string): string[] {
  const { GITHUB_ACTIONS, GITHUB_STEP_SUMMARY: summary } = process.env
  if (GITHUB_ACTIONS !== 'true') return []
  try {
    if (summary) appendFileSync(summary, toMarkdown(outlineRun(run), run.problems))
  } catch (error) {
    run.problems.push({ file: displayPath(summary!), message: writeError('write', summary!, error).message })
  }
  const causes = new Map(run.causes.map((cause) => [cause.id, cause]))
  const failed = run.tests.filter(({ outcome }) => outcome === 'failed')
  const shown = failed.length > MOST_ANNOTATIONS ? failed.slice(0, MOST_ANNOTATIONS - 1) : failed
  const rest = failed.length - shown.length
  return [
    ...shown.map((test) => annotationOf(test, causes, root)),
    ...(rest > 0 ? [`::error title=llmh::${rest} more tests failed. The job's summary has the report.`] : []),
  ]
}
