import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { repository } from '../support/project.ts'

/** The built files that `entry` loads before it runs, and the packages that they import. */
function loadedBy(entry) {
  const files = new Set([join(repository, 'dist', entry)])
  const packages = []
  for (const file of files) {
    for (const [, name] of readFileSync(file, 'utf8').matchAll(
      /^(?:import|import .* from|} from) "(.+)";$/gm,
    )) {
      if (name.startsWith('.')) files.add(join(dirname(file), name))
      else if (!name.startsWith('node:')) packages.push(name)
    }
  }
  return { files: files.size, packages }
}

test('the preload is two files, and needs no other package', () => {
  assert.deepEqual(loadedBy('register.js'), { files: 2, packages: [] })
})

test('importing llmh loads a few files, and no other package', () => {
  const { files, packages } = loadedBy('index.js')
  assert.ok(files <= 8, `${files} files`)
  assert.deepEqual(packages, [])
})
