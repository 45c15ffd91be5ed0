import { sum } from '../../../base/moments.ts'
import type { Attempt } from './read-run.ts'
import type { RunUsage } from './report.ts'

/** The sum of the parts, over `runs`. */
export function totalUsage(parts: readonly RunUsage[], runs = 1): RunUsage {
  const each = (key: Exclude<keyof RunUsage, 'approximate'>): number =>
    sum(parts.map((part) => part[key] ?? NaN)) / runs
  const cost = each('cost')
  return {
    calls: each('calls'),
    inputTokens: each('inputTokens'),
    outputTokens: each('outputTokens'),
    ...(!Number.isNaN(cost) && { cost }),
    latencyMs: each('latencyMs'),
    ...(parts.some(({ approximate }) => approximate) && { approximate: true }),
  }
}

/** What one of these attempts takes on average. A judge is no part of the application. */
export function usageOf(attempts: readonly Attempt[]): RunUsage {
  const calls = attempts.flatMap((attempt) => attempt.calls).filter(({ role }) => role !== 'judge')
  const parts = calls.map(({ charge, cost, durationMs }) => ({
    calls: 1,
    ...(charge?.usage ?? { inputTokens: 0, outputTokens: 0 }),
    cost,
    latencyMs: durationMs,
    approximate: charge?.approximate,
  }))
  return totalUsage(parts, Math.max(1, attempts.length))
}
