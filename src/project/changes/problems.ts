import { isLlmhError } from '../../base/errors.ts'
import type { Problem } from './model.ts'

/** Does `work`. If that meets bad input, the cause goes into `problems` and the caller carries on without it. */
export async function attempt<Result>(
  problems: Problem[],
  file: string | undefined,
  work: () => Result | Promise<Result>,
): Promise<Result | undefined> {
  try {
    return await work()
  } catch (error) {
    if (!isLlmhError(error)) throw error
    problems.push({ ...(file !== undefined && { file }), message: error.message })
    return undefined
  }
}
