/**
 * `items.map(work)` with at most `limit` at work at a time, started in order. After a failure
 * nothing more starts, and what has started ends before the first error is thrown, so that no
 * work outlives the call.
 */
export async function mapConcurrently<Item, Result>(
  items: readonly Item[],
  limit: number,
  work: (item: Item, index: number) => Result | Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = []
  const errors: unknown[] = []
  const queue = items.entries()
  const worker = async (): Promise<void> => {
    for (const [index, item] of queue) {
      if (errors.length > 0) return
      try {
        results[index] = await work(item, index)
      } catch (error) {
        errors.push(error)
      }
    }
  }
  await Promise.all(Array.from({ length: Math.min(limit >= 1 ? limit : 1, items.length) }, worker))
  if (errors.length > 0) throw errors[0]
  return results
}
