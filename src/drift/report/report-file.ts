import { extname } from 'node:path'
import { writeAtomically } from '../../base/files/atomic-write.ts'
import { checkOption } from '../check-option.ts'
import type { Comparison } from '../drift-report.ts'
import { toSvg } from './chart.ts'
import { toHtml } from './html.ts'
import { toMarkdown } from './markdown.ts'

export function toJson(report: object): string {
  return `${JSON.stringify({ version: 1, ...report }, null, 2)}\n`
}

const FORMATS: Record<string, (report: Comparison) => string | Promise<Uint8Array>> = {
  '.png': async (report) => (await import('./png.ts')).toPng(toSvg(report)),
  '.svg': toSvg,
  '.md': toMarkdown,
  '.json': toJson,
  '.html': toHtml,
}

/** Writes in the format that the name ends in. The name is checked at once, before the comparison takes its time. */
export function reportWriter(path: string): (report: Comparison) => Promise<void> {
  const format = FORMATS[extname(path).toLowerCase()]
  checkOption(
    '--out',
    path,
    format !== undefined,
    `a name that ends in one of ${Object.keys(FORMATS).join(', ')}`,
  )
  return async (report) => writeAtomically(path, await format!(report))
}
