/**
 * msw 2 and nock 14 give each node:http request an agent of their own. It asks `customAgent` for a
 * connection only when no handler has answered, which makes that the place for llmh.
 */
export function isMockAgent(agent: object): agent is { customAgent?: unknown } {
  return 'customAgent' in agent && 'onRequest' in agent
}

/** Whether this `fetch` will go through undici's `MockAgent`. llmh then waits behind it, at the dispatcher. */
export function hasMockAgent(init: RequestInit | undefined): boolean {
  const dispatchers = init?.dispatcher ? [init.dispatcher] : globalDispatchers()
  return dispatchers.some((dispatcher) => dispatcher !== undefined && 'isMockActive' in dispatcher)
}

/** One for each generation of undici. They exist once any copy of it has loaded. */
export function globalDispatchers(): (object | undefined)[] {
  return [1, 2].map(
    (version) =>
      Reflect.get(globalThis, Symbol.for(`undici.globalDispatcher.${version}`)) as object | undefined,
  )
}
