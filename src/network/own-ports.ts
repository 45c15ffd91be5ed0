import type { Server } from 'node:net'
import { currentScope } from '../scope/current-scope.ts'
import { serveAsSender } from './own-requests.ts'
import { patch } from './patch.ts'

const PORTS_VARIABLE = 'LLMH_INTERNAL_OWN_PORTS'

const servers = new Set<Server>()
const parentPorts = process.env[PORTS_VARIABLE]?.split(',').map(Number) ?? []

function listeningPorts(): number[] {
  return [...servers].flatMap((server) => {
    const address = server.address()
    return typeof address === 'object' && address !== null ? address.port : []
  })
}

/** A worker or a child process that a test starts may be pointed at the test's fake server. */
function tellChildren(): void {
  const ports = [...parentPorts, ...listeningPorts()]
  if (ports.length > 0) process.env[PORTS_VARIABLE] = ports.join()
  else delete process.env[PORTS_VARIABLE]
}

/** Keeps track of the servers of this process, those that listen already included. */
export function watchOwnPorts(): void {
  const net = process.getBuiltinModule('node:net')
  const remember = (server: Server): void => {
    if (servers.has(server)) return
    servers.add(server)
    serveAsSender(server)
    server.prependOnceListener('listening', tellChildren)
    server.once('close', () => {
      servers.delete(server)
      tellChildren()
    })
  }
  const { _getActiveHandles } = process as { _getActiveHandles?: () => unknown[] }
  for (const handle of _getActiveHandles?.() ?? []) if (handle instanceof net.Server) remember(handle)
  patch<(this: Server, ...args: unknown[]) => Server>(
    net.Server.prototype,
    'listen',
    (listen) =>
      function (...args) {
        remember(this)
        const server = listen.apply(this, args)
        // With no host to look up, it has its port at once.
        tellChildren()
        return server
      },
  )
}

export function isLoopback({ hostname }: URL): boolean {
  return /^(?:(?:.+\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\])$/.test(hostname)
}

export function portOf(url: URL): number {
  return Number(url.port || (url.protocol === 'https:' ? 443 : 80))
}

function isThisMachine(url: URL): boolean {
  if (isLoopback(url)) return true
  const os = process.getBuiltinModule('node:os')
  const addresses = Object.values(os.networkInterfaces()).flatMap((each) => each ?? [])
  return (
    url.hostname === os.hostname().toLowerCase() ||
    addresses.some(({ address }) => url.hostname === address || url.hostname === `[${address}]`)
  )
}

/** Whether `url` leads to a server of the test's process: a fake provider, or the application under test. */
export function isOwnPort(url: URL): boolean {
  const port = portOf(url)
  const isParents = parentPorts.includes(port) && currentScope()?.isChild === true
  return (isParents || listeningPorts().includes(port)) && isThisMachine(url)
}
