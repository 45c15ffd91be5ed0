// The model reads `x + 1` and `x - 1`, or two addresses, as near twins. So they are checked by their spelling.

const OPERAND = String.raw`[(√-]{0,3}(?:\d[\d.,]{0,20}(?<=\d)[a-z]?|[a-zA-Z]\d?)[)²³!%]{0,3}`
const OPERATOR = String.raw`(?: ?(?:[<>!=]=|[+*×·÷/^=<>≤≥≠≈]) ?| [-−] )`
const LITERAL = new RegExp(
  [
    /(?<!`)`([^`]{1,500})`(?!`)/.source,
    /\$\$(.{1,500}?)\$\$|\\\((.{1,500}?)\\\)|\\\[(.{1,500}?)\\\]/.source,
    // Two prices in one sentence enclose no formula.
    /(?<![\w$])\$(?![\s\d.,]+[a-zA-Z]{2}|\s)([^$]{1,200})(?<!\s)\$(?!\d)/.source,
    /(\bhttps?:\/\/[^\s<>"')\]]{0,500}[\w/=]|\b[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5})/.source,
    /((?<![\w-])--[a-z][\w-]{0,60}|\b[a-zA-Z]\w{0,60}_\w{0,60}[a-zA-Z\d]\b|\\[a-z]{2,20}(?:\{[^{}]{0,100}\}){1,3})/
      .source,
    String.raw`((?<![\w.,])${OPERAND}(?:${OPERATOR}${OPERAND}){1,50}(?!\w))`,
  ].join('|'),
  'g',
)
/** `24/7`, a date or a range of years, which prose can say in other ways. */
const NO_FORMULA = /^\(?[\d.,]+(?:(?:\/| - )[\d.,]+)+\)?$/

/** Two spellings of one formula are equal in this form. */
export function compact(text: string): string {
  return text
    .replace(/\s|`|\$\$|\\[()[\]]/g, '')
    .replaceAll('−', '-')
    .replace(/[×·]/g, '*')
}

/** The code, formulas and addresses in a sentence, and the words around them. */
export function splitLiterals(sentence: string): { literals: string[]; words: string } {
  const literals: string[] = []
  const words = sentence.replace(LITERAL, (match, ...groups: unknown[]) => {
    if (NO_FORMULA.test(match)) return match
    literals.push(groups.find((group) => group !== undefined) as string)
    return ' '
  })
  return { literals, words }
}

/** Whether a text has the literal whole, marked as code or not: `x = 1` is not in `x = 12`. */
export function holdsLiteral(text: string, literal: string): boolean {
  const { literals, words } = splitLiterals(text)
  if (literals.some((each) => compact(each) === compact(literal))) return true
  const spaced = (each: string): string =>
    ` ${each
      .replace(/[.,;:!?](?=\s|$)|["“”]/g, ' ')
      .trim()
      .replace(/\s+/g, ' ')} `
  return spaced(words).includes(spaced(literal))
}

/** A symbol that stands where another did, as `✅` and `❌` do. The model knows few of them. */
export function replacedSymbol(sentence: string, other: string): string | undefined {
  const lone = (mine: string, theirs: string): string | undefined =>
    splitLiterals(mine)
      .words.match(/\p{S}/gu)
      ?.find((symbol) => !theirs.includes(symbol))
  return lone(other, sentence) === undefined ? undefined : lone(sentence, other)
}
