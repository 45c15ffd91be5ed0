/** `work` that skips a repeat of its last input. A test's calls nearly all go to one URL. */
export function rememberLast<Result>(work: (input: string) => Result): (input: string) => Result {
  let last: { input: string; result: Result } | undefined
  return (input) => (last?.input === input ? last : (last = { input, result: work(input) })).result
}

// A shorter text is searched as quickly as it is looked up, and V8 hashes a longer one by its length alone.
const [SHORTEST, LONGEST] = [300, 16_000]
const MOST_CHARACTERS = 4_000_000

/** For a search through the texts of a conversation, which each of its turns sends again. */
export function rememberTexts<Result>(search: (text: string) => Result): (text: string) => Result {
  const results = new Map<string, Result>()
  let characters = 0
  return (text) => {
    if (text.length < SHORTEST || text.length > LONGEST) return search(text)
    if (!results.has(text)) {
      if ((characters += text.length) > MOST_CHARACTERS) {
        results.clear()
        characters = text.length
      }
      results.set(text, search(text))
    }
    return results.get(text) as Result
  }
}
