// A worker's browsers and `request` fixtures send all that they do through this proxy, which tells the application's
// servers whose request it is. A cookie would reach every port of a host, and a header that Playwright adds would
// follow a redirect to a third party, turn off the cache, and be lost to a test's own `page.route`.
import { Agent, createServer, type IncomingMessage, request, type ServerResponse } from 'node:http'
import { connect, type Socket } from 'node:net'
import { pipeline } from 'node:stream'
import { isLlmhError, LlmhError } from '../../base/errors.ts'
import { refuseUnreplayable } from '../../network/guards/unreplayable.ts'
import { listen } from '../../network/listen.ts'
import { hasLlmh, markConnection, TOKEN_HEADER } from '../../network/local-servers.ts'
import { isOwnPort, isThisMachine, portOf } from '../../network/own-ports.ts'
import { isProviderOrigin, isListed } from '../../network/traffic.ts'
import { currentScope, runInScope, scopeOutsideTests, withoutScope } from '../../scope/current-scope.ts'
import type { Scope } from '../../scope/scope.ts'
import { tokenFor } from '../processes/server-calls.ts'
import { isAt, missingLlmh } from './application.ts'

export interface ProxySettings {
  server: string
  bypass?: string
  username?: string
  password?: string
}

/** What the running test has said of the network. */
export interface Surroundings {
  front?: URL
  /** The proxy that the browser would have used without llmh. */
  next?: ProxySettings
}

const hostOf = ({ hostname }: URL): string =>
  hostname.replace(/^\[|\]$/g, '').replace(/^.+\.localhost$/, 'localhost')

function couple(one: Socket, other: Socket): void {
  pipeline(one, other, () => one.destroy())
  pipeline(other, one, () => other.destroy())
}

/** Raw headers as pairs, without those that are meant for a proxy, and with the test's token if there is one. */
function headersOf({ rawHeaders }: IncomingMessage, token: string | undefined): string[] {
  const isForProxy = (at: number): boolean =>
    /^proxy-(?:connection|authorization)$/i.test(rawHeaders[at - (at % 2)]!)
  return [
    ...rawHeaders.filter((_, at) => !isForProxy(at)),
    ...(token === undefined ? [] : [TOKEN_HEADER, token]),
  ]
}

/** An error of llmh's fails that test. After any error the browser gets what it would from a server that is down. */
function asRunningTest(reply: Socket | ServerResponse, handle: () => void): void {
  const scope = scopeOutsideTests()!
  try {
    runInScope(scope, handle)
  } catch (error) {
    if (isLlmhError(error)) scope.miss(error)
    reply.destroy()
  }
}

export class BrowserProxy {
  surroundings: Surroundings = {}
  readonly #server = createServer({ requestTimeout: 0, maxHeaderSize: 1 << 20, keepAliveTimeout: 0 })
  readonly #sockets = new Set<Socket>()
  /** Those that lead to a server with llmh. */
  readonly #tunnels = new Set<Socket>()
  // A connection that is kept may be closed by its server just as it is used again.
  readonly #agent = new Agent({ keepAlive: false })

