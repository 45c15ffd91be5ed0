import { isNode, isSeq, LineCounter, parseAllDocuments } from 'yaml'
import { messageOf } from '../errors.ts'
import { isObject } from '../json.ts'
import { badRow, type Item, listKey } from './row.ts'

const MOST_ALIASES = 10_000

/** A list of rows, a wrapper around one, or a document for each row. */
export function yamlRows(path: string, text: string): Item[] {
  const lineCounter = new LineCounter()
  const lineOf = (node: unknown): number =>
    lineCounter.linePos(isNode(node) ? (node.range?.[0] ?? 0) : 0).line
  const documents = parseAllDocuments(text, { lineCounter, merge: true, prettyErrors: false })
    .map((document) => {
      const [error] = document.errors
      if (error !== undefined) {
        const { line } = lineCounter.linePos(error.pos[0])
        throw badRow(
          path,
          line,
          `this is not YAML (${error.message}). Check the indentation, and quote text that holds ": ".`,
        )
      }
      const line = lineOf(document.contents)
      try {
        return { document, line, value: document.toJS({ maxAliasCount: MOST_ALIASES }) as unknown }
      } catch (cause) {
        throw badRow(path, line, `an alias cannot be expanded (${messageOf(cause)}). Write its value out.`)
      }
    })
    .filter(({ value }) => value !== null)
  return documents.flatMap(({ document, line, value }): Item[] => {
    if (documents.length > 1 && isObject(value)) return [{ line, value }]
    const key = isObject(value) ? listKey(path, value) : undefined
    const list = isObject(value) && key !== undefined ? value[key] : value
    if (!Array.isArray(list))
      throw badRow(path, line, 'this is one value, and a list of rows is needed. Start each row with "- ".')
    const node = key === undefined ? document.contents : document.get(key, true)
    return list.map((each: unknown, index) => ({
      line: isSeq(node) ? lineOf(node.items[index]) : line,
      value: each,
    }))
  })
}
