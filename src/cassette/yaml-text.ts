import { Document, isNode, LineCounter, parseDocument, Scalar, visit } from 'yaml'
import type { Path } from '../core/json-path.ts'

export class YamlError extends Error {
  readonly line: number

  constructor(message: string, line: number) {
    super(message)
    this.line = line
  }
}

// What an editor, git or a YAML 1.1 reader would change if it stood unescaped.
const FRAGILE = /[^\P{Cc}\n\t]|[\p{Cs}\u2028\u2029\uFEFF\uFFFE\uFFFF]/u
const LEFT_UNESCAPED = /[\u007F-\u009F\u2028\u2029\uFEFF\uFFFE\uFFFF]/g
const LONG_LINE = 80

// Marks a quoted text that gets a line in the file for each of its own. No real text starts with it.
const MANY_LINES = '\uFFFFlines-7f3a9c:'
const MARKED_LINE = new RegExp(`(?<=^|\\n)((?: |[-:] )*)(?! |[-:] )([^\\n]*?)"${MANY_LINES}([^\\n]*)`, 'g')

function textNode(text: string, oneLine: boolean): Scalar {
  const styled = (type?: Scalar.Type, value = text): Scalar => Object.assign(new Scalar(value), { type })
  if (!text.includes('\n')) {
    if (FRAGILE.test(text)) return styled(Scalar.QUOTE_DOUBLE)
    if (!oneLine && text.length > LONG_LINE && /^\S+ /.test(text)) return styled(Scalar.BLOCK_LITERAL)
    return styled(text.includes('"') && /^[[{]/.test(text) ? Scalar.QUOTE_SINGLE : undefined)
  }
  if (oneLine || text.trim() === '') return styled(Scalar.QUOTE_DOUBLE)
  // `yaml` loses a block's last line if it is all spaces, which is how an indented template literal ends.
  const endsInSpaces = /^[ \t]+$/.test(text.slice(text.lastIndexOf('\n') + 1))
  const fitsBlock = !endsInSpaces && /^\n* *\S/.test(text) && !FRAGILE.test(text)
  return fitsBlock ? styled(Scalar.BLOCK_LITERAL) : styled(Scalar.QUOTE_DOUBLE, MANY_LINES + text)
}

/** Breaks a quoted text after each `\n`. A backslash joins the lines, and keeps a line's leading space. */
function breakLines(_line: string, indent: string, key: string, quoted: string): string {
  const next = `\\n\\\n${' '.repeat(indent.length + 2)}`
  const broken = quoted.replace(/\\n ?|\\./g, (escape) =>
    escape === '\\n' ? next : escape === '\\n ' ? `${next}\\ ` : escape,
  )
  return `${indent}${key}"${broken}`
}

/** YAML for reading: texts as blocks, and a line each for a list of numbers and for whatever `isOneLine` picks. */
export function toYaml(value: unknown, isOneLine: (value: object) => boolean): string {
  const document = new Document(undefined, { compat: 'yaml-1.1' })
  const nodeOf = (each: unknown, oneLine: boolean): unknown => {
    if (typeof each === 'string') return textNode(each, oneLine)
    if (typeof each !== 'object' || each === null) return new Scalar(Object.is(each, -0) ? 0 : each)
    const flow =
      oneLine || isOneLine(each) || (Array.isArray(each) && each.every((item) => typeof item === 'number'))
    if (Array.isArray(each))
      return Object.assign(document.createNode([]), { flow, items: each.map((item) => nodeOf(item, flow)) })
    const members = Object.entries(each).filter(([, member]) => member !== undefined)
    const items = members.map(([key, member]) => document.createPair(nodeOf(key, true), nodeOf(member, flow)))
    return Object.assign(document.createNode({}), { flow, items })
  }
  document.contents = nodeOf(value, false) as Scalar
  return document
    .toString({ lineWidth: 0, doubleQuotedAsJSON: true, flowCollectionPadding: false })
    .replace(MARKED_LINE, breakLines)
    .replace(LEFT_UNESCAPED, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`)
}

function parse(text: string): { document: Document; lines: LineCounter } {
  const lines = new LineCounter()
  const options = {
    lineCounter: lines,
    prettyErrors: false,
    intAsBigInt: true,
    stringKeys: true,
    resolveKnownTags: false,
  }
  return { document: parseDocument(text, options), lines }
}

/** The value of a YAML text. Integers that a `number` cannot hold are `bigint`s. */
export function fromYaml(text: string): unknown {
  const { document, lines } = parse(text)
  const [problem] = [...document.errors, ...document.warnings]
  if (problem !== undefined) throw new YamlError(problem.message, lines.linePos(problem.pos[0]).line)
  visit(document, {
    Scalar(_key, node) {
      if (typeof node.value === 'bigint' && Number.isSafeInteger(Number(node.value)))
        node.value = Number(node.value)
    },
  })
  try {
    return document.toJS()
  } catch (error) {
    throw new YamlError((error as Error).message, 1)
  }
}

/** The line of the value at `path`, or of the nearest thing around it that exists. */
export function lineOf(text: string, path: Path): number {
  const { document, lines } = parse(text)
  for (let length = path.length; length > 0; length--) {
    const node = document.getIn(path.slice(0, length), true)
    if (isNode(node) && node.range) return lines.linePos(node.range[0]).line
  }
  return 1
}
