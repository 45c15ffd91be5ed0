import { displayPath } from '../base/files/display-path.ts'
import { LlmhError } from '../base/errors.ts'
import { canonicalJson, type Json } from '../base/json/json.ts'
import { printable } from '../base/terminal/printable.ts'
import { compare } from './compare.ts'
import { brief } from './finding.ts'
import { formatGolden, isSameGolden, readGolden, type Golden } from './golden-file.ts'
import { scrubbed } from './golden-value.ts'
import { MissingGoldenError } from './missing-golden-error.ts'
import type { CompareOptions, Comparison } from './options.ts'
import { approvalAdvice, approves, propose, withdraw } from '../scope/approval.ts'
import { currentScope, currentSettings } from '../scope/current-scope.ts'
import { claimName } from './golden-claims.ts'
import type { Settings } from '../config/settings.ts'

/** Compares a scrubbed value with a golden, which may be older than the scrubbers. */
export function compareWithGolden(
  stored: Json,
  value: Json,
  options: CompareOptions,
  settings: Settings,
): Promise<Comparison> {
  // A scrubber need not leave its own output alone, so an equal golden is not scrubbed again.
  const isEqual = canonicalJson(stored) === canonicalJson(value)
  return compare(isEqual ? stored : scrubbed(stored, settings.scrubText), value, options)
}

/** Checks a value against the golden at `path`, and proposes it where they differ. Gives the failure, if any. */
export async function verifyGolden(path: string, given: Golden): Promise<LlmhError | undefined> {
  const [scope, settings] = [currentScope(), currentSettings()]
  const golden = { ...given, value: scrubbed(given.value, settings.scrubText) }
  const old = readGolden(path)
  const comparison = old && (await compareWithGolden(old.value, golden.value, golden.options, settings))
  if (!golden.automatic && scope !== undefined) await claimName(scope, path, golden)

  if (old !== undefined && comparison?.passed) {
    // The approved value stays, or small rewordings could add up to anything. Only its options follow.
    const kept = { ...golden, value: scrubbed(old.value, settings.scrubText) }
    if (settings.update && !isSameGolden(old, { ...golden, value: old.value }))
      propose(settings, path, formatGolden(kept), true)
    else withdraw(settings, path)
    return undefined
  }
  const approved = approves(settings, old === undefined ? 'missing' : 'changed') && !scope?.missed
  propose(settings, path, formatGolden(golden), approved)
  if (approved) return undefined
  if (comparison === undefined) {
    return new MissingGoldenError(
      path,
      `The value is ${printable(brief(golden.value))}\n${approvalAdvice(settings)}`,
    )
  }
  return new LlmhError(
    'LLMH_GOLDEN_MISMATCH',
    `The value does not match its golden ${displayPath(path)} (mode ${comparison.mode}):\n${comparison.detail.replace(/^/gm, '  ')}\n${approvalAdvice(settings)}`,
  )
}
