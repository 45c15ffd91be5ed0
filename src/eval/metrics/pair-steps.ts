/** Whether each step, the row, is met by each call, the column. */
export type Fits = boolean[][]

/** The step that each paired call meets. No call and no step is used twice. */
type Pairs = Map<number, number>

/** The longest common subsequence. */
function inOrder(fits: Fits): Pairs {
  const longest = fits.map((row) => row.map(() => 0))
  const at = (step: number, call: number): number => longest[step]?.[call] ?? 0
  for (const [step, row] of fits.entries()) {
    for (const [call, fit] of row.entries()) {
      longest[step]![call] = fit
        ? at(step - 1, call - 1) + 1
        : Math.max(at(step - 1, call), at(step, call - 1))
    }
  }
  const pairs: Pairs = new Map()
  let [step, call] = [fits.length - 1, (fits[0]?.length ?? 0) - 1]
  while (at(step, call) > 0) {
    if (at(step - 1, call) === at(step, call)) step--
    else if (at(step, call - 1) === at(step, call)) call--
    else pairs.set(call--, step--)
  }
  return pairs
}

/** A maximum matching: a loose step gives up its call if a strict one needs it. */
function anyOrder(fits: Fits): Pairs {
  const pairs: Pairs = new Map()
  const place = (step: number, tried: Set<number>): boolean =>
    fits[step]!.some((fit, call) => {
      if (!fit || tried.has(call)) return false
      tried.add(call)
      const holder = pairs.get(call)
      if (holder !== undefined && !place(holder, tried)) return false
      pairs.set(call, step)
      return true
    })
  for (const step of fits.keys()) place(step, new Set())
  return pairs
}

export const PAIRINGS = { 'in-order': inOrder, exact: inOrder, any: anyOrder }
