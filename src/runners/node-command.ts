import { inMode, shellQuote } from '../base/terminal/shell-quote.ts'
import type { Mode } from '../config/config.ts'
import { nodeArguments } from '../config/environment.ts'
import { fileArgument, namePattern } from './name-pattern.ts'
import { isSuite, type NodeTest } from './node-internals.ts'

// The flags without which the file might not load.
const WITH_VALUE =
  /^(--import|--require|-r|--loader|--experimental-loader|--env-file(?:-if-exists)?|--conditions|-C)(?:=(.*))?$/
const SWITCH = /^--experimental-(?:strip-types|transform-types|test-module-mocks)$/

function loaderFlags(): string[] {
  // NODE_OPTIONS may have been set for that run alone.
  const flags = nodeArguments().flatMap((word, index, words) => {
    const [, name, value = words[index + 1] ?? ''] = WITH_VALUE.exec(word) ?? []
    if (name === undefined) return SWITCH.test(word) ? word : []
    if (value === '') return []
    // The `tsx` command passes its own files by absolute path.
    return /[\\/]tsx[\\/]dist[\\/]/.test(value) ? '--import tsx' : `${name} ${shellQuote(value)}`
  })
  return [...new Set([...flags, '--import llmh/register'])]
}

/** Braces are expanded before classes are read, so any character must stand in for one. */
function escapeGlob(path: string): string {
  return path.replace(/[[*?]|(?<=[+@!])\(/g, '[$&]').replaceAll('{', '?')
}

/** The command that runs `file`, narrowed to the last of `lineage` as far as node:test can narrow it. */
export function nodeCommand(file: string, lineage: NodeTest[], mode: Mode, isScript = false): string {
  // A subtest only exists while its parent runs, and a parent that matches runs all its subtests.
  const selected = lineage.slice(0, lineage.findIndex((test) => !isSuite(test)) + 1)
  const isAlone = selected.length > 0 && selected.length === lineage.length
  // Node 20 matches a test's own title, and later ones the titles of its suites with it.
  const titles = selected.map(({ name }) => name).slice(Number.parseInt(process.versions.node) < 22 ? -1 : 0)
  const filter =
    titles.length === 0 ? [] : [`--test-name-pattern=${shellQuote(namePattern(titles.join(' ')))}`]
  // From Node 22 the runner takes a path for a pattern, and finds no test in `[id]/page.test.js`.
  const isPattern = !isScript && Number.parseInt(process.versions.node) >= 22
  const path = fileArgument(file, isPattern ? escapeGlob : undefined)
  // Where other tests run too, hybrid pays only for what is missing.
  const command = [isScript ? 'node' : 'node --test', ...loaderFlags(), ...filter, path].join(' ')
  return inMode(mode === 'record' && !isAlone ? 'hybrid' : mode, command)
}
