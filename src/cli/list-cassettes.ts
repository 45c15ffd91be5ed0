import { DAY_MS, now } from '../base/clock.ts'
import { dollars } from '../base/figures.ts'
import { isLlmhError, LlmhError } from '../base/errors.ts'
import { listFiles } from '../base/files/list-files.ts'
import { displayPath } from '../base/files/paths.ts'
import { counted, printable } from '../base/terminal/printable.ts'
import { table } from '../base/terminal/text.ts'
import { nameBelow } from '../project/upkeep/stored-files.ts'
import { neverCalled, summarise, type Summary, type Totals, totalsOf } from '../project/upkeep/summarise.ts'
import { currentWorkspace, projectOf, projectsOf } from '../project/workspace.ts'

function size(bytes: number): string {
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`
}

function age(recordedAt: string | undefined): string {
  if (recordedAt === undefined) return '-'
  return counted(Math.max(0, Math.floor((now() - Date.parse(recordedAt)) / DAY_MS)), 'day')
}

function figures({ bytes, inputTokens, outputTokens, cost, unpriced }: Totals): string[] {
  const price = unpriced === 0 ? dollars(cost) : cost === 0 ? '?' : `${dollars(cost)} + ?`
  return [size(bytes), String(inputTokens), String(outputTokens), price]
}

function describe(summaries: Summary[], totals: Totals, folder: string): string {
  const isOneFolder = summaries.every(({ path }) => nameBelow(folder, path) !== undefined)
  const hasSamples = summaries.some(({ samples }) => samples !== undefined)
  const rows = summaries.map((summary) => [
    isOneFolder ? (nameBelow(folder, summary.path) ?? '') : displayPath(summary.path),
    String(summary.calls) + (summary.amended ? ` (${summary.amended} amended)` : ''),
    ...(hasSamples ? [String(summary.samples ?? '-').replaceAll(/(?<=\w)-/g, ' ')] : []),
    summary.models.join(', ') || '-',
    age(summary.recordedAt),
    ...figures(summary),
  ])
  const { calls, cost, unpriced, durationMs } = totals
  const saved = `${cost > 0 ? `${dollars(cost)} at list prices and ` : ''}${(durationMs / 1000).toFixed(1)} s of waiting`
  const unknown = unpriced > 0 ? ` No price is known for ${counted(unpriced, 'call')}.` : ''
  const head = [
    'Cassette',
    'Calls',
    ...(hasSamples ? ['Samples'] : []),
    'Models',
    'Age',
    'Size',
    'Tokens in',
    'Tokens out',
    'Cost',
  ]
  const foot = [
    counted(summaries.length, 'cassette'),
    String(calls),
    ...(hasSamples ? [''] : []),
    '',
    '',
    ...figures(totals),
  ]
  return `${table([head, ...rows, foot])}\n\nEach replay saves ${saved}.${unknown}`
}

export async function list(filters: string[], { json }: { json?: boolean }): Promise<void> {
  const { cassettesDir } = currentWorkspace()
  const words = filters.map((filter) => filter.replaceAll('\\', '/').replace(/^\.\//, '').toLowerCase())
  // Packages may share a folder.
  const all = new Set(projectsOf(currentWorkspace()).flatMap((each) => listFiles(each.cassettesDir)))
  const files = [...all].filter(
    (path) => words.length === 0 || words.some((word) => displayPath(path).toLowerCase().includes(word)),
  )
  const paths = files.filter((path) => path.endsWith('.yaml'))
  if (paths.length === 0 && filters.length > 0)
    throw new LlmhError('LLMH_NOT_FOUND', `No cassette's path holds ${printable(filters.join(' or '))}.`)
  const summaries: Summary[] = []
  for (const path of paths) {
    try {
      summaries.push(await summarise(path, projectOf(currentWorkspace(), path)))
    } catch (error) {
      if (!isLlmhError(error)) throw error
      console.error(`llmh: ${error.message}`)
      process.exitCode = 2
    }
  }
  const totals = totalsOf(summaries)
  if (json) {
    const cassettes = summaries.map((summary) => ({ ...summary, path: displayPath(summary.path) }))
    return console.log(JSON.stringify({ cassettes, totals, neverCalled: neverCalled(summaries) }, null, 2))
  }
  if (summaries.length > 0) console.log(describe(summaries, totals, cassettesDir))
  const unreached = neverCalled(summaries)
  if (unreached.length > 0)
    console.log(
      printable(`Offered to a model, and called in none of these recordings: ${unreached.join(', ')}.`),
    )
  if (paths.length === 0)
    console.log(`There are no cassettes in ${displayPath(cassettesDir)}. Record some with LLMH_MODE=record.`)
  const older = files.filter((path) => path.endsWith('.yml')).length
  if (older > 0) console.log(`Not listed: ${counted(older, 'cassette')} of llm-test-harness (.yml).`)
}
