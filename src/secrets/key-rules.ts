// Runs secretlint's rules. The build makes this a file of its own, which `known-keys.ts` loads on demand.
// secretlint's own runner is asynchronous, and a recording must also be saved while the process exits.
import { rules } from '@secretlint/secretlint-rule-preset-recommend'

type Details = Record<string, unknown> | undefined

interface Scanner {
  meta: { id: string; type: string }
  create(context: object, options: object): { file?: (source: object) => unknown }
}

// These report a whole URL and whatever follows it. llmh's own rule hides just the password.
const URL_RULES = /basicauth|connection-string/

let reports: { message: Details; range: [number, number] }[] = []

const context = {
  createTranslator: () => (_id: string, details: Details) => details,
  report: (report: (typeof reports)[number]) => reports.push(report),
}

const scanners = (rules as unknown as Scanner[])
  .filter(({ meta }) => meta.type === 'scanner' && !URL_RULES.test(meta.id))
  .map((rule) => rule.create(context, {}))

/** The keys in a text that have the shape of some service's. */
export function findKeys(content: string): string[] {
  reports = []
  for (const scanner of scanners) scanner.file?.({ content, filePath: 'text.txt', ext: '.txt' })
  // The range of an AWS key starts at its name, so the key that a message quotes comes first.
  return reports.map(({ message, range }) =>
    typeof message?.KEY === 'string' ? message.KEY : content.slice(...range),
  )
}
