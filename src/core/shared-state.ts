/** One value for the whole process. A loader such as tsx or Jest can make a second copy of llmh's modules. */
export function sharedState<State>(name: string, create: () => State): State {
  const states = globalThis as Record<symbol, State | undefined>
  return (states[Symbol.for(`llmh.${name}`)] ??= create())
}
