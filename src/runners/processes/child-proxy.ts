// In the proxy's thread: each child that is not Node's has a path of its own, and a scope like that of a child that is.
import type { IncomingMessage, ServerResponse } from 'node:http'
import { join } from 'node:path'
import { parentPort, receiveMessageOnPort } from 'node:worker_threads'
import { LlmhError } from '../../base/errors.ts'
import { checkSender, forward, sendError } from '../../network/proxy/forward.ts'
import { targetOf } from '../../network/proxy/routes.ts'
import type { Scope } from '../../scope/scope.ts'
import type { ProxiedChild } from './child-environment.ts'
import { linkedScope } from './linked-scope.ts'

interface Child extends ProxiedChild {
  scope?: Scope
}

const children = new Map<string, Child>()

function childAt(path: string): Child | undefined {
  for (let next; (next = receiveMessageOnPort(parentPort!));) {
    const given = next.message as ProxiedChild
    children.set(given.token, given)
  }
  return children.get(path.split('/')[1] ?? '')
}

function scopeOf(child: Child): Scope {
  const { setup, label } = child
  const { root } = setup.settings
  return (child.scope ??= linkedScope(setup, { label, file: join(root, '_child'), folder: root }))
}

async function respond(
  child: Child | undefined,
  incoming: IncomingMessage,
  outgoing: ServerResponse,
): Promise<void> {
  checkSender(incoming)
  if (child === undefined)
    throw new LlmhError('LLMH_PROXY_FORBIDDEN', "This proxy serves only a test's own children.")
  // Claude Code opens its connection ahead of time with one, which it does not wait for.
  if (incoming.method === 'HEAD') return void outgoing.end()
  const scope = scopeOf(child)
  const asked = new URL(`http://proxy${incoming.url!.slice(child.token.length + 1)}`)
  const routes = child.routes.map((route) => ({ ...route, base: new URL(route.base) }))
  await forward(targetOf(asked, routes, scope.settings), scope, incoming, outgoing)
}

export function answerChild(incoming: IncomingMessage, outgoing: ServerResponse): void {
  const child = childAt(incoming.url ?? '')
  respond(child, incoming, outgoing).catch((error: unknown) =>
    sendError(outgoing, error, () => child?.scope?.miss(error)),
  )
}

export { refuseUpgrade } from '../../network/proxy/forward.ts'
