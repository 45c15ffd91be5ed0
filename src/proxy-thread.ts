// The proxy for a test's children, in a thread, since `spawnSync` blocks the test's own. No entry point of the package.
// The test waits for the port and most children ask no model, so the rest of llmh loads only with the first request.
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { workerData } from 'node:worker_threads'

const port = workerData as Int32Array
const loaded = (): Promise<typeof import('./runners/processes/child-proxy.ts')> =>
  import('./runners/processes/child-proxy.ts')

const server = createServer(
  { requestTimeout: 0 },
  (incoming, outgoing) => void loaded().then(({ answerChild }) => answerChild(incoming, outgoing)),
)
server.on('upgrade', (_incoming, socket) => {
  socket.on('error', () => {})
  // It fails no test, since the client may go on without a WebSocket.
  void loaded().then(({ refuseUpgrade }) => refuseUpgrade(socket))
})
server.listen(0, '127.0.0.1', () => {
  Atomics.store(port, 0, (server.address() as AddressInfo).port)
  Atomics.notify(port, 0)
})
