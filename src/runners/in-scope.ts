import { runInScope } from '../scope/current-scope.ts'
import type { Scope } from '../scope/scope.ts'

export type Body = (...args: unknown[]) => unknown

/** A proxy keeps what runners read from a function, such as the `length` that shows it takes `done`. */
export function inScope(body: Body, scopeOf: () => Scope): Body {
  return new Proxy(body, {
    apply: (target, self, args: unknown[]) => runInScope(scopeOf(), () => target.apply(self, args)),
  })
}
