import { once } from 'node:events'
import type { Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import { codeOf, LlmhError, messageOf } from '../base/errors.ts'

/** Listens on loopback alone, and gives the port. */
export async function listen(server: Server, port: number): Promise<number> {
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening')
  } catch (error) {
    const cause = codeOf(error) === 'EADDRINUSE' ? 'it is in use' : messageOf(error)
    throw new LlmhError(
      'LLMH_PORT_BUSY',
      `Cannot listen on port ${port}: ${cause}. Choose another with --port, or 0 for any free one.`,
    )
  }
  return (server.address() as AddressInfo).port
}
