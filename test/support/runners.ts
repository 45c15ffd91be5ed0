// One test file's body, run by node:test, Vitest, Jest or Mocha. Jest gets CommonJS and its default set-up.
import { join } from 'node:path'
import { createProject, expectExit, link, repository } from './project.ts'
import { echo } from './suite.ts'
import { RECORD, startUpstream } from './upstream.ts'
import { fixturesOf } from './fixtures.ts'

const fixture = fixturesOf(import.meta)

const IMPORTS = fixture('shared-head.js')

const NODE_REPORTER = fixture('node-reporter.js')

/** For tests that are not about an SDK, and need not wait for one to load. */
export const PLAIN_CLIENT = fixture('plain-client.js')

function toCommonJs(source) {
  return source
    .replace(/^import (?:\* as )?(.+) from (.+)$/gm, 'const $1 = require($2)')
    .replace(/^export const (\w+) =/gm, 'const $1 = exports.$1 =')
}

export const vitestConfig = (more = {}) =>
  `export default ${JSON.stringify({ test: { setupFiles: ['llmh/vitest'], testTimeout: 60_000, hookTimeout: 60_000, ...more } })}`

/** The newest majors, for tests of any feature that must hold under each kind of runner. */
export const RUNNERS = {
  node: {
    files: { 'reporter.js': NODE_REPORTER },
    head: fixture('node-head.js'),
    args: ['--test', '--test-reporter=./reporter.js', '--import', 'llmh/register'],
    filter: (title) => [`--test-name-pattern=${title}`],
  },
  vitest: {
    // As in node_modules, which Vitest leaves to Node. Here llmh is a link that leads out of it.
    files: { 'vitest.config.js': vitestConfig({ server: { deps: { external: ['/dist/index.js'] } } }) },
    head: `import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test, vi as tools } from 'vitest'`,
    bin: '../node_modules/vitest/vitest.mjs',
    args: ['run', '--reporter=dot', '--reporter=json', '--outputFile=report.json'],
    filter: (title) => ['-t', title],
  },
  jest: {
    files: {
      'package.json':
        '{ "jest": { "setupFilesAfterEnv": ["llmh/jest"], "cacheDirectory": "../jest-cache" } }',
    },
    head: 'const tools = jest',
    convert: toCommonJs,
    bin: '../node_modules/jest/bin/jest.js',
    args: ['--testTimeout=60000', '--json', '--outputFile=report.json'],
    filter: (title) => ['-t', title],
  },
}

export const moreRunners = (path) => join(repository, 'test/more-runners/node_modules', path)

const oldVitest = (name) => ({
  ...RUNNERS.vitest,
  // llmh is a link here, and would not find the project's Vitest by itself.
  files: {
    'vitest.config.js': `export default { resolve: { dedupe: ['vitest'] }, ...${RUNNERS.vitest.files['vitest.config.js'].replace('export default', '')} }`,
  },
  links: { vitest: name },
  bin: 'node_modules/vitest/vitest.mjs',
})

const mocha = (more = {}) => ({
  files: {
    '.mocharc.json': JSON.stringify({ require: 'llmh/mocha', spec: '*.test.js', timeout: 60_000, ...more }),
  },
  head: fixture('mocha-head.js'),
  bin: moreRunners('mocha/bin/mocha.js'),
  // Mocha resolves `--require` from its own folder, which lies outside the project here.
  env: { NODE_PATH: '../node_modules' },
  args: ['--reporter=json', '--reporter-option=output=report.json'],
  filter: (title) => ['-g', title],
  convertReport({ tests, passes, pending, failures }) {
    const results = Object.entries({ passed: passes, skipped: pending, failed: failures }).flatMap(
      ([status, list]) =>
        list.map(({ title, err }) => ({ title, status, failureMessages: [err.message, err.cause?.message] })),
    )
    const isTest = ({ title }) => tests.some((test) => test.title === title)
    const message = results.flatMap((each) => (isTest(each) ? [] : each.failureMessages)).join('\n')
    return { testResults: [{ message, assertionResults: results.filter(isTest) }] }
  },
})

// These run the same code as the newest majors, and their coverage is slow to gather.
const UNCOVERED = { NODE_V8_COVERAGE: '' }

