// What a child is given so that it needs no llmh of its own: base URLs that lead to a proxy, and in replay no real key.
import { basename } from 'node:path'
import type { Worker } from 'node:worker_threads'
import { LlmhError, messageOf } from '../../base/errors.ts'
import { entryPoint } from '../../base/files/installed-file.ts'
import { sharedState } from '../../base/shared-state.ts'
import { variables } from '../../base/variables.ts'
import { nodeArguments } from '../../config/environment.ts'
import { isOwnPort } from '../../network/own-ports.ts'
import { placeholderFor } from '../../network/placeholders/placeholders.ts'
import {
  dotenvOf,
  environmentFor,
  type ProxyRoute,
  routesFor,
  withoutProxyForLoopback,
} from '../../network/proxy/routes.ts'
import { isListed, trafficOf } from '../../network/traffic.ts'
import { KEY_VARIABLES, keyVariablesOf, providerAt, PROVIDERS } from '../../providers/provider-table.ts'
import { PLACEHOLDER_MARK } from '../../scope/call.ts'
import { withoutScope } from '../../scope/current-scope.ts'
import { failRun } from '../../scope/failures.ts'
import type { Scope } from '../../scope/scope.ts'
import type { Launch } from '../../tools/mcp/by-command.ts'
import { baseOfCodex, isCodex, steadyClaude, withCodexBase } from './agent-programs.ts'
import type { ChildSetup, TestSetup } from './child-setup.ts'

/** What the proxy's thread is told of a child. */
export interface ProxiedChild {
  /** The first part of each of its paths. */
  token: string
  label: string
  setup: TestSetup
  routes: (Omit<ProxyRoute, 'base'> & { base: string })[]
}

const LONGEST_START_MS = 20_000

function startThread(): { worker: Worker; port: number } {
  const { Worker } = process.getBuiltinModule('node:worker_threads')
  const port = new Int32Array(new SharedArrayBuffer(4))
  // Yarn's loader is all that the thread may need of the test's flags.
  const flags =
    process.versions.pnp === undefined
      ? []
      : nodeArguments().filter((word, at, words) =>
          /\.pnp\./.test(word.startsWith('-') && !word.includes('=') ? (words[at + 1] ?? '') : word),
        )
  const options = { workerData: port, execArgv: flags, env: { ...process.env, NODE_OPTIONS: '' } }
  const worker = withoutScope(() => new Worker(entryPoint('proxy-thread'), options))
  worker.unref()
  worker.on('error', (error) =>
    failRun(new LlmhError('LLMH_FAILED', `The proxy for child processes has stopped: ${messageOf(error)}`)),
  )
  if (Atomics.wait(port, 0, 0, LONGEST_START_MS) === 'timed-out') throw new Error('its thread did not start')
  return { worker, port: Atomics.load(port, 0) }
}

/** Points the base URLs in `env` at the proxy, and notes in `setup` how a child with llmh undoes that. */
export function leadToProxy(scope: Scope, setup: ChildSetup, env: NodeJS.ProcessEnv, launch: Launch): Launch {
  const { file: program = '', args = [] } = launch
  steadyClaude(launch, env)
  if (isCodex(launch)) env.OPENAI_BASE_URL = baseOfCodex(launch, env) ?? env.OPENAI_BASE_URL ?? ''
  const { worker, port } = sharedState('proxy-thread', startThread)
  // Ollama's own server takes that variable for the address to listen on.
  const servesOllama = /\bollama(?:\.exe)?"? serve\b/.test(args.join(' '))
  const routes = routesFor(scope.settings, port, env).filter(
    ({ name, base }) => !isTestsOwn(base, scope) && !(servesOllama && name === 'ollama'),
  )
  const token = process.getBuiltinModule('node:crypto').randomBytes(12).toString('hex')
  worker.postMessage({
    token,
    label: basename(program),
    setup,
    routes: routes.map((route) => ({ ...route, base: route.base.href })),
  } satisfies ProxiedChild)
  const hasProxy = Object.keys(env).some((name) => /^(?:https?|all)_proxy$/i.test(name))
  const added = {
    ...environmentFor(routes, `http://127.0.0.1:${port}/${token}`),
    ...(hasProxy && withoutProxyForLoopback(env)),
  }
  setup.proxied = Object.fromEntries(Object.entries(added).map(([name, value]) => [name, [value, env[name]]]))
  setup.ports = [...setup.ports, port]
  Object.assign(env, added)
  return isCodex(launch) && env.OPENAI_BASE_URL
    ? { ...launch, args: withCodexBase(args, env.OPENAI_BASE_URL) }
    : launch
}

