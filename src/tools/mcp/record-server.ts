// The Agents SDK builds a server's transport where nobody can wrap it, so its methods are recorded instead.
import { currentScope } from '../../scope/current-scope.ts'

export interface McpServer {
  connect(): Promise<void>
  close(): Promise<void>
  listTools(): Promise<unknown>
  callTool: (...args: never[]) => Promise<unknown>
}

type Method = (...args: unknown[]) => Promise<unknown>

const toolCall = (name: unknown, given: unknown): [string, unknown] => [
  'tools/call',
  { name, arguments: given ?? {} },
]

/** The MCP request that each method makes. */
const REQUESTS = new Map<unknown, (...args: unknown[]) => [method: string, params: unknown]>([
  ['callTool', toolCall],
  ['callToolResult', toolCall],
  ['listTools', () => ['tools/list', undefined]],
  ['listResources', (params) => ['resources/list', params]],
  ['listResourceTemplates', (params) => ['resources/templates/list', params]],
  ['readResource', (uri) => ['resources/read', { uri }]],
])

/** In a test, the server is connected only once a call must really reach it. */
export function recordServer<Server extends McpServer>(name: string, server: Server): Server {
  let connection: Promise<void> | undefined
  const connect = (): Promise<void> => (connection ??= server.connect())
  const own: Partial<McpServer> = {
    connect: async () => (currentScope() === undefined ? connect() : undefined),
    async close() {
      const wasConnected = connection !== undefined
      connection = undefined
      if (wasConnected) await server.close()
    },
  }
  return new Proxy(server, {
    get(real, key) {
      const member: unknown = Reflect.get(Object.hasOwn(own, key) ? own : real, key)
      if (typeof member !== 'function') return member
      const [method, requestOf] = [member.bind(real) as Method, REQUESTS.get(key)]
      if (requestOf === undefined) return method
      return async (...args: unknown[]) => {
        const run = (): Promise<unknown> => connect().then(() => method(...args))
        const scope = currentScope()
        if (scope === undefined) return run()
        const { askServer } = await scope.load(import('./ask-server.ts'))
        return askServer(scope, name, requestOf(...args), run)
      }
    },
  })
}