export const OLDER_RUNNERS = ['vitest 2', 'vitest 3', 'jest 29']

/** Every runner that llmh supports, for the shared suite. */
export const ALL_RUNNERS = {
  ...RUNNERS,
  'vitest 2': { ...oldVitest('vitest-2'), env: UNCOVERED },
  'vitest 3': { ...oldVitest('vitest-3'), env: UNCOVERED },
  'jest 29': {
    ...RUNNERS.jest,
    files: {
      'package.json':
        '{ "jest": { "setupFilesAfterEnv": ["llmh/jest"], "cacheDirectory": "../jest-cache", "transform": {} } }',
    },
    bin: moreRunners('jest-29/bin/jest.js'),
    env: UNCOVERED,
  },
  mocha: mocha(),
  'mocha in parallel': mocha({ parallel: true, jobs: 2 }),
}

const EXPECT_HEAD = fixture('expect-head.js')

/** What npx would run, as a shell function, so that a suggested command can be run as it stands. */
const npx = (bin) => `npx() { tool=$1; shift; case $tool in
  llmh) node ../node_modules/llmh/dist/cli.js "$@";;
  *) node '${bin}' "$@";; esac; }`

/**
 * `bodies` maps test files to their tests. In a body, `(t) =>` stands for the context that only
 * node:test needs: to Jest it would mean a `done` callback.
 */
export async function createRunnerSuite(t, name, bodies, { files = {}, client = PLAIN_CLIENT } = {}) {
  const runner = ALL_RUNNERS[name]
  const convert = runner.convert ?? ((source) => source)
  const upstream = await startUpstream(t, echo)
  const project = createProject(
    { 'client.js': convert(client), ...runner.files, ...files },
    { ...upstream.env, ...runner.env },
  )
  for (const [as, name] of Object.entries(runner.links ?? {}))
    link(moreRunners(name), project.path(`node_modules/${as}`))
  for (const [file, body] of Object.entries<string>(bodies)) {
    const own =
      name === 'node'
        ? body
        : `${name.startsWith('mocha') ? '' : EXPECT_HEAD}const t = undefined\n${body.replaceAll('(t) =>', '() =>')}`
    project.write(file, convert(`${runner.head}\n${IMPORTS}${own}`))
  }

  const words = [...(runner.bin ? [runner.bin] : []), ...runner.args]
  const start = (env, args = []) => project.node([...words, ...args], env)

  /** Asserts the exit code. `tests` has each test's status and errors by its title, and `said` all the text. */
  async function run(code, env = {}, args = []) {
    if (project.exists('report.json')) project.remove('report.json')
    const result = await start(env, args)
    const report =
      name === 'node' ? result.stdout : project.exists('report.json') ? project.read('report.json') : ''
    // Mocha exits with the number of its failures.
    const exit = name.startsWith('mocha') && result.code > 1 && report !== '' ? 1 : result.code
    expectExit({ ...result, code: exit, output: result.output + report }, code)
    const { testResults } = (runner.convertReport ?? Object)(JSON.parse(report))
    const tests = testResults
      .flatMap((file) => file.assertionResults)
      .map(({ title, status, failureMessages }) => [title, { status, errors: failureMessages.join('\n') }])
    const said = [
      result.stderr,
      ...testResults.map((file) => file.message),
      ...tests.map(([, each]) => each.errors),
    ]
    return { tests: Object.fromEntries(tests), said: said.join('\n') }
  }

  return {
    upstream,
    project,
    start,
    run,
    command: [process.execPath, ...words],
    report: async () => (await project.cli(['report'])).stdout,
    filter: runner.filter,
    /** For the later runs of a suite that has shown what it must with an SDK. */
    usePlainClient: () => project.write('client.js', convert(PLAIN_CLIENT)),
    record: (code = 0, args = []) => run(code, RECORD, args),
    /** Runs a command line that llmh has suggested. */
    shell: (line, env) => project.node(['-e', fixture('program.js'), `${npx(runner.bin)}\n${line}`], env),
    /** The last message of each request in a cassette. */
    prompts: (path) =>
      [...project.read(`cassettes/${path}`).matchAll(/content: "?Re: (.*?)"?$/gm)].map(([, text]) => text),
  }
}
