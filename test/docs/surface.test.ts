// What programs are written against. A change to the frozen list needs a line in the changelog.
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

test('the public surface is the frozen one', () => {
  const path = join(repository, 'test/frozen/surface.json')
  if (process.env.UPDATE_SURFACE) writeFileSync(path, `${JSON.stringify(surface, null, 2)}\n`)
  assert.deepEqual(surface, JSON.parse(read(path)))
})

const page = (name) => read(join(repository, 'docs', name))
const found = (text, pattern) => sorted([...text.matchAll(pattern)].map(([, name]) => name))
const section = (name, title) =>
  page(name)
    .split(/^#+ /m)
    .find((each) => each.startsWith(`${title}\n`))
const FIRST_CELL = /^\| `(\w+)/gm

test('the reference lists every export, type and entry point, and nothing else', () => {
  const entries = section('reference.md', 'Entry points')
  assert.deepEqual(found(section('reference.md', 'Exports'), /`(\w+)`/g), surface.exports)
  assert.deepEqual(found(section('reference.md', 'Types'), /`(\w+)`/g), surface.types)
  const paths = surface.entries.filter((entry) => entry !== './package.json')
  assert.deepEqual(
    found(entries, /`(llmh[\w/]*)`/g),
    sorted(paths.map((entry) => entry.replace('.', 'llmh'))),
  )
})

test('the reference lists every metric, scrubber, setting, variable and error code, and nothing else', () => {
  assert.deepEqual(found(section('evaluation.md', 'Metrics'), FIRST_CELL), surface.metrics)
  assert.deepEqual(found(section('secrets.md', 'Scrubbers'), /^\| `(\w+)\(/gm), surface.scrubbers)
  assert.deepEqual(found(section('reference.md', 'Configuration'), FIRST_CELL), surface.settings)
  assert.deepEqual(found(page('reference.md'), /^\| `(LLMH_\w+)/gm), surface.variables)
  const codes = page('troubleshooting.md')
    .match(/^\| `LLMH_[^|]*/gm)
    .join()
  assert.deepEqual(found(codes, /(LLMH_\w+)/g), surface.errorCodes)
})

test('the reference lists every command with its options, and another page explains each option', () => {
  const listed = {}
  for (const [, name, row] of page('reference.md').matchAll(/^\| \[`llmh ([\w-]+)(.*)/gm))
    listed[name] = sorted([...(listed[name] ?? []), ...row.match(/--\w[\w-]*/g)])
  assert.deepEqual(listed, surface.commands)
  const explained = new Set(
    textOf('docs', '.md')
      .replace(page('reference.md'), '')
      .match(/--\w[\w-]*/g),
  )
  assert.deepEqual(
    Object.values(listed)
      .flat()
      .filter((option) => !explained.has(option)),
    [],
  )
})
