import type * as Yaml from 'yaml'
import { FILE_DEPTH, LIMITS, MOST_BODY_BYTES, TOO_DEEP } from '../../limits.ts'
import { loadYaml } from './load-yaml.ts'
import { YamlError } from './yaml-error.ts'

export type OnScalar = (scalar: Yaml.Scalar) => void

/** What a node comes to once its aliases are expanded. */
interface Weight {
  values: number
  characters: number
  depth: number
}

const inFull = (count: number): string => count.toLocaleString('en')

/**
 * Refuses repeated keys, and aliases that add up to too much. The package's own check for the first
 * is quadratic, and that for the second counts uses and not their weight.
 */
export function checkNodes(root: unknown, lineOf: (node: unknown) => number, onScalar?: OnScalar): void {
  const { isAlias, isCollection, isNode, isPair, isScalar } = loadYaml()
  // An anchor whose node is still being weighed has no weight yet.
  const anchors = new Map<string, Weight | undefined>()
  const added = { marks: 0, values: 0, characters: 0 }
  const refuse = (node: unknown, why: string, isLimit = true): never => {
    throw new YamlError(`an alias cannot be expanded: ${why}`, lineOf(node), isLimit)
  }
  function expand(alias: Yaml.Alias): Weight {
    const why = anchors.has(alias.source)
      ? 'it stands inside its own anchor'
      : 'no anchor before it has its name'
    const weight = anchors.get(alias.source) ?? refuse(alias, why, false)
    if ((added.values += weight.values) > LIMITS.yamlExpandedValues)
      refuse(alias, `aliases may add up to ${inFull(LIMITS.yamlExpandedValues)} values`)
    if ((added.characters += weight.characters) > MOST_BODY_BYTES)
      refuse(alias, `aliases may add up to ${LIMITS.bodyMegabytes} MB of text`)
    return weight
  }
  function weigh(node: unknown): Weight {
    const anchor = isNode(node) ? node.anchor : undefined
    if ((anchor !== undefined || isAlias(node)) && ++added.marks > LIMITS.yamlAliases)
      refuse(node, `a file may have ${inFull(LIMITS.yamlAliases)} anchors and aliases`)
    if (isAlias(node)) return expand(node)
    if (isScalar(node)) onScalar?.(node)
    if (anchor !== undefined) anchors.set(anchor, undefined)
    const weight = { values: 1, characters: isScalar(node) ? (node.source?.length ?? 0) : 0, depth: 0 }
    const keys = new Set<unknown>()
    for (const item of isCollection(node) ? node.items : []) {
      if (isPair(item) && isScalar(item.key) && keys.size === keys.add(item.key.value).size)
        throw new YamlError('this is not valid YAML: a key is given twice in one mapping', lineOf(item.key))
      for (const part of (isPair(item) ? [item.key, item.value] : [item]).map(weigh)) {
        weight.values += part.values
        weight.characters += part.characters
        weight.depth = Math.max(weight.depth, part.depth + 1)
      }
    }
    if (weight.depth > FILE_DEPTH) throw new YamlError(`this is ${TOO_DEEP}`, lineOf(node), true)
    if (anchor !== undefined) anchors.set(anchor, weight)
    return weight
  }
  weigh(root)
}
