import { extname } from 'node:path'
import { writeAtomically } from '../base/files/atomic-write.ts'
import { displayPath } from '../base/files/paths.ts'
import { stringifyJson } from '../base/json/json.ts'
import { printable } from '../base/terminal/printable.ts'
import { checkOption } from '../base/check-option.ts'
import type { Problem } from '../project/changes/model.ts'
import { toMarkdown } from './markdown.ts'
import type { Outline } from './outline.ts'
import { toTerminal, withoutCiCommands } from './terminal.ts'

export interface PublishOptions {
  json?: boolean
  all?: boolean
  out?: string[]
}

/** The forms that one kind of report takes. */
export interface Forms<Report> {
  outline: (report: Report, all: boolean) => Outline
  html: (report: Report) => Promise<string>
  /** Further files, by their endings. */
  pictures?: Record<string, (report: Report) => string | Promise<Uint8Array>>
  /** Of its JSON. Default 1. */
  version?: number
}

const problemsOf = (report: object): Problem[] => ('problems' in report ? (report.problems as Problem[]) : [])

export function showProblems(problems: Problem[]): string[] {
  return problems.map(({ message }) => withoutCiCommands(`llmh: ${printable(message)}`))
}

/** Makes a report, prints it and writes its files. Their names are checked first, since making it takes time or money. */
export async function publish<Report extends object>(
  make: () => Promise<Report | undefined>,
  { outline, html, pictures, version = 1 }: Forms<Report>,
  { json, all = false, out = [] }: PublishOptions,
): Promise<Report | undefined> {
  const toJson = (report: Report): string => `${stringifyJson({ version, ...report }, 2)}\n`
  const formats: Record<string, (report: Report) => string | Promise<string | Uint8Array>> = {
    ...pictures,
    '.md': (report) => toMarkdown(outline(report, all), problemsOf(report), all),
    '.json': toJson,
    '.html': html,
  }
  const files = out.map((path) => ({ path, format: formats[extname(path).toLowerCase()]! }))
  for (const { path, format } of files)
    checkOption(
      '--out',
      path,
      format !== undefined,
      `a name that ends in one of ${Object.keys(formats).join(', ')}`,
    )
  const report = await make()
  if (report === undefined) return undefined
  const colour = process.stdout.isTTY && process.stdout.hasColors()
  console.log(
    json ? withoutCiCommands(toJson(report)).trimEnd() : toTerminal(outline(report, all), { colour, all }),
  )
  for (const problem of showProblems(problemsOf(report))) console.error(problem)
  if (problemsOf(report).length > 0) process.exitCode = 2
  for (const { path, format } of files) {
    writeAtomically(path, await format(report))
    if (!json) console.log(`Wrote ${printable(displayPath(path))}.`)
  }
  return report
}
