// The one way to the `yaml` package, which has no limits of its own on size and depth.
import type * as Yaml from 'yaml'
import { messageOf } from '../../errors.ts'
import { FILE_DEPTH, LIMITS, MEGABYTE, TOO_DEEP } from '../../limits.ts'
import { lineAt as lineInText } from '../read-text.ts'
import { checkNodes, type OnScalar } from './check-nodes.ts'
import { loadYaml } from './load-yaml.ts'
import { YamlError } from './yaml-error.ts'

export interface ParsedYaml {
  document: Yaml.Document.Parsed
  value: unknown
  lineAt: (offset: number) => number
  lineOf: (node: unknown) => number
}

type Options = Yaml.ParseOptions & Yaml.DocumentOptions & Yaml.SchemaOptions

function* tokensOf(text: string, lines: Yaml.LineCounter): Generator<Yaml.CST.Token> {
  const { Lexer, Parser } = loadYaml()
  const parser = new Parser(lines.addNewLine)
  // Each line of a scalar takes memory as a token does.
  let count = lineInText(text, text.length)
  lines.addNewLine(0)
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      yield token
      if (token.type === 'error') return
    }
    // The stack also holds the document, and the scalar that is being read.
    if (parser.stack.length > FILE_DEPTH + 2)
      throw new YamlError(`this is ${TOO_DEEP}`, lines.lineStarts.length, true)
    if (++count > LIMITS.yamlTokens) {
      const problem = `this YAML has more than ${LIMITS.yamlTokens.toLocaleString('en')} tokens and lines, which is llmh's limit`
      throw new YamlError(problem, lines.lineStarts.length, true)
    }
  }
  yield* parser.end()
}

/** A composer collects every error, each with its stack, and a damaged file can have millions. */
function stoppingEarly(
  composer: Yaml.Composer,
  invalid: (message: string, offset: number) => YamlError,
): Yaml.Composer {
  const inside = composer as unknown as Record<'errors' | 'warnings', Yaml.YAMLError[]> & {
    onError: (...problem: [source: unknown, code: string, message: string, isWarning?: boolean]) => void
  }
  const { onError } = inside
  inside.onError = (...problem) => {
    if (!problem[3] || inside.warnings.length === 0) onError(...problem)
    const [first] = inside.errors
    if (first !== undefined) throw invalid(first.message, first.pos[0])
  }
  return composer
}

/** Each document of a text, within llmh's limits. An empty text has one, whose value is null. `onScalar` may change values. */
export function parseYamlDocuments(text: string, options: Options, onScalar?: OnScalar): ParsedYaml[] {
  if (text.length > LIMITS.yamlMegabytes * MEGABYTE)
    throw new YamlError(`this YAML is larger than ${LIMITS.yamlMegabytes} MB, which is llmh's limit`, 1, true)
  const { Composer, isNode, LineCounter } = loadYaml()
  const lines = new LineCounter()
  const lineAt = (offset: number): number => lines.linePos(offset).line
  const lineOf = (node: unknown): number => lineAt(isNode(node) ? (node.range?.[0] ?? 0) : 0)
  const invalid = (message: string, offset: number): YamlError => {
    const near = text.slice(lines.lineStarts[lineAt(offset) - 1], offset + 200)
    const hint = /[:-]\u00A0/.test(near) ? ' (there is a no-break space where YAML needs a plain one)' : ''
    return new YamlError(`this is not valid YAML: ${message}${hint}`, lineAt(offset))
  }
  const composer = stoppingEarly(new Composer({ ...options, uniqueKeys: false, logLevel: 'error' }), invalid)
  return Array.from(composer.compose(tokensOf(text, lines), true, text.length), (document) => {
    const [error] = document.errors
    if (error) throw invalid(error.message, error.pos[0])
    checkNodes(document.contents, lineOf, onScalar)
    try {
      return { document, lineAt, lineOf, value: document.toJS({ maxAliasCount: -1 }) as unknown }
    } catch (thrown) {
      throw new YamlError(`this is not valid YAML: ${messageOf(thrown)}`, lineOf(document.contents))
    }
  })
}

/** The same for a text that must hold one document. */
export function parseYaml(text: string, options: Options, onScalar?: OnScalar): ParsedYaml {
  const [first, second] = parseYamlDocuments(text, options, onScalar)
  if (second === undefined) return first!
  throw new YamlError('a second YAML document begins here', second.lineOf(second.document.contents))
}
