import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createProgram } from '../../src/cli/program.ts'
import { planInit } from '../../src/project/init/plan-init.ts'
import { createProject, expectExit } from '../support/project.ts'

const manifest = (script, more = {}) => `${JSON.stringify({ scripts: { test: script }, ...more }, null, 2)}\n`
const contents = (project) => project.list().map((name) => [name, project.read(name)])

/** Sets the project up, and asserts that a second time would change nothing. */
function init(files, runner?) {
  const project = createProject({ 'package-lock.json': '', ...files })
  const plan = planInit(project.dir, runner)
  plan.draft.save()
  assert.deepEqual(planInit(project.dir, runner).draft.changes, [])
  return { ...project, plan, scripts: JSON.parse(project.read('package.json').replace('\uFEFF', '')).scripts }
}

test('the command shows its changes, makes them once, and says what to run', async () => {
  const project = createProject({ 'package.json': manifest('echo "Error: no test specified" && exit 1') })
  const before = contents(project)
  assert.match(
    expectExit(await project.cli(['init', '--dry-run']), 0).stdout,
    /\+ +"test": "node --test --import llmh\/register"/,
  )
  assert.deepEqual(contents(project), before)
  assert.match(
    expectExit(await project.cli(['init']), 0).stdout,
    /^Found node:test, npm and JavaScript[^]*\.gitignore \(new\)[^]*npm run test:record/,
  )
  const after = contents(project)
  assert.match(expectExit(await project.cli(['init']), 0).stdout, /set up already/)
  assert.deepEqual(contents(project), after)
  project.remove('package.json')
  assert.match(
    expectExit(await project.cli(['init']), 2).stderr,
    /no package\.json[^]*--import llmh\/register/,
  )
})

test('the set-up line goes into a config as it is written', () => {
  const cases = [
    [
      'vitest',
      'vitest.config.js',
      'export default {}',
      "export default { test: { setupFiles: ['llmh/vitest'] } }",
    ],
    [
      'vitest run',
      'vitest.config.ts',
      'const c = defineConfig({\n  test: {\n    globals: true, // "llmh"\n  },\n}) satisfies C\nexport default c',
      'const c = defineConfig({\n  test: {\n    globals: true, // "llmh"\n    setupFiles: ["llmh/vitest"],\n  },\n}) satisfies C\nexport default c',
    ],
    [
      'tsc -c x && vitest -c ./unit.mjs',
      'unit.mjs',
      "export default defineConfig(() => ({ ...base, test: { setupFiles: './a.js' } }))",
      "export default defineConfig(() => ({ ...base, test: { setupFiles: ['llmh/vitest', './a.js'] } }))",
    ],
    [
      'vitest',
      'vite.config.ts',
      'export default { plugins: [] }',
      `/// <reference types="vitest/config" />\nexport default { plugins: [], test: { setupFiles: ['llmh/vitest'] } }`,
    ],
    [
      'jest',
      'jest.config.js',
      "\uFEFF// 'llmh/jest'\r\nmodule.exports = {\r\n  setupFilesAfterEnv: [\r\n    'a',\r\n  ],\r\n}\r\n",
      "\uFEFF// 'llmh/jest'\r\nmodule.exports = {\r\n  setupFilesAfterEnv: [\r\n    'llmh/jest',\r\n    'a',\r\n  ],\r\n}\r\n",
    ],
    [
      'jest',
      'jest.config.cjs',
      'module.exports = {\n  // none\n}',
      "module.exports = { setupFilesAfterEnv: ['llmh/jest']\n  // none\n}",
    ],
    ['jest', 'jest.config.js', "module.exports = wrap({ setupFilesAfterEnv: ['llmh/jest'] })", undefined],
    ['mocha', '.mocharc.yml', '# ours\nrequire: tsx\n', '# ours\nrequire:\n  - llmh/mocha\n  - tsx\n'],
    [
      'mocha',
      '.mocharc.jsonc',
      '{\n\t"exit": true // why\n}',
      '{\n\t"exit": true, // why\n\t"require": ["llmh/mocha"]\n}',
    ],
  ]
  for (const [script, name, before, after = before] of cases)
    assert.equal(init({ 'package.json': manifest(script), [name]: before }).read(name), after)
})

