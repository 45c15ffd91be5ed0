import type { Socket } from 'node:net'
import { Duplex } from 'node:stream'
import { sleep } from '../base/clock.ts'

/** One end of a connection in memory, with what HTTP clients and servers ask of a socket. */
class MemorySocket extends Duplex {
  peer!: MemorySocket
  connecting = false
  timeout = 0
  #idle?: AbortController
  #drained?: () => void

  override _read(): void {
    const drained = this.#drained
    this.#drained = undefined
    drained?.()
  }

  override _write(chunk: Buffer, _encoding: string, done: () => void): void {
    // Node's parsers are not re-entrant, so bytes never arrive inside the call that wrote them.
    process.nextTick(() => {
      this.#restartTimer()
      this.peer.#restartTimer()
      if (this.peer.destroyed || this.peer.readableEnded || this.peer.push(chunk)) done()
      else this.peer.#drained = done
    })
  }

  override _final(done: () => void): void {
    this.peer.push(null)
    done()
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#idle?.abort()
    this._read()
    process.nextTick(() => this.peer.push(null))
    done(error)
  }

  #restartTimer(): void {
    this.#idle?.abort()
    if (this.timeout <= 0 || this.destroyed) return
    const { signal } = (this.#idle = new AbortController())
    void sleep(this.timeout, signal).then(() => signal.aborted || this.emit('timeout'))
  }

  setTimeout(ms: number, listener?: () => void): this {
    this.timeout = ms
    this.#restartTimer()
    return listener ? this.once('timeout', listener) : this
  }

  address = (): object => ({})
  setNoDelay = (): this => this
  setKeepAlive = (): this => this
  ref = (): this => this
  unref = (): this => this
}

/** Two sockets joined in memory: the client's, and that of a server in this process. */
export function socketPair(): [Socket, Socket] {
  const [client, server] = [
    new MemorySocket({ allowHalfOpen: false }),
    new MemorySocket({ allowHalfOpen: false }),
  ]
  client.peer = server
  server.peer = client
  return [client, server] as unknown as [Socket, Socket]
}
