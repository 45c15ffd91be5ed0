// tsc declares every module of src/. Only those that an entry point leads to are shipped, since each
// small file takes a whole block of the user's disk.
import { cpSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'

const ALL = 'dist/all-types'
const IMPORT = /(?:from|import) ?\(?['"](\.[^'"]+)\.ts['"]/g

const { exports } = JSON.parse(readFileSync('package.json', 'utf8')) as { exports: object }
const needed = new Set(JSON.stringify(exports).match(/(?<=dist\/types\/)[^"]+/g))

renameSync('dist/types', ALL)
for (const file of needed) {
  for (const [, path] of readFileSync(join(ALL, file), 'utf8').matchAll(IMPORT))
    needed.add(join(dirname(file), `${path}.d.ts`))
  // The same declarations go to a second folder, marked as CommonJS for those who `require` llmh.
  for (const folder of ['dist/types', 'dist/types-cjs']) cpSync(join(ALL, file), join(folder, file))
}
writeFileSync('dist/types-cjs/package.json', '{ "type": "commonjs" }\n')
rmSync(ALL, { recursive: true })
