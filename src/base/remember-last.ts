/** `work` that skips a repeat of its last input. A test's calls nearly all go to one URL. */
export function rememberLast<Result>(work: (input: string) => Result): (input: string) => Result {
  let last: { input: string; result: Result } | undefined
  return (input) => (last?.input === input ? last : (last = { input, result: work(input) })).result
}
