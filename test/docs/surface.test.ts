// What programs are written against. An entry of the frozen list is never removed or renamed.
import assert from 'node:assert/strict'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { createProgram } from '../../src/cli/program.ts'
import { listFiles } from '../../src/base/files/list-files.ts'
import { SETTINGS } from '../../src/config/check-config.ts'
import * as llmh from '../../src/index.ts'
import { repository } from '../support/project.ts'

const read = (path) => readFileSync(path, 'utf8')
const textOf = (folder, ending) =>
  listFiles(join(repository, folder))
    .filter((path) => path.endsWith(ending))
    .map(read)
    .join('\n')
const sorted = (names) => [...new Set(names)].sort((a, b) => (a < b ? -1 : 1))

const source = textOf('src', '.ts')
const typeLists = read(join(repository, 'src/index.ts')).match(
  /(?<=export type \{)[^}]+|(?<=[{,]\s+type )\w+/g,
)
const VARIABLES = /^LLMH_(?:MODE|TOOLS|UPDATE|HOSTS|PROXY_URL)$/
const names = sorted(source.match(/\bLLMH_(?!INTERNAL_)[A-Z_]+/g))

const surface = {
  entries: Object.keys(JSON.parse(read(join(repository, 'package.json'))).exports),
  exports: sorted(Object.keys(llmh)),
  types: sorted(typeLists.join().match(/\w+/g)),
  metrics: sorted(Object.keys(llmh.Metrics)),
  scrubbers: sorted(Object.keys(llmh.Scrubbers)),
  settings: sorted(SETTINGS),
  variables: names.filter((name) => VARIABLES.test(name)),
  errorCodes: names.filter((name) => !VARIABLES.test(name)),
  commands: Object.fromEntries(
    createProgram().commands.map((command) => [
      command.name(),
      sorted(command.options.map(({ long }) => long)),
    ]),
  ),
}

/** Each name with its kind, such as `commands.run --model`. */
const namesIn = (value, kind = '') =>
  Array.isArray(value)
    ? [kind, ...value.map((name) => `${kind} ${name}`)]
    : Object.entries(value).flatMap(([key, each]) => namesIn(each, `${kind}.${key}`))

test('all that 0.1.0 offered is still there', () => {
  const now = new Set(namesIn(surface))
  const released = namesIn(JSON.parse(read(join(repository, 'test/frozen/surface-0.1.0.json'))))
  assert.deepEqual(
    released.filter((name) => !now.has(name)),
    [],
  )
})

test('the public surface is the frozen one', () => {
  const path = join(repository, 'test/frozen/surface.json')
  if (process.env.UPDATE_SURFACE) writeFileSync(path, `${JSON.stringify(surface, null, 2)}\n`)
  assert.deepEqual(surface, JSON.parse(read(path)))
})

test('the manual names all that is public', () => {
  const manual = textOf('docs', '.md')
  const { exports, metrics, scrubbers, settings, variables, commands } = surface
  const flags = Object.entries(commands).flatMap(([name, options]) => [`llmh ${name}`, ...options])
  const all = [...exports, ...metrics, ...scrubbers, ...settings, ...variables, ...flags]
  assert.deepEqual(
    all.filter((name) => !new RegExp(`(?<![\\w-])${String(name)}(?![\\w-])`).test(manual)),
    [],
  )
})
