import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { repository } from './project.ts'

/**
 * The examples of a page, as files for `createProject`. An example is a fenced block whose info
 * string names its file after the language: ```js agent.test.js
 * A `diff` block edits a file and is none itself.
 */
export function examplesOf(page) {
  const blocks = readFileSync(join(repository, page), 'utf8').matchAll(
    /^```(?!diff )\w+ (\S+)\n([^]*?)^```$/gm,
  )
  return Object.fromEntries([...blocks].map(([, name, content]) => [name, content]))
}
