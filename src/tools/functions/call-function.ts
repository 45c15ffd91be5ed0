import { LlmhError, messageOf } from '../../base/errors.ts'
import { displayPath } from '../../base/files/display-path.ts'
import { formatPath } from '../../base/json/json-path.ts'
import { parseJson, type Json } from '../../base/json/json.ts'
import { printable } from '../../base/terminal/printable.ts'
import type { Scope } from '../../scope/scope.ts'
import { answer, jsonBody, jsonResponse, toolCall } from '../tool-call.ts'
import { decodeValue, realmOf } from './decode-value.ts'
import { encodeValue, Unstorable } from './encode-value.ts'
import { decodeError, encodeError } from './errors.ts'
import type { ErrorClass } from './record-tool.ts'

export interface FunctionCall {
  name: string
  input: unknown
  errors: ErrorClass[]
  /** The user's function, which tells in whose classes a replayed value is expected. */
  original: object
  run: () => unknown
}

const FIXES = {
  input:
    'Leave it out of the match with the option key: recordTool(name, fn, { key: ({ id }) => ({ id }) }).',
  result: 'Return plain data, such as { ...value } or the text of a stream, or record a function that does.',
}

function encode(scope: Scope, name: string, side: keyof typeof FIXES, value: unknown): Json | undefined {
  // Where nothing is stored, the value is only for `toolRuns()` to show.
  const isStored = scope.toolsMode !== 'passthrough'
  try {
    return encodeValue(value, { dropsUndefined: side === 'input', isLenient: !isStored })
  } catch (error) {
    if (!(error instanceof Unstorable)) throw error
    const place = scope.settings.scrubText(formatPath([side, ...error.path]))
    const message = `The tool "${printable(name)}" cannot be recorded: ${printable(place)} is ${error.message}.\n  ${FIXES[side]}`
    throw scope.miss(new LlmhError('LLMH_UNSTORABLE', message))
  }
}

/** A hand or a scrubber may have changed a stored date or number into something that is none. */
function restore<Value>(scope: Scope, name: string, decode: () => Value): Value {
  try {
    return decode()
  } catch (error) {
    const message =
      `${displayPath(scope.cassettePath)}: the result of the tool "${printable(name)}" cannot be restored: ${printable(messageOf(error))}\n` +
      `If a scrubber changed it, narrow the scrubber. Then record this test again:\n  ${scope.command('record')}`
    throw scope.miss(new LlmhError('LLMH_BAD_CASSETTE', message))
  }
}

/** Gives what the function returns, or once returned. */
export async function callFunction(
  scope: Scope,
  { name, input, run, ...user }: FunctionCall,
): Promise<unknown> {
  let live: PromiseSettledResult<unknown> | undefined
  async function send(): Promise<Response> {
    ;[live] = await Promise.allSettled([Promise.resolve().then(run)])
    if (live.status === 'rejected') return jsonResponse(encodeError(live.reason), 500)
    try {
      return jsonResponse(encode(scope, name, 'result', live.value))
    } catch (reason) {
      live = { status: 'rejected', reason }
      // An error with a code would be stored as the network's.
      throw new Error('The result is not to be stored.')
    }
  }
  const body = jsonBody(encode(scope, name, 'input', input))
  const call = toolCall(scope, { name, tool: { kind: 'function' }, method: 'CALL', body, send })
  const read = async (response: Response): Promise<[boolean, string]> => [response.ok, await response.text()]
  const [reply] = await Promise.allSettled([answer(call).then(read)])
  if (live?.status === 'rejected') throw live.reason
  if (reply.status === 'rejected') throw reply.reason
  if (live !== undefined) return live.value
  if (call.refusal !== undefined) throw call.refusal
  const [isOk, text] = reply.value
  const realm = realmOf(user.original)
  const value = restore(scope, name, () => {
    const json = text === '' ? undefined : parseJson(text)
    return isOk ? decodeValue(json, realm) : decodeError(json, realm, user.errors)
  })
  if (isOk) return value
  throw value
}
