import { unicodeEscape } from '../../base/terminal/printable.ts'

// Writes the part of YAML that `yaml-subset.ts` reads, in time and memory close to those of JSON.

// What an editor, git or a YAML 1.1 reader would change if it stood unescaped.
const FRAGILE = /[^\P{Cc}\n\t]|[\p{Cs}\u2028\u2029\uFEFF\uFFFE\uFFFF]/u
const UNUSUAL = /[^\t\n -~]/
const LEFT_UNESCAPED = /[\u007F-\u009F\u2028\u2029\uFEFF\uFFFE\uFFFF]/g
const NEEDS_QUOTES = /^(?:[\t ,[\]{}#&*!|>'"%@`]|[?-](?:[ \t]|$)|---|\.\.\.)|:[ \t]|[ \t]#|[\t :]$/
const FLOW_PUNCTUATION = /[[\]{},]/
/** Words that YAML 1.2 or 1.1 would read as something other than text. */
const NOT_TEXT = new RegExp(
  `^(?:${[
    String.raw`|~|<<|[Nn]ull|NULL|[YyNn]|[Yy]es|YES|[Nn]o|NO|[Tt]rue|TRUE|[Ff]alse|FALSE|[Oo]n|ON|[Oo]ff|OFF`,
    String.raw`[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)|0o[0-7]+|[-+]?0(?:b[01_]+|x[\da-fA-F_]+)`,
    String.raw`[-+]?(?:\d[\d_]*(?::[0-5]?\d)*(?:\.[\d_]*)?|\.[\d_]*)`,
    String.raw`[-+]?(?:\d[\d_]*)?(?:\.[\d_]*)?[eE][-+]?\d+`,
    String.raw`\d{4}-\d\d?-\d\d?(?:(?:[Tt]|[ \t]+)\d\d?:\d\d?:\d\d?(?:\.\d+)?(?:[ \t]*(?:Z|[-+][012]?\d(?::\d\d)?))?)?`,
  ].join('|')})$`,
)
const LONG_LINE = 80
/** YAML's limit for a key that stands on the line of its value. */
export const LONGEST_KEY = 1024

const isFragile = (text: string): boolean => UNUSUAL.test(text) && FRAGILE.test(text)

function escaped(text: string): string {
  return JSON.stringify(text).replace(LEFT_UNESCAPED, unicodeEscape)
}

function inline(text: string, inFlow: boolean): string {
  if (text.includes('\n') || isFragile(text)) return escaped(text)
  if (!(inFlow && FLOW_PUNCTUATION.test(text)) && !NEEDS_QUOTES.test(text) && !NOT_TEXT.test(text))
    return text
  const isSingle = text.includes('"') && (/^[[{]/.test(text) || !text.includes("'"))
  return isSingle ? `'${text.replaceAll("'", "''")}'` : JSON.stringify(text)
}

/** Readers lose a block's last line if it is all spaces, which is how an indented template literal ends. */
function fitsBlock(text: string): boolean {
  let end = text.length
  while (text[end - 1] === '\n') end--
  const lastLine = text.slice(text.lastIndexOf('\n', end - 1) + 1, end)
  return /^\n* *\S/.test(text) && /\S/.test(lastLine) && !isFragile(text)
}

/** Quoted, and broken after each `\n`. A backslash joins the lines, and keeps a line's leading space. */
function brokenLines(text: string, indent: string): string {
  const next = `\\n\\\n${indent}`
  return escaped(text).replace(/\\n ?|\\./g, (escape) =>
    escape === '\\n' ? next : escape === '\\n ' ? `${next}\\ ` : escape,
  )
}

function text(value: string, indent: string): string {
  if (!value.includes('\n') && (value.length <= LONG_LINE || !/^\S+ /.test(value)))
    return inline(value, false)
  if (value.trim() === '') return escaped(value)
  if (!fitsBlock(value)) return brokenLines(value, indent)
  const ending = value.endsWith('\n\n') ? '+' : value.endsWith('\n') ? '' : '-'
  const lines = `\n${ending === '-' ? value : value.slice(0, -1)}`.replace(/\n(?=[^\n])/g, `\n${indent}`)
  return `|${/^\n* /.test(value) ? '2' : ''}${ending}${lines}`
}

function scalar(value: unknown): string {
  if (typeof value !== 'number' || Number.isFinite(value)) return String((value as number | null) ?? null)
  return Number.isNaN(value) ? '.nan' : value < 0 ? '-.inf' : '.inf'
}

const membersOf = (value: object): [string, unknown][] =>
  Object.entries(value).filter(([, member]) => member !== undefined)

function flow(value: unknown): string {
  if (typeof value === 'string') return inline(value, true)
  if (typeof value !== 'object' || value === null) return scalar(value)
  if (Array.isArray(value)) return `[${value.map(flow).join(', ')}]`
  const members = membersOf(value).map(([key, member]) => `${inline(key, true)}: ${flow(member)}`)
  return `{${members.join(', ')}}`
}

/** YAML for reading: texts as blocks, and a line each for a list of numbers and for whatever `isOneLine` picks. */
export function toYaml(root: object, isOneLine: (value: object, key?: string) => boolean): string {
  const keys = new Map<string, string>()
  const parts: string[] = []
  /** `lead` goes before a block collection, which starts a new line after a key and not after a dash. */
  function write(value: unknown, indent: string, lead: string, under?: string): unknown {
    if (typeof value === 'string') return parts.push(` ${text(value, indent)}\n`)
    if (typeof value !== 'object' || value === null) return parts.push(` ${scalar(value)}\n`)
    const members = Array.isArray(value) ? undefined : membersOf(value)
    const isFlat = members
      ? members.length === 0
      : (value as unknown[]).every((item) => typeof item === 'number')
    if (isFlat || isOneLine(value, under)) return parts.push(` ${flow(value)}\n`)
    const inner = `${indent}  `
    const below = `\n${inner}`
    if (members === undefined) {
      return (value as unknown[]).forEach((item, index) => {
        parts.push(`${index === 0 ? lead : indent}-`)
        write(item, inner, ' ')
      })
    }
    return members.forEach(([name, member], index) => {
      let key = keys.get(name)
      if (key === undefined) keys.set(name, (key = inline(name, false)))
      parts.push(`${index === 0 ? lead : indent}${key.length > LONGEST_KEY ? `? ${key}\n${indent}` : key}:`)
      write(member, inner, below, name)
    })
  }
  write(root, '', '')
  return parts.join('')
}
