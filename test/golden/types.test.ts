import { join } from 'node:path'
import { test } from 'node:test'
import { createProject, expectExit, link, repository } from '../support/project.ts'

for (const entry of ['llmh', 'llmh/register']) {
  test(`${entry} gives t.snapshotLLM its types`, async () => {
    const project = createProject({
      'tsconfig.json': JSON.stringify({
        compilerOptions: {
          strict: true,
          noEmit: true,
          skipLibCheck: true,
          module: 'nodenext',
          types: ['node', entry],
        },
      }),
      'a.test.ts': `
        import { it, test } from 'node:test'
        test('a', (t) => t.snapshotLLM('text', { mode: 'fuzzy', ignore: ['id', /x/] }))
        test('c', (t) => t.snapshotLLM('text', { mode: 'semantic', model: (texts) => texts.map((text) => [text.length]) }))
        test('d', (t) => t.snapshotLLM('text', { mode: 'meaning', model: ([a, b]) => ({ entailment: Number(a === b), contradiction: 0 }) }))
        // @ts-expect-error
        it('b', (t) => t.snapshotLLM('text', { mode: 'loose' }))`,
    })
    link(join(repository, 'node_modules/@types/node'), project.path('node_modules/@types/node'))
    expectExit(await project.node([join(repository, 'node_modules/typescript/bin/tsc')]), 0)
  })
}
