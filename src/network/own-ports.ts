import { renameSync, writeFileSync } from 'node:fs'
import type { Server } from 'node:net'
import { join } from 'node:path'
import { readText } from '../base/files/read-text.ts'
import { sharedState } from '../base/shared-state.ts'
import { currentScope } from '../scope/current-scope.ts'
import { parentLinkOf } from '../scope/parent-link.ts'
import { serveAsSender } from './own-requests.ts'
import { patch } from './patch.ts'

const PORTS_FILE = 'ports'

const state = sharedState('own-ports', (): { servers: Set<Server>; folder?: string } => ({
  servers: new Set(),
}))
const { servers } = state

export function listeningPorts(): number[] {
  return [...servers].flatMap((server) => {
    const address = server.address()
    return typeof address === 'object' && address !== null ? address.port : []
  })
}

/** A worker or a child process that a test starts may be pointed at the test's fake server. */
function tellChildren(): void {
  if (state.folder === undefined) return
  const path = join(state.folder, PORTS_FILE)
  try {
    // A child that is running already must never read half of it.
    writeFileSync(`${path}.next`, listeningPorts().join())
    renameSync(`${path}.next`, path)
  } catch {
    // The test may have emptied the temporary folder, which is no reason for its server not to listen.
  }
}

/** Keeps a list of this process's ports in `folder`, for its children. */
export function publishPortsIn(folder: string | undefined): void {
  state.folder = folder
  tellChildren()
}

export function portsPublishedIn(folder: string): number[] {
  return readText(join(folder, PORTS_FILE))?.split(',').map(Number) ?? []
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

export function isThisMachine(url: URL): boolean {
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
  const scope = currentScope()
  const isParents = (): boolean => (scope && parentLinkOf(scope))?.ports().includes(port) ?? false
  return (listeningPorts().includes(port) || isParents()) && isThisMachine(url)
}

/** The same for the path of a Unix socket. */
export function isOwnSocket(path: string | undefined): boolean {
  return Boolean(path) && [...servers].some((server) => server.address() === path)
}
