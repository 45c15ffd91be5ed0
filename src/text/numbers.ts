// One number has many spellings: 4183, 4,183, 4 183, 4183.00, 4.183e3.

const SPACED_GROUPS = /(?<![\d.,])\d{1,3}(?:(?:[ '_]|\\,)\d{3}){1,9}(?!\d)/g
const NUMBER = /(?:(?<![\p{L}\d.])\.)?\d+(?:[.,]\d+){0,9}(?:e[+-]?\d{1,2}(?!\w))?/giu

/** Each form gives the whole part and the fraction. The first that fits counts, so 4,183 is in the thousands. */
const FORMS = [
  /^([1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.(\d+))?$/,
  /^(0|[1-9]\d*|)(?:[.,](\d+))?$/,
  /^([1-9]\d{0,2}(?:\.\d{3})+)(?:,(\d+))?$/,
]

/** What fits no form, such as the version 1.20.0 or the code 007, stays as it is. */
function plainNumber(written: string): string {
  const [digits = '', exponent] = written.split(/e/i)
  const [, whole, fraction = ''] = FORMS.map((form) => form.exec(digits)).find(Boolean) ?? []
  if (whole === undefined) return written
  // Digits stay text, since a long id is no `number`.
  const plain = `${whole.replace(/\D/g, '') || 0}.${fraction}`.replace(/\.?0{0,20}$/, '')
  return exponent === undefined ? plain : String(Number(`${plain}e${exponent}`))
}

/** Unicode gives each script's digits in a row, from zero to nine. */
function asciiDigit(digit: string): string {
  const code = digit.codePointAt(0)!
  let zero = code
  while (/\p{Nd}/u.test(String.fromCodePoint(zero - 1))) zero--
  return String((code - zero) % 10)
}

/** A hyphen after a word, a number or a bracket joins or subtracts: KT-48, 2-5. Any other is a sign. */
function withPlainSigns(text: string): string {
  return text
    .replace(/(?<!\d )\b(?:minus|negative) (?=\p{Sc}?\.?\d)/giu, '-')
    .replace(/(?<![\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\d)\]%-])-(\p{Sc}?)(?=\.?\d)/gu, '$1−')
}

/**
 * The text, which is `asSeen`, with each number in one spelling and its sign as U+2212. A space may group digits
 * or part two numbers, so there is a reading for each: the grouped one first.
 */
export function readingsOfNumbers(text: string): [grouped: string, parted: string] {
  const signed = withPlainSigns(text.replace(/[^\P{Nd}\d]/gu, asciiDigit).replaceAll('{,}', ','))
  const grouped = signed.replace(SPACED_GROUPS, (number) => number.replace(/\D/g, ''))
  return [grouped.replace(NUMBER, plainNumber), signed.replace(NUMBER, plainNumber)]
}