  async start(): Promise<string> {
    this.#server
      .on('request', (incoming, outgoing) => asRunningTest(outgoing, () => this.#forward(incoming, outgoing)))
      .on('connect', (incoming, client: Socket, head) =>
        asRunningTest(client, () => this.#tunnel(incoming, client, head)),
      )
      .on('upgrade', (incoming, client: Socket, head) =>
        asRunningTest(client, () => this.#upgrade(incoming, client, head)),
      )
      .on('connection', (socket) => {
        if (!this.#sockets.has(socket))
          socket.on('error', () => {}).once('close', () => this.#sockets.delete(socket))
        this.#sockets.add(socket)
      })
    return `http://127.0.0.1:${await listen(this.#server, 0)}`
  }

  /** A page may outlive its test, and keep its connections. */
  handOver(scope: Scope): void {
    for (const socket of this.#tunnels) markConnection(socket, tokenFor(scope))
  }

  close(): void {
    this.#server.close()
    for (const socket of this.#sockets) socket.destroy()
  }

  /** The test's token, where `url` is the application's. It throws where the application has no llmh. */
  #tokenAt(url: URL): string | undefined {
    const scope = currentScope()!
    if (hasLlmh(url)) return tokenFor(scope)
    const { front } = this.surroundings
    if (!isAt(url, front) || isOwnPort(url) || isListed(scope.settings.ignoreHosts, url)) return undefined
    const error = missingLlmh(scope, front!, false)
    if (error !== undefined) throw error
    return tokenFor(scope)
  }

  /** Where the user's own proxy is, and what it must be told, if `url` is reached through it. */
  #nextProxy(url: URL): { host: string; port: number; headers: string[] } | undefined {
    const { server, bypass = '', username, password = '' } = this.surroundings.next ?? {}
    const hosts = bypass.split(',').flatMap((each) => [each.trim(), each.trim().replace(/^\*?\.?/, '*.')])
    if (server === undefined || isThisMachine(url) || bypass === '*' || isListed(hosts, url)) return undefined
    const proxy = new URL(server.includes('://') ? server : `http://${server}`)
    if (proxy.protocol !== 'http:')
      throw new LlmhError(
        'LLMH_BAD_CONFIG',
        `llmh/playwright can pass a browser's requests on only to an http:// proxy, and was given ${proxy.protocol}//. Use one, or put ${url.hostname} in its bypass.`,
      )
    const login =
      username === undefined
        ? decodeURIComponent(`${proxy.username}:${proxy.password}`)
        : `${username}:${password}`
    const headers =
      login === ':' ? [] : ['proxy-authorization', `Basic ${Buffer.from(login).toString('base64')}`]
    return { host: hostOf(proxy), port: portOf(proxy), headers }
  }

  /** A call that the page itself makes to a provider is the test's, and so is made in its scope. */
  #forward(incoming: IncomingMessage, outgoing: ServerResponse): void {
    const url = new URL(incoming.url!, `http://${incoming.headers.host}`)
    const [token, next] = [this.#tokenAt(url), this.#nextProxy(url)]
    const options = {
      method: incoming.method,
      host: next?.host ?? hostOf(url),
      port: next?.port ?? portOf(url),
      path: next ? url.href : incoming.url!.replace(/^http:\/\/[^/]*/, ''),
      headers: [...headersOf(incoming, token), ...(next?.headers ?? [])] as never,
      agent: this.#agent,
      maxHeaderSize: 1 << 20,
    }
    const sent = token === undefined ? request(options) : withoutScope(() => request(options))
    sent.on('error', () => outgoing.destroy())
    sent.on('response', (reply) => {
      outgoing.writeHead(reply.statusCode!, reply.statusMessage, reply.rawHeaders).flushHeaders()
      pipeline(reply, outgoing, () => {})
    })
    outgoing.once('close', () => sent.destroy())
    incoming.pipe(sent)
  }

  #tunnel(incoming: IncomingMessage, client: Socket, head: Buffer): void {
    const url = new URL(`http://${incoming.url}`)
    const [token, next] = [this.#tokenAt(url), this.#nextProxy(url)]
    const isDirect = hasLlmh(url)
    const open = (): void => void client.write('HTTP/1.1 200 OK\r\n\r\n')
    client.unshift(head)
    // Only a header gets past a server without llmh, so the requests in this tunnel are read as any others.
    if (token !== undefined && !isDirect && this.surroundings.front?.protocol === 'http:') {
      open()
      return void this.#server.emit('connection', client)
    }
    if (next !== undefined) {
      const refusal =
        isProviderOrigin(url, currentScope()!.settings) &&
        refuseUnreplayable('socket', { traffic: 'llm', scope: currentScope()! }, { method: 'CONNECT', url })
      if (refusal) return void client.destroy()
      const proxy = connect(next.port, next.host)
      proxy.write(headOf(incoming, [...headersOf(incoming, undefined), ...next.headers]))
      return couple(client, proxy)
    }
    const dial = (): Socket => connect({ host: hostOf(url), port: portOf(url), noDelay: true })
    const server = token === undefined ? dial() : withoutScope(dial)
    server.on('error', () => client.destroy())
    server.once('connect', () => {
      if (isDirect) markConnection(server, token)
      if (isDirect) this.#tunnels.add(server.once('close', () => this.#tunnels.delete(server)))
      open()
      couple(client, server)
    })
  }

  #upgrade(incoming: IncomingMessage, client: Socket, head: Buffer): void {
    const url = new URL(incoming.url!, `http://${incoming.headers.host}`)
    const server = connect({ host: hostOf(url), port: portOf(url), noDelay: true })
    server.write(headOf(incoming, headersOf(incoming, this.#tokenAt(url))))
    client.unshift(head)
    couple(client, server)
  }
}

function headOf({ method, url }: IncomingMessage, headers: string[]): string {
  return `${method} ${url} HTTP/1.1\r\n${headers.map((each, at) => each + (at % 2 ? '\r\n' : ': ')).join('')}\r\n`
}
