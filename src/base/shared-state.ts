/** On the global object of a runner's sandbox: a function that gives the real one. */
export const REAL_GLOBAL: unique symbol = Symbol.for('llmh.real-global')

/** One value for the whole process. A loader such as tsx or Jest can make a second copy of llmh's modules. */
export function sharedState<State>(name: string, create: () => State): State {
  const owner = (globalThis as { [REAL_GLOBAL]?: () => object })[REAL_GLOBAL]?.() ?? globalThis
  const states = owner as Record<symbol, State | undefined>
  return (states[Symbol.for(`llmh.${name}`)] ??= create())
}
