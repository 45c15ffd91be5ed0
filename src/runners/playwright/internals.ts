// All that llmh knows of Playwright beyond its documented API.
import type { TestInfo } from '@playwright/test'

interface WebServer {
  url?: string
  port?: number
}

interface Internals {
  _currentHookType?: () => string | undefined
  _configInternal?: { webServers?: WebServer[] }
}

/** With this for `auto`, a fixture also runs around each `beforeAll` and `afterAll`. */
export const AROUND_HOOKS = 'all-hooks-included' as unknown as true

export const isSharedHook = (info: TestInfo): boolean =>
  (info as Internals)._currentHookType?.()?.endsWith('All') ?? false

/** The public config has none where there are several. */
export function webServersOf(info: TestInfo): WebServer[] {
  return (info as Internals)._configInternal?.webServers ?? [info.config.webServer ?? []].flat()
}
