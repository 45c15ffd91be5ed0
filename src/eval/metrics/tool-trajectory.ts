import { isRegExp } from 'node:util/types'
import { LlmhError } from '../../base/errors.ts'
import { isObject, tryParseJson } from '../../base/json/json.ts'
import type { ToolCall } from '../../providers/output.ts'
import { outputsOf } from '../answer.ts'
import { badArgument, need, needOneOf, needOptions } from '../arguments.ts'
import { defineMetric, failed, type Metric, PASSED } from '../metric.ts'
import { excerpt, show } from '../show.ts'
import { type Fits, PAIRINGS } from './pair-steps.ts'
import { matches } from './regex.ts'
import { describeCalls, toolCallsOf } from './tool-called.ts'

export interface ToolStep {
  name: string
  /** What the call's arguments must include. A RegExp matches a string, and a function decides for itself. Default: anything. */
  arguments?: Record<string, unknown>
}

export interface TrajectoryOptions {
  /** `in-order` (the default) and `any` allow other calls besides the steps. `exact` allows none. */
  order?: keyof typeof PAIRINGS
  /** Tools that must not be called. Default: none. */
  forbidden?: readonly string[]
}

const WHERE = 'Metrics.toolTrajectory'

function includes(actual: unknown, wanted: unknown): boolean {
  if (isRegExp(wanted)) return typeof actual === 'string' && matches(wanted, actual)
  if (typeof wanted === 'function') return wanted(actual) === true
  if (Array.isArray(wanted)) {
    return (
      Array.isArray(actual) &&
      actual.length === wanted.length &&
      wanted.every((each, index) => includes(actual[index], each))
    )
  }
  if (!isObject(wanted)) return actual === wanted
  return isObject(actual) && Object.entries(wanted).every(([key, each]) => includes(actual[key], each))
}

function fits(step: ToolStep, call: ToolCall): boolean {
  return step.name === call.name && (step.arguments === undefined || includes(call.arguments, step.arguments))
}

function toStep(given: string | ToolStep): ToolStep {
  const step = typeof given === 'string' ? { name: given } : given
  needOptions(WHERE, step, ['name', 'arguments'])
  need(WHERE, "a step's name", step.name, 'a string that is not empty')
  return step
}

function whyUnmet(step: ToolStep, calls: ToolCall[], unused: ToolCall[]): string {
  if (unused.some((call) => fits(step, call))) return 'was called out of order'
  const namesake = unused.find((call) => call.name === step.name)
  if (namesake !== undefined)
    return `was called with ${show(namesake.arguments)}, not ${show(step.arguments)}`
  return calls.some((call) => call.name === step.name) ? 'was called too few times' : 'was not called'
}

/**
 * The tools were called as `expected`, over all the calls that led to the answer. The score is the
 * share of steps met, and 0 if a forbidden tool was called.
 * @example Metrics.toolTrajectory(['find_order', { name: 'refund', arguments: { id: 7 } }], { forbidden: ['delete_order'] })
 */
export function toolTrajectory(
  expected: readonly (string | ToolStep)[],
  options: TrajectoryOptions = {},
): Metric {
  need(WHERE, 'the steps', expected, 'a list')
  needOptions(WHERE, options, ['order', 'forbidden'])
  const { order = 'in-order', forbidden = [] } = options
  needOneOf(WHERE, 'order', order, Object.keys(PAIRINGS))
  need(WHERE, 'forbidden', forbidden, 'a list of strings')
  const steps = expected.map(toStep)
  if (steps.length + forbidden.length === 0 && order !== 'exact') {
    throw badArgument(
      WHERE,
      "with no steps and nothing forbidden it cannot fail. To expect no calls, pass { order: 'exact' }.",
    )
  }
  const about = excerpt(
    [...steps.map((step) => step.name), ...forbidden.map((name) => `no ${name}`)].join(', '),
    40,
  )
  return defineMetric('ToolTrajectory', about === '' ? undefined : `(${about})`, async (text, context) => {
    const outputs = await outputsOf(context)
    // With nothing to read, no forbidden tool would ever be found.
    if (steps.length === 0 && outputs.length === 0 && typeof tryParseJson(text) !== 'object') {
      throw new LlmhError(
        'LLMH_NO_SCORE',
        "no LLM call was seen, and plain text does not say which tools were called. Make the call in this test, with llmh active, or evaluate the SDK's whole response.",
      )
    }
    const made = outputs.flatMap((output) => output.toolCalls)
    const calls = made.length > 0 ? made : toolCallsOf(text, context)
    const banned = calls.find((call) => forbidden.includes(call.name))
    if (banned !== undefined)
      return failed(`${banned.name} is forbidden, and was called with ${show(banned.arguments)}`)

    const grid: Fits = steps.map((step) => calls.map((call) => fits(step, call)))
    const stepOfCall = PAIRINGS[order](grid)
    const needed = order === 'exact' ? Math.max(steps.length, calls.length) : steps.length
    if (stepOfCall.size === needed) return PASSED
    const met = new Set(stepOfCall.values())
    const unused = calls.filter((_, index) => !stepOfCall.has(index))
    const unmet = steps.findIndex((_, index) => !met.has(index))
    const step = steps[unmet]
    const why =
      step === undefined
        ? `${unused[0]?.name} was not expected`
        : `step ${unmet + 1}, ${step.name}, ${whyUnmet(step, calls, unused)}`
    return failed(`${why}; ${describeCalls(calls)}`, stepOfCall.size / needed)
  })
}
