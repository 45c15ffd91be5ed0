// A server and the tests that ask it may share no parent that has llmh. So they meet in a folder of the user's: a
// server leaves its port there, and a test a description of itself, under a token that its requests are known by.
import { existsSync, lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs'
import type { Socket } from 'node:net'
import { join } from 'node:path'
import { now } from '../base/clock.ts'
import { LlmhError } from '../base/errors.ts'
import { listFolder } from '../base/files/list-files.ts'
import { readJournal } from '../base/journal.ts'
import { isAlive, processId } from '../base/processes.ts'
import { sha256 } from '../base/sha256.ts'
import { sharedState } from '../base/shared-state.ts'
import { type ScopeState, scopeState } from '../scope/scope.ts'
import { isThisMachine, portOf } from './own-ports.ts'

/** For a request that passes a server without llmh, such as Vite's, on its way. Others are known by their connection. */
export const TOKEN_HEADER = 'x-llmh-test'

const TOKEN = /^\d+-\d+\.[\da-f]{24}$/

export interface LocalServer {
  process: string
  /** Its working folder. */
  folder: string
}

const state = sharedState('local-servers', () => ({
  folder: undefined as string | undefined,
  /** The files that go with this process. */
  written: new Set<string>(),
}))

function pathOf(name: string): string {
  state.folder ??= join(
    process.getBuiltinModule('node:os').tmpdir(),
    `llmh-servers-${process.getuid?.() ?? ''}`,
  )
  return join(state.folder, name)
}

/** Another user could have made the folder, to tell a server where to write. */
function isUsersOwn(): boolean {
  const status = lstatSync(pathOf(''), { throwIfNoEntry: false })
  return status !== undefined && status.isDirectory() && status.uid === (process.getuid?.() ?? status.uid)
}

function read<Value>(name: string): Value | undefined {
  const path = pathOf(name)
  const entry =
    existsSync(path) && isUsersOwn()
      ? readJournal<{ owner: string; value: Value }>(path)?.entries[0]
      : undefined
  return entry && isAlive(entry.owner) ? entry.value : undefined
}

function remove(name: string): void {
  if (state.written.delete(name)) rmSync(pathOf(name), { force: true })
}

/** It holds for as long as this process lives. */
function write(name: string, value: unknown): void {
  mkdirSync(pathOf(''), { recursive: true, mode: 0o700 })
  if (!isUsersOwn())
    throw new LlmhError(
      'LLMH_WRITE_FAILED',
      `${pathOf('')} belongs to another user. Delete it, or set TMPDIR to a folder of your own.`,
    )
  sharedState('local-servers-tidied', () => process.on('exit', () => state.written.forEach(remove)))
  state.written.add(name)
  writeFileSync(pathOf(name), `${JSON.stringify({ owner: processId(), value })}\n`)
}

const namesFrom = (start: string): string[] =>
  listFolder(pathOf('')).flatMap(({ name }) => (name.startsWith(start) ? name : []))

/** Gives the function that takes it back. */
export function announceServer(port: number): () => void {
  write(`port-${port}`, { process: processId(), folder: process.cwd() } satisfies LocalServer)
  // A server is mostly ended by a kill, and so the next one clears up.
  for (const name of namesFrom('')) {
    const owner = readJournal<{ owner: string }>(pathOf(name))?.entries[0]?.owner
    if (owner !== undefined && !isAlive(owner)) rmSync(pathOf(name), { force: true })
  }
  return () => remove(`port-${port}`)
}

/** The server with llmh that listens on this port of this machine. */
const serverAt = (port: number): LocalServer | undefined => read(`port-${port}`)

export const localServers = (): LocalServer[] =>
  namesFrom('port-').flatMap((name) => read<LocalServer>(name) ?? [])

const newToken = (): string =>
  `${processId()}.${process.getBuiltinModule('node:crypto').randomBytes(12).toString('hex')}`

/** Gives the token by which a server finds `test`. */
export function announceTest(test: object): string {
  const token = newToken()
  write(`test-${token}`, test)
  return token
}

export const withdrawTest = (token: string): void => remove(`test-${token}`)

/** A token may come from any request, and so is checked before it is part of a path. */
export const testOf = <Test>(token: string): Test | undefined =>
  TOKEN.test(token) ? read(`test-${token}`) : undefined

const tokens = new WeakMap<Socket, string | undefined>()

/** Says for which test the requests on a connected socket are from now on. */
export function markConnection(socket: Socket, token: string | undefined): void {
  if (tokens.get(socket) === token) return
  const name = `connection-${socket.localPort}-${socket.remotePort}`
  if (!tokens.has(socket)) socket.once('close', () => remove(name))
  tokens.set(socket, token)
  if (token === undefined) remove(name)
  else write(name, token)
}

/** For the server's end of a connection. */
export const tokenOfConnection = ({ remotePort, localPort }: Socket): string | undefined =>
  read(`connection-${remotePort}-${localPort}`)

/**
 * For a failure that no test answers for. Whichever process of the run ends next takes it, perhaps after the server's
 * own end. `run` is the runner's process, or the project's root where no test has said which run this is.
 */
export function leaveFailure(run: string, message: string): void {
  const name = `failure-${sha256(run).slice(0, 16)}.${newToken()}`
  write(name, { message, time: now() })
  state.written.delete(name)
}

export function takeFailures(run: string, since = 0): string[] {
  const names = isUsersOwn() ? namesFrom(`failure-${sha256(run).slice(0, 16)}.`) : []
  return names.flatMap((name) => {
    const left = readJournal<{ value: { message: string; time: number } }>(pathOf(name))?.entries[0]?.value
    rmSync(pathOf(name), { force: true })
    return left !== undefined && left.time >= since ? left.message : []
  })
}

/** Which addresses are the application's own, for a scope that talks to one. */
export const applications: ScopeState<{ has?: (url: URL) => boolean }> = scopeState(
  'applications',
  () => ({}),
)

export const hasLlmh = (url: URL): boolean => isThisMachine(url) && serverAt(portOf(url)) !== undefined
