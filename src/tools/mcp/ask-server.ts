import { messageOf } from '../../base/errors.ts'
import type { Json } from '../../base/json/json.ts'
import type { Scope } from '../../scope/scope.ts'
import { answer, jsonBody, jsonResponse, toolCall } from '../tool-call.ts'

interface Reply {
  result?: unknown
  error?: { message: string }
}

/** Gives what `run` gives or once gave. It is stored as the MCP request that it stands for. */
export async function askServer(
  scope: Scope,
  name: string,
  [method, params]: [method: string, params: unknown],
  run: () => Promise<unknown>,
): Promise<unknown> {
  const send = async (): Promise<Response> => {
    const reply = await run().then(
      (result): Reply => ({ result }),
      (error: unknown): Reply => ({ error: { message: messageOf(error) } }),
    )
    return jsonResponse(reply as Json)
  }
  const tool = { kind: 'mcp', isRepeatable: method.endsWith('/list') } as const
  const call = toolCall(scope, {
    name,
    tool,
    method: 'SEND',
    body: jsonBody({ method, params } as Json),
    send,
  })
  const { result, error } = (await (await answer(call)).json()) as Reply
  if (call.refusal !== undefined) throw call.refusal
  if (error !== undefined) throw new Error(error.message)
  return result
}
