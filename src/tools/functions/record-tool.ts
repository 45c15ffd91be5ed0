import { currentScope } from '../../scope/current-scope.ts'
import { checkArguments } from '../check-arguments.ts'

export type ErrorClass = abstract new (...args: never[]) => Error

export interface ToolOptions<Args extends unknown[]> {
  /** What a call is matched on, and stored with. Default: its first argument. */
  key?: (...args: Args) => unknown
  /** Your own error classes, so that `instanceof` holds for a replayed error. Default none. */
  errors?: ErrorClass[]
}

/**
 * Records what `run` returns or throws in the test's cassette. In replay, `run` is not called. Outside a test it only calls through.
 * @example
 * const findOrder = recordTool('find_order', ({ id }) => db.orders.find(id))
 */
export function recordTool<Args extends unknown[], Result>(
  name: string,
  run: (...args: Args) => Result,
  options: ToolOptions<NoInfer<Args>> = {},
): (...args: Args) => Promise<Awaited<Result>> {
  const { key = (...args: Args): unknown => args[0], errors = [], ...others } = { ...options }
  const isSound =
    typeof options === 'object' &&
    Object.keys(others).length === 0 &&
    Array.isArray(errors) &&
    [run, key, ...errors].every((each) => typeof each === 'function')
  checkArguments(
    name,
    isSound,
    "recordTool needs a name and then a function. Its options are key, a function, and errors, a list of classes: recordTool('find_order', findOrder, { key: (id) => id }).",
  )
  return async function (this: unknown, ...args: Args): Promise<Awaited<Result>> {
    const scope = currentScope()
    if (scope === undefined) return await run.apply(this, args)
    const input = key(...args)
    const { callFunction } = await scope.load(import('./call-function.ts'))
    const call = { name, input, errors, original: run, run: (): unknown => run.apply(this, args) }
    return (await callFunction(scope, call)) as Awaited<Result>
  }
}
