import { createRequire } from 'node:module'
import type { Document, LineCounter } from 'yaml'
import type { Path } from '../core/json-path.ts'
import { readYamlSubset } from './yaml-subset.ts'

export class YamlError extends Error {
  readonly line: number

  constructor(message: string, line: number) {
    super(message)
    this.line = line
  }
}

// Loading it takes longer than all the rest of llmh, and only a file that was edited by hand needs it.
const yaml = (): typeof import('yaml') => createRequire(import.meta.url)('yaml') as typeof import('yaml')

function parse(text: string): { document: Document; lines: LineCounter } {
  const lines = new (yaml().LineCounter)()
  const options = {
    lineCounter: lines,
    prettyErrors: false,
    intAsBigInt: true,
    stringKeys: true,
    resolveKnownTags: false,
  }
  return { document: yaml().parseDocument(text, options), lines }
}

/** The value of a YAML text. Integers that a `number` cannot hold are `bigint`s. */
export function fromYaml(text: string): unknown {
  return readYamlSubset(text) ?? fromAnyYaml(text)
}

export function fromAnyYaml(text: string): unknown {
  const { document, lines } = parse(text)
  const [problem] = [...document.errors, ...document.warnings]
  if (problem !== undefined) throw new YamlError(problem.message, lines.linePos(problem.pos[0]).line)
  yaml().visit(document, {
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
    if (yaml().isNode(node) && node.range) return lines.linePos(node.range[0]).line
  }
  return 1
}