/** A fake provider in the test's own process is left alone, as it is for the test. */
const isTestsOwn = (base: URL, { settings }: Scope): boolean =>
  isOwnPort(base) && !isListed(settings.hosts, base)

/** The others also serve a cloud's storage or a model hub. */
const ONLY_FOR_MODELS = /_API_KEY$|^(?:ANTHROPIC|CLAUDE)_|_BEDROCK$/

/** The providers that the user lets a replay reach, or that a fake of the test's stands in for. */
function providersLeftAlone(scope: Scope, env: NodeJS.ProcessEnv): (string | undefined)[] {
  const { ignoreHosts } = scope.settings
  const byBase = Object.entries(PROVIDERS).filter(([, { baseVariables = [] }]) =>
    baseVariables.some((name) => {
      const base = URL.parse(env[name] ?? '')
      return base !== null && (isListed(ignoreHosts, base) || isTestsOwn(base, scope))
    }),
  )
  const byHost = ignoreHosts.flatMap((host) => URL.parse(`https://${host}/api/`) ?? []).map(providerAt)
  return [...byBase.map(([name]) => name), ...byHost]
}

/** Puts a placeholder in place of each provider's key that `isReal` takes for a real one, under whatever name. */
export function withholdKeys(
  scope: Scope,
  env: NodeJS.ProcessEnv,
  isReal: (name: string, value: string) => boolean,
): void {
  const kept = providersLeftAlone(scope, env).flatMap((name) =>
    name === undefined ? [] : keyVariablesOf(name),
  )
  // The child may load a `.env` file, which overwrites nothing that is set.
  const dotenv = dotenvOf(scope.settings)
  const placeholders = new Map<string | undefined, string>()
  for (const name of KEY_VARIABLES) {
    const value = env[name] || dotenv[name]
    if (
      !value ||
      value.includes(PLACEHOLDER_MARK) ||
      !ONLY_FOR_MODELS.test(name) ||
      kept.includes(name) ||
      !isReal(name, value)
    )
      continue
    placeholders.set(value, (env[name] = placeholderFor(name)))
  }
  // A short value is a dummy, and may be another variable's by chance.
  for (const [name, value = ''] of Object.entries(env))
    if (value.length >= 16) env[name] = placeholders.get(value) ?? value
}

/** The error for a command that names a provider and its real key itself, and so would pass the proxy by. */
export function bypassError({ settings }: Scope, { args = [] }: Launch): LlmhError | undefined {
  const line = args.join(' ')
  const isReal = (value = ''): boolean =>
    value.length >= 16 && !value.includes(PLACEHOLDER_MARK) && line.includes(value)
  const key = [...KEY_VARIABLES].find((name) => isReal(variables()[name]))
  // Node loads llmh, which then sees each call.
  if (key === undefined || /\b(?:node|npm|npx|tsx)\b/.test(line)) return undefined
  const urls = (line.match(/https?:\/\/[^\s"']+/g) ?? []).flatMap((each) => URL.parse(each) ?? [])
  const url = urls.find((each) => trafficOf({ method: 'POST', url: each }, settings) === 'llm')
  return (
    url &&
    new LlmhError(
      'LLMH_UNREPLAYABLE',
      `A command names ${url.host} and holds the value of ${key}, so its calls would go out live and could not be recorded. It was not run.\n` +
        `  Let it take both from its own environment, as in: curl "$OPENAI_BASE_URL/chat/completions" -H "Authorization: Bearer $${key}"`,
    )
  )
}
