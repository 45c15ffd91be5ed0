// Carries a request's test across processes, in both directions: one process may be a server and ask another.
import type { IncomingMessage } from 'node:http'
import type { Server, Socket } from 'node:net'
import { messageOf } from '../../base/errors.ts'
import {
  announceServer,
  hasLlmh,
  markConnection,
  TOKEN_HEADER,
  tokenOfConnection,
} from '../../network/local-servers.ts'
import { isThisMachine } from '../../network/own-ports.ts'
import { traceAcrossProcesses } from '../../network/own-requests.ts'
import { currentScope } from '../../scope/current-scope.ts'
import { warn } from '../../scope/failures.ts'
import { parentLinkOf } from '../../scope/parent-link.ts'
import { warnOfBareServer } from '../global-setup.ts'
import { isWebServer } from '../whole-run.ts'
import { testProcess } from './child-setup.ts'
import { servedTokens } from './linked-scope.ts'
import { tokenFor } from './server-calls.ts'

function onListen(server: Server): void {
  const address = server.address()
  const scope = currentScope()
  if (typeof address !== 'object' || address === null || scope === undefined || testProcess.runsTests())
    return
  try {
    server.once('close', announceServer(address.port))
  } catch (error) {
    warn(`Tests cannot find this server, so its calls will belong to none of them: ${messageOf(error)}`)
  }
}

function tokenOfSender({ remotePort = 0, remoteAddress = '' }: Socket): string | undefined {
  const scope = currentScope()
  if (scope === undefined) return undefined
  const served = servedTokens.find(scope)?.token
  const isTest = parentLinkOf(scope) === undefined && (testProcess.runsTests() || !scope.isShared)
  if (served === undefined && !isTest) return undefined
  const url = URL.parse(
    `http://${remoteAddress.includes(':') ? `[${remoteAddress}]` : remoteAddress}:${remotePort}`,
  )
  if (url === null || !isThisMachine(url)) return undefined
  if (hasLlmh(url)) return served ?? tokenFor(scope)
  if (scope.log.underWay(true).length === 0) warnOfBareServer(scope, url)
  return undefined
}

/** The application never sees the header, and so cannot pass it on. */
function takeHeader(request: IncomingMessage): string | undefined {
  const { headers, rawHeaders } = request
  const token = headers[TOKEN_HEADER] as string | undefined
  if (token === undefined) return undefined
  // Node works this out from the raw ones, and by their number as it was.
  delete request.headersDistinct?.[TOKEN_HEADER]
  delete headers[TOKEN_HEADER]
  rawHeaders.splice(
    rawHeaders.findIndex((name) => name.toLowerCase() === TOKEN_HEADER),
    2,
  )
  return token
}

/** From now on, a server with llmh works for the test whose request it handles. */
export function watchServers(): void {
  traceAcrossProcesses({
    onListen,
    onSend: (socket) => markConnection(socket, tokenOfSender(socket)),
    onRequest(request, reply, serve) {
      const header = takeHeader(request)
      const token = testProcess.runsTests() ? undefined : (header ?? tokenOfConnection(request.socket))
      // Playwright's own check of whether the server is up names no client.
      const isOfTest = isWebServer() && /^(?:Mozilla|Playwright)\//.test(request.headers['user-agent'] ?? '')
      if (token === undefined && !isOfTest) return false
      void import('./serve-test.ts').then(({ serveTest, serveUnknown }) =>
        token === undefined ? serveUnknown(reply, serve) : serveTest(token, reply, serve),
      )
      return true
    },
  })
}
