import { realpathSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { examplesOf } from '../support/docs.ts'
import { createProject, expectExit, link, repository } from '../support/project.ts'

const USE = `
export const named: Promise<void> = expect('text').toMatchLLMSnapshot('name')
void expect({}).toMatchLLMSnapshot({ mode: 'fuzzy', threshold: 0.5 })
// @ts-expect-error
void expect('text').toMatchLLMSnapshot({ mode: 'vague' })
`

const SETUPS = {
  vitest: {
    'llmh.d.ts': examplesOf('docs/runners.md')['llmh.d.ts'],
    'a.ts': `import { expect } from 'vitest'${USE}`,
  },
  jest: {
    'llmh.d.ts': "import 'llmh/jest'",
    'a.ts': USE,
    'b.ts': `import { expect } from '@jest/globals'${USE}`,
  },
}

for (const [runner, files] of Object.entries(SETUPS)) {
  test(`the matcher is typed for ${runner}`, async () => {
    const project = createProject(files)
    for (const name of ['@jest', 'expect'])
      link(join(repository, 'test/node_modules', name), project.path(`node_modules/${name}`))
    const compilerOptions = { module: 'nodenext', strict: true, noEmit: true, skipLibCheck: true }
    // llmh is a link here, so its declarations would not find the project's runner by themselves.
    const typesOf = (path) => [realpathSync(project.path(path))]
    const paths = {
      vitest: typesOf('../node_modules/vitest/dist/index.d.ts'),
      expect: typesOf('node_modules/expect/build/index.d.ts'),
    }
    const types = runner === 'jest' ? ['jest'] : []
    project.write('tsconfig.json', JSON.stringify({ compilerOptions: { ...compilerOptions, paths, types } }))
    expectExit(await project.node([join(repository, 'node_modules/typescript/bin/tsc')]), 0)
  })
}
