import { LlmhError, messageOf } from '../base/errors.ts'
import { printable } from '../base/terminal/printable.ts'
import type { Settings } from '../config/settings.ts'

// langsmith/vitest and langsmith/jest end every title with a new random id.
const LANGSMITH_ID = /, test_id=[\da-f-]{8,}$/

/** The title of a test or a suite as it names files: the same in every run. */
export function steadyTitle({ config }: Pick<Settings, 'config'>, title: string): string {
  const given = title.replace(LANGSMITH_ID, '')
  if (config.testName === undefined) return given
  const refuse = (what: string, cause?: unknown): LlmhError =>
    new LlmhError(
      'LLMH_BAD_CONFIG',
      printable(`"testName" in llmh's config must return text. For ${JSON.stringify(given)} it ${what}.`),
      { cause },
    )
  let steady: unknown
  try {
    steady = config.testName(given)
  } catch (error) {
    throw refuse(`threw: ${messageOf(error).replace(/\.$/, '')}`, error)
  }
  if (typeof steady === 'string') return steady
  throw refuse(`returned ${steady instanceof Promise ? 'a promise' : typeof steady}`)
}
