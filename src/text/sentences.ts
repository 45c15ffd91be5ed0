const END = /\n|[。！？]+|[.!?…؟।]{1,8}["'”’)\]*_]{0,4}(?=\s)/g
// A full stop after an initial, a title or a list's number ends no sentence.
const NO_END =
  /(?:(?:^|[\s.(])(?:\p{Lu}|e\.g|i\.e|[ap]\.m|Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|Gen|Lt|Col|Sen|Rev|Inc|Ltd|Co|vs|approx|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)|^[\s#*]*\d{1,3}) ?$/u

/** The sentences and lines of a text, trimmed, without the empty ones. */
export function sentencesOf(text: string): string[] {
  const sentences: string[] = []
  let start = 0
  for (const { 0: mark, index } of text.matchAll(END)) {
    const end = index + mark.length
    if (mark !== '\n' && /^ +[\p{Ll},;)]/u.test(text.slice(end, end + 4))) continue
    if (
      mark === '.' &&
      NO_END.test(index - start > 12 ? `_${text.slice(index - 12, index)}` : text.slice(start, index))
    )
      continue
    sentences.push(text.slice(start, end))
    start = end
  }
  return [...sentences, text.slice(start)].map((each) => each.trim()).filter((each) => each !== '')
}