test('a runner with no config gets one', () => {
  assert.match(init({ 'package.json': manifest('vitest') }).read('vitest.config.mjs'), /llmh\/vitest/)
  assert.deepEqual(JSON.parse(init({ 'package.json': manifest('c8 mocha') }).read('.mocharc.json')), {
    require: ['llmh/mocha'],
  })
  assert.match(
    init({ 'package.json': '{\n  "devDependencies": { "jest": "29" }\n}\n' }).read('package.json'),
    /,\n {2}"jest": \{\n {4}"setupFilesAfterEnv": \["llmh\/jest"\]\n {2}\},\n {2}"scripts": \{\n {4}"test": "jest",\n/,
  )
})

test('scripts suit the package manager, and replace none', () => {
  assert.deepEqual(init({ 'package.json': manifest('vitest', { packageManager: 'pnpm@10.0.0' }) }).scripts, {
    test: 'vitest',
    'test:record': 'LLMH_MODE=hybrid pnpm test --run --testTimeout=60000',
    'test:rerecord': 'LLMH_MODE=record pnpm test --run --testTimeout=60000',
  })
  assert.equal(
    init({ 'package.json': manifest('mocha -r ./client.js') }).scripts.test,
    'mocha --require llmh/mocha -r ./client.js',
  )
  const scripts = {
    test: 'npm run unit',
    unit: 'tsc && node --test-reporter=dot --test dist',
    'test:record': 'own',
  }
  assert.deepEqual(init({ 'package.json': JSON.stringify({ scripts }) }).scripts, {
    ...scripts,
    unit: 'tsc && node --test-reporter=dot --test --import llmh/register dist',
    'llmh:record': 'LLMH_MODE=hybrid npm run unit --',
    'llmh:rerecord': 'LLMH_MODE=record npm run unit --',
  })
})

test('TypeScript gets the types where tsconfig.json looks, and git only the rules that it lacks', () => {
  const project = init({
    'package.json': manifest('jest'),
    'tsconfig.json': '{ /* ours */ "include": ["src/**/*", "./tests"], }',
    'src/a.ts': '',
    'tests/a.ts': '',
    '.gitignore': 'dist\r\n/.llmh',
  })
  assert.equal(project.read('tests/llmh.d.ts'), "import 'llmh/jest'\n")
  assert.match(project.read('.gitignore'), /^dist\r\n\/\.llmh\r\n\r\n#.*\r\n\*\.new\r\n$/)
})

test('what cannot be edited safely is refused, with the lines to add', () => {
  const jest = (text) => ({ 'package.json': manifest('jest'), 'jest.config.js': text })
  const cases = [
    [
      jest('module.exports = withNext({})'),
      /jest\.config\.js is no plain object[^]*setupFilesAfterEnv: \['llmh\/jest'\]/,
    ],
    [jest('module.exports = { ...base }'), /takes settings from another object/],
    [jest('const c = {}\nc.setupFilesAfterEnv = []\nmodule.exports = c'), /no plain object/],
    [jest('module.exports = { setupFilesAfterEnv: files }'), /does not spell out its "setupFilesAfterEnv"/],
    [jest('module.exports = { projects: [] }'), /has "projects"/],
    [jest('\nmodule.exports = {'), /syntax error on line 2/],
    [{ 'package.json': manifest('mocha'), '.mocharc.yml': 'require: [' }, /\.mocharc\.yml is not a valid/],
    [{ 'package.json': manifest('jest && vitest') }, /both Vitest and Jest.*--runner/],
    [{ 'package.json': manifest('ava') }, /run by ava[^]*NODE_OPTIONS/],
    [{ 'package.json': '{ "workspaces": ["a"] }', 'a/package.json': '{}' }, /in each package/],
    [{ 'package.json': '{ "name": ' }, /package\.json is not a valid/],
  ]
  for (const [files, message] of cases)
    assert.throws(() => planInit(createProject(files).dir), { code: 'LLMH_BAD_PROJECT', message })
})

test('a project of Bun is pointed to the proxy, and so is a run under Bun', async () => {
  const refusal = /under Bun[^]*npx llmh exec -- bun test/
  for (const files of [{ 'package.json': manifest('bun test') }, { 'bun.lock': '{}' }])
    assert.throws(() => planInit(createProject(files).dir), refusal)
  assert.equal(planInit(createProject({ 'bun.lock': '{}' }).dir, 'node').project.runner, 'node')
  const project = createProject({ 'as-bun.cjs': "process.versions.bun = '1.3.11'" })
  const run = await project.node(['--require', './as-bun.cjs', '--import', 'llmh/register', '--eval', ''])
  assert.match(expectExit(run, 2).stderr, refusal)
})

test('the help has every command in a group', () => {
  const headings = createProgram()
    .helpInformation()
    .match(/^\w.*:$/gm)
  assert.deepEqual(headings, ['Options:', 'Tests:', 'Review:', 'Drift:', 'Other languages:', 'Help:'])
})

test('a package is TypeScript where it has such files and its workspace has the compiler', () => {
  const project = createProject({
    'package.json': '{ "workspaces": ["*"], "devDependencies": { "typescript": "*" } }',
    'a/package.json': '{}',
    'a/src/agent.ts': '',
    'b/package.json': '{}',
  })
  const isTypeScript = (name) => planInit(project.path(name), 'node').project.isTypeScript
  assert.deepEqual(['a', 'b'].map(isTypeScript), [true, false])
})

test('Playwright gets llmh in its servers, its tests and its global set-up', () => {
  const project = init({
    'package.json': manifest('playwright test'),
    'playwright.config.ts': `export default defineConfig({ globalSetup: require.resolve('./setup'), webServer: [{ command: 'a' }, { command: 'b', env: { NODE_OPTIONS: '--x' } }] })`,
    'setup.ts': `import { chromium } from '@playwright/test'\n`,
    'e2e/a.spec.ts': `import {\n  test,\n  type Page,\n} from "@playwright/test";\n`,
    'e2e/b.spec.cjs': `const { expect, test } = require('@playwright/test')`,
  })
  assert.match(
    project.read('playwright.config.ts'),
    /'a', env: \{ NODE_OPTIONS: '--import llmh\/register' \} .*'--x --import llmh\/register'/,
  )
  assert.equal(
    project.read('setup.ts'),
    `import 'llmh/register'\nimport { chromium } from '@playwright/test'\n`,
  )
  for (const name of ['e2e/a.spec.ts', 'e2e/b.spec.cjs']) assert.match(project.read(name), /llmh\/playwright/)
  assert.equal(project.scripts['test:record'], 'LLMH_MODE=hybrid npm test -- --timeout=120000')
  assert.equal(project.plan.next.at(-1)[0], 'npx llmh init --runner node')
})

test('beside unit tests, Playwright is set up on request, with scripts of its own', () => {
  const files = {
    'package.json': JSON.stringify({
      scripts: { unit: 'jest', e2e: 'playwright test' },
      jest: { globalSetup: '<rootDir>/up.js' },
    }),
    'playwright.config.js': `export default { webServer: { command: 'a' } }`,
    'up.js': `'use strict'\nmodule.exports = () => {}`,
  }
  const unit = init(files)
  assert.equal(unit.plan.next.at(-1)[0], 'npx llmh init --runner playwright')
  assert.equal(unit.read('up.js'), `'use strict'\nrequire('llmh/register')\nmodule.exports = () => {}`)
  assert.equal(
    init(files, 'playwright').scripts['e2e:record'],
    'LLMH_MODE=hybrid npm run e2e -- --timeout=120000',
  )
})

test('a second runner gets recording scripts of its own', () => {
  const scripts = {
    test: 'node --test --import llmh/register',
    'test:record': 'LLMH_MODE=hybrid npm test',
    unit: 'vitest run',
  }
  const project = init({ 'package.json': JSON.stringify({ scripts }) }, 'vitest')
  assert.equal(project.scripts['test:record'], scripts['test:record'])
  assert.match(project.scripts['unit:record'], /^LLMH_MODE=hybrid npm run unit/)
})

test('the recording scripts keep a longer time limit, and run only the tests that load llmh', () => {
  const record = (scripts, files) =>
    init({ 'package.json': JSON.stringify({ scripts }), ...files }).scripts['test:record']
  assert.equal(
    record(
      { test: 'vitest run' },
      { 'vitest.config.js': 'export default { test: { testTimeout: 120_000 } }' },
    ),
    'LLMH_MODE=hybrid npm test --',
  )
  assert.equal(
    record({ test: 'tsc && vitest run && playwright test' }, {}),
    'tsc && LLMH_MODE=hybrid vitest run --testTimeout=60000',
  )
  const setUp = `test: { name: 'llm', setupFiles: ['llmh/vitest'] }`
  assert.equal(
    record({ test: 'jest', llm: 'vitest run -c llm.js' }, { 'llm.js': `export default { ${setUp} }` }),
    'LLMH_MODE=hybrid npm run llm -- --testTimeout=60000',
  )
  assert.equal(
    record(
      { test: 'vitest run' },
      {
        'vitest.config.js': `export default { test: { projects: [{ test: { name: 'unit' } }, { ${setUp} }] } }`,
      },
    ),
    'LLMH_MODE=hybrid npm test -- --testTimeout=60000 --project=llm',
  )
})
