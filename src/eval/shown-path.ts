import type { Path } from '../base/json/json-path.ts'

/** What stands at `path`, if anything does. */
export function valueAt(root: unknown, path: Path): unknown {
  return path.reduce<unknown>(
    (value, step) =>
      typeof value === 'object' && value !== null && Object.hasOwn(value, step)
        ? (value as Record<string, unknown>)[step]
        : undefined,
    root,
  )
}

/** As much of a path into a body as sent as one of the scrubbed bodies has. A key can be a secret too. */
export function shownPath(path: Path, ...scrubbed: unknown[]): Path {
  const hidden = path.findIndex((_, index) =>
    scrubbed.every((body) => valueAt(body, path.slice(0, index + 1)) === undefined),
  )
  return hidden < 0 ? path : path.slice(0, hidden)
}
