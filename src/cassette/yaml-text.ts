import { Document, isNode, isScalar, LineCounter, parseDocument, Scalar, visit } from 'yaml'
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
const FRAGILE_IN_BLOCK = /^[ \t\n]|[ \t](?:\n|$)|\n\n$/
const LEFT_UNESCAPED = /[\u007F-\u009F\u2028\u2029\uFEFF\uFFFE\uFFFF]/g
const LONG_LINE = 80

function styleOf(text: string, oneLine: boolean): Scalar.Type | undefined {
  if (FRAGILE.test(text)) return Scalar.QUOTE_DOUBLE
  if (!text.includes('\n') && (oneLine || text.length <= LONG_LINE || !text.includes(' '))) return undefined
  // A first line break or indentation is kept by a block, and template literals often begin so.
  const fragile = FRAGILE_IN_BLOCK.test(
    text.replace(/^\n? *(?=\S)/, '').replace(/(?<=\S)[ \t]+(?=\n)|\n +(?=\n|$)/g, ''),
  )
  return oneLine || fragile ? Scalar.QUOTE_DOUBLE : Scalar.BLOCK_LITERAL
}

/** YAML for reading: texts as blocks, and a line each for a list of numbers and for whatever `isOneLine` picks. */
export function toYaml(value: unknown, isOneLine: (value: object) => boolean): string {
  const document = new Document(undefined, { compat: 'yaml-1.1' })
  const nodeOf = (each: unknown, oneLine: boolean): unknown => {
    if (typeof each !== 'object' || each === null) {
      const scalar = new Scalar(Object.is(each, -0) ? 0 : each)
      if (typeof each === 'string') scalar.type = styleOf(each, oneLine)
      return scalar
    }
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
    if ((isNode(node) || isScalar(node)) && node.range) return lines.linePos(node.range[0]).line
  }
  return 1
}
