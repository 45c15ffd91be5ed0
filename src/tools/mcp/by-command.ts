// A framework that builds its own stdio transport leaves nothing to wrap. So the process that it starts is stood in
// for: what it writes there goes through `recordMcp`, which starts the real one only when a message has to go out.
import type { ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { nextTurn } from '../../base/clock.ts'
import { LlmhError, messageOf } from '../../base/errors.ts'
import { isJsonObject, stringifyJson, tryParseJson } from '../../base/json/json.ts'
import { printable } from '../../base/terminal/printable.ts'
import { currentScope } from '../../scope/current-scope.ts'
import { scopeState } from '../../scope/scope.ts'
import { isRequest, type Message } from './messages.ts'
import { recordMcp } from './record-mcp.ts'
import type { Transport } from './transport-link.ts'

/** What every function of `child_process` makes of its arguments. */
export interface Launch {
  file?: string
  args?: string[]
  envPairs?: string[]
  stdio?: unknown
}

const isPiped = ({ stdio = 'pipe' }: Launch, stream: number): boolean =>
  ['pipe', 'overlapped'].includes(((Array.isArray(stdio) ? stdio[stream] : stdio) ?? 'pipe') as string)

/** The name that `mcpCommands` gives this process, if it does. */
export function mcpServerOf(launch: Launch): string | undefined {
  const commands = Object.entries(currentScope()?.settings.config.mcpCommands ?? {})
  if (commands.length === 0 || !isPiped(launch, 0) || !isPiped(launch, 1)) return undefined
  const line = (launch.args ?? []).join(' ').replaceAll('\\', '/')
  return commands.find(([, part]) =>
    typeof part === 'string' ? line.includes(part) : line.search(part) >= 0,
  )?.[0]
}

/** Takes pieces of a stream, and hands on each message. Like a client, it passes over other lines. */
function readingMessages(take: (message: Message) => void): (chunk: Buffer) => void {
  const decoder = new TextDecoder()
  let rest = ''
  return (chunk) => {
    const lines = (rest + decoder.decode(chunk, { stream: true })).split('\n')
    rest = lines.pop()!
    for (const message of lines.map((line) => tryParseJson(line)).filter(isJsonObject)) take(message)
  }
}

const lineOf = (message: Message): string => `${stringifyJson(message)}\n`

/** By name: the command lines of the servers that a scope has running. */
const running = scopeState('mcp-commands', () => new Map<string, string>())

/** A recording holds only the name, so two servers under one would get each other's answers. Gives the function that frees it. */
function takeName(name: string, { args = [] }: Launch): () => void {
  const [scope, line] = [currentScope()!, args.join(' ')]
  const lines = running.of(scope)
  if ((lines.get(name) ?? line) !== line) {
    const message = `"${printable(name)}" in mcpCommands fits two servers that run at once. Give each a name, with a part of its command that the other lacks.`
    throw scope.miss(new LlmhError('LLMH_BAD_CONFIG', message))
  }
  lines.set(name, line)
  return () => lines.delete(name)
}

/** Makes `standIn` behave as the process that `start` would have made of it. */
export function standInForServer(
  standIn: ChildProcess,
  name: string,
  launch: Launch,
  start: (child: ChildProcess) => unknown,
): number {
  const { PassThrough, Writable } = process.getBuiltinModule('node:stream')
  const [stdout, stderr] = [new PassThrough(), isPiped(launch, 2) ? new PassThrough() : null]
  const freeName = takeName(name, launch)
  let server: ChildProcess | undefined
  const real: Transport = {
    async start() {
      const started = (server = new (process.getBuiltinModule('node:child_process').ChildProcess)())
      start(started)
      started.stdin?.on('error', (error) => real.onerror?.(error))
      started.stdout?.on(
        'data',
        readingMessages((message) => real.onmessage?.(message)),
      )
      if (stderr !== null) started.stderr?.pipe(stderr, { end: false })
      await once(started, 'spawn')
      started.once('close', () => real.onclose?.())
    },
    send: async (message) => void server?.stdin?.write(lineOf(message)),
    async close() {
      if (server?.pid === undefined || server.exitCode !== null || server.signalCode !== null) return
      server.stdin?.end()
      await once(server, 'exit')
    },
  }
  const transport = recordMcp(name, real)
  transport.onmessage = (message) => stdout.write(lineOf(message))
  transport.onclose = () => {
    freeName()
    const exitCode = server?.exitCode ?? 0
    Object.assign(standIn, { exitCode })
    stdout.end()
    stderr?.end()
    standIn.emit('exit', exitCode, null)
    void nextTurn().then(() => standIn.emit('close', exitCode, null))
  }
  // A write is passed on at once, and so as the test that makes it.
  const read = readingMessages((message) => {
    transport.send(message).catch((error: unknown) => {
      if (isRequest(message))
        stdout.write(
          lineOf({ jsonrpc: '2.0', id: message.id!, error: { code: -32_603, message: messageOf(error) } }),
        )
    })
  })
  const stdin = new Writable({
    write(chunk: Buffer, _encoding, done) {
      read(chunk)
      done()
    },
    final: (done) => done(void transport.close()),
  })
  function kill(signal?: NodeJS.Signals | number): boolean {
    server?.kill(signal)
    void transport.close()
    return Object.assign(standIn, { killed: true }).killed
  }
  // Its handle would keep this process alive, and has no process to wait for.
  ;(Reflect.get(standIn, '_handle') as { close(): void }).close()
  Object.assign(standIn, {
    _handle: null,
    stdin,
    stdout,
    stderr,
    stdio: [stdin, stdout, stderr],
    kill,
    spawnfile: launch.file,
    spawnargs: launch.args,
  })
  process.nextTick(() => standIn.emit('spawn'))
  return 0
}
