// A project with Playwright and a web framework, whose server talks to a scripted upstream.
import { cpSync, existsSync, mkdtempSync } from 'node:fs'
import { createServer } from 'node:net'
import { once } from 'node:events'
import { join } from 'node:path'
import { createProject, expectExit, link, packagesOf, repository, sandboxFolder } from '../support/project.ts'
import { RECORD, startUpstream } from '../support/upstream.ts'
import { LAUNCH_OPTIONS } from '../viewer/browser.ts'

export const PLAYWRIGHT = '../node_modules/@playwright/test/cli.js'

/** llmh is copied, since through a link it would not find Playwright, which would also compile it. */
function folder() {
  const path = join(sandboxFolder(), 'applications')
  if (existsSync(path)) return path
  for (const [name, target] of Object.entries(packagesOf('test/applications')))
    link(target, join(path, 'node_modules', name))
  for (const name of ['dist', 'package.json', 'src/network/placeholders'])
    cpSync(join(repository, name), join(path, 'node_modules/llmh', name), { recursive: true })
  link(join(repository, 'node_modules'), join(path, 'node_modules/llmh/node_modules'))
  link(join(path, 'node_modules/@playwright/test/cli.js'), join(path, 'node_modules/.bin/playwright'))
  return path
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address()
  await once(server.close(), 'close')
  return port
}

/** Asks for the weather where a city is named, and otherwise repeats the last message. */
export function model({ json }) {
  const { role, content } = json.messages.at(-1)
  const city = role === 'user' && json.tools && /weather in (\w+)/.exec(content)?.[1]
  return city ? { toolCalls: [{ name: 'get_weather', arguments: { city } }] } : `Re: ${content}`
}

const testsIn = ({ specs = [], suites = [] }) => [
  ...specs.flatMap(({ title, tests }) => tests.map((test) => ({ title, ...test }))),
  ...suites.flatMap(testsIn),
]

/** `files` has a playwright.config.js, which `test.config.js` gives this machine's browser. */
export async function createApplication(t, files, env = {}) {
  const upstream = await startUpstream(t, model)
  const weather = await startUpstream(t, ({ url }, response) =>
    response.end(`${url.slice(1).split('?')[0]}: 12 degrees`),
  )
  const port = await freePort()
  // Whatever the browser asks of another machine goes to a port on which nothing listens.
  const launchOptions = { ...LAUNCH_OPTIONS, proxy: { server: 'http://127.0.0.1:9' } }
  const project = createProject(
    {
      'test.config.js': `import config from './playwright.config.js'
        export default { ...config, use: { ...config.use, launchOptions: ${JSON.stringify(launchOptions)} } }`,
      ...files,
    },
    {
      ...upstream.env,
      WEATHER_URL: weather.url,
      PORT: String(port),
      NEXT_TELEMETRY_DISABLED: '1',
      FORCE_COLOR: '0',
      NO_COLOR: undefined,
      ...env,
    },
    mkdtempSync(join(folder(), 'project-')),
  )
  const command = [PLAYWRIGHT, 'test', '--config', 'test.config.js', '--workers=2', '--reporter=list,json']

  /** Asserts the exit code. `tests` has each test's last result by its title, and `failed` the titles of those that fail. */
  async function run(code, more = {}, args = []) {
    const result = expectExit(
      await project.node([...command, ...args], { PLAYWRIGHT_JSON_OUTPUT_NAME: 'report.json', ...more }),
      code,
    )
    const all = testsIn(JSON.parse(project.read('report.json')))
    const tests = Object.fromEntries(
      all.map(({ title, results }) => [
        title,
        {
          ...results.at(-1),
          said: results
            .at(-1)
            ?.errors.map(({ message }) => message)
            .join('\n'),
        },
      ]),
    )
    return {
      ...result,
      tests,
      failed: all
        .filter(({ status }) => status === 'unexpected')
        .map(({ title }) => title)
        .sort(),
    }
  }
  return {
    upstream,
    weather,
    project,
    port,
    command,
    run,
    record: (code = 0, more = {}, args = []) => run(code, { ...RECORD, ...more }, args),
    /** Replays as CI would, and asserts that nothing connected to the provider or the tool. */
    async replay(code = 0, more = {}, args = []) {
      const before = upstream.connections + weather.connections
      const result = await run(code, { CI: '1', ...more }, args)
      if (upstream.connections + weather.connections !== before)
        throw new Error(`Replay went live:\n${result.output}`)
      return result
    },
    cli: (args, more) => project.node(['../node_modules/llmh/dist/cli.js', ...args], more),
  }
}
