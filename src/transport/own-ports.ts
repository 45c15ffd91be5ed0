import type { Server } from 'node:net'
import { serveAsSender } from './own-requests.ts'
import { patch } from './patch.ts'

const servers = new Set<Server>()

/** Keeps track of the servers of this process, those that listen already included. */
export function watchOwnPorts(): void {
  const net = process.getBuiltinModule('node:net')
  const remember = (server: Server): void => {
    if (servers.has(server)) return
    servers.add(server)
    serveAsSender(server)
    server.once('close', () => servers.delete(server))
  }
  const { _getActiveHandles } = process as { _getActiveHandles?: () => unknown[] }
  for (const handle of _getActiveHandles?.() ?? []) if (handle instanceof net.Server) remember(handle)
  patch<(this: Server, ...args: unknown[]) => Server>(
    net.Server.prototype,
    'listen',
    (listen) =>
      function (...args) {
        remember(this)
        return listen.apply(this, args)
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

/** Whether `url` leads to a server in this process: a fake provider, or the application under test. */
export function isOwnPort(url: URL): boolean {
  for (const server of servers) {
    const address = server.address()
    if (typeof address === 'object' && address?.port === portOf(url)) return isThisMachine(url)
  }
  return false
}
