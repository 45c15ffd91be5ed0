/**
 * The partner in `old` of each item of `fresh` that has one. Each key is tried in turn on those that are still
 * alone, and items with an equal key pair up in their order.
 */
export function pairByKeys<Item>(
  old: readonly Item[],
  fresh: readonly Item[],
  keys: ((item: Item) => string | undefined)[],
): Map<Item, Item> {
  const partners = new Map<Item, Item>()
  const free = new Set(old.toReversed())
  for (const keyOf of keys) {
    if (free.size === 0 || partners.size === fresh.length) break
    const byKey = new Map<string | undefined, Item[]>()
    for (const item of free) {
      const key = keyOf(item)
      if (key !== undefined && !byKey.get(key)?.push(item)) byKey.set(key, [item])
    }
    for (const item of fresh) {
      const partner = partners.has(item) ? undefined : byKey.get(keyOf(item))?.pop()
      if (partner !== undefined && free.delete(partner)) partners.set(item, partner)
    }
  }
  return partners
}
