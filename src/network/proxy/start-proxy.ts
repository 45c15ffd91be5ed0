import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import { LlmhError, messageOf } from '../../base/errors.ts'
import type { Outcome } from '../../scope/scope.ts'
import { listen } from '../listen.ts'
import { readAll } from '../relay.ts'
import { CASSETTE_HEADER, checkSender, forward, refuseUpgrade, sendError, sendJson } from './forward.ts'
import { type CassetteOptions, OpenCassettes } from './open-cassettes.ts'
import { checkBaseVariables, environmentFor, routesFor, targetOf } from './routes.ts'

const OUTCOMES: unknown[] = ['passed', 'failed', 'skipped'] satisfies Outcome[]

function badRequest(message: string): LlmhError {
  return new LlmhError('LLMH_PROXY_BAD_REQUEST', message)
}

function parse(body: Uint8Array): { cassette?: unknown; outcome?: unknown } {
  try {
    return (JSON.parse(new TextDecoder().decode(body)) as object | null) ?? {}
  } catch {
    throw badRequest('The body must be JSON, such as {"cassette": "checkout/refund"}.')
  }
}

/** `POST /llmh/start` and `POST /llmh/end`, by which a client marks where a test begins and ends. */
async function control(cassettes: OpenCassettes, request: string, body: Uint8Array): Promise<object> {
  if (request !== 'POST /llmh/start' && request !== 'POST /llmh/end') {
    throw badRequest(`The proxy knows POST /llmh/start and POST /llmh/end, and got ${request}.`)
  }
  const { cassette, outcome = 'passed' } = parse(body)
  if (request === 'POST /llmh/start') {
    await cassettes.start(cassette)
    return {}
  }
  if (!OUTCOMES.includes(outcome)) {
    throw badRequest(`"outcome" must be one of ${OUTCOMES.join(', ')}, and is ${JSON.stringify(outcome)}.`)
  }
  const { failures, warnings } = await cassettes.end(cassette, outcome as Outcome)
  return { failures: [...new Set(failures.map(messageOf))], warnings }
}

export interface ProxyOptions extends CassetteOptions {
  /** 0 for any free one. */
  port: number
  /** Hears of each request that belongs to no cassette and got an error. */
  onRefusal: (error: LlmhError) => void
}

export interface Proxy {
  /** The variables that point clients at it. */
  environment: Record<string, string>
  cassettes: Pick<OpenCassettes, 'wasUsed' | 'openFallback'>
  /** Ends the cassettes that are still open with this outcome. */
  close(outcome: Outcome): Promise<void>
}

function namedCassette({ headers }: IncomingMessage): string | undefined {
  const value = headers[CASSETTE_HEADER] as string | undefined
  // Headers cannot carry every character, so a client may percent-encode the name.
  return value && process.getBuiltinModule('node:querystring').unescape(value)
}

export async function startProxy(options: ProxyOptions): Promise<Proxy> {
  const { settings } = options
  const cassettes = new OpenCassettes(options)
  // A bad base URL stops the proxy before it listens.
  checkBaseVariables(settings)
  const routes = routesFor(settings, options.port)

  async function respond(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    checkSender(incoming)
    const asked = new URL(`http://proxy${incoming.url}`)
    if (asked.pathname.startsWith('/llmh/')) {
      return sendJson(
        outgoing,
        200,
        await control(cassettes, `${incoming.method} ${asked.pathname}`, await readAll(incoming)),
      )
    }
    const url = targetOf(asked, routes, settings)
    await cassettes.serve(namedCassette(incoming), (scope) => forward(url, scope, incoming, outgoing))
  }

  const server = createServer({ requestTimeout: 0 }, (incoming, outgoing) => {
    respond(incoming, outgoing).catch((error: unknown) => sendError(outgoing, error, options.onRefusal))
  })
  server.on('upgrade', (_incoming, socket) => options.onRefusal(refuseUpgrade(socket)))
  const port = await listen(server, options.port)
  const origin = `http://127.0.0.1:${port}`
  return {
    environment: { LLMH_PROXY_URL: origin, ...environmentFor(routes, origin) },
    cassettes,
    async close(outcome) {
      server.close().closeAllConnections()
      await cassettes.endAll(outcome)
    },
  }
}
