// One scripted server on loopback that stands in for every provider's own host. No reply here came from a model.
import { execFileSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { createServer } from 'node:http'
import { createSecureServer, createServer as createHttp2Server } from 'node:http2'
import { connect } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { createProject } from '../support/project.ts'
import { say } from './scripted-replies.ts'

const NAMES = [
  'api.openai.com',
  'api.anthropic.com',
  'api.mistral.ai',
  '*.googleapis.com',
  '*.openai.azure.com',
  'login.microsoftonline.com',
  'bedrock-runtime.us-east-1.amazonaws.com',
  'tiktoken.pages.dev',
  '*.example.test',
]

let certificate

function makeCertificate() {
  const folder = mkdtempSync(join(tmpdir(), 'llmh-tls-'))
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }))
  const [key, cert] = [join(folder, 'key.pem'), join(folder, 'cert.pem')]
  const request =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=llmh-tests'
  const names = `subjectAltName=${NAMES.map((name) => `DNS:${name}`).join(',')}`
  execFileSync('openssl', [...request.split(' '), '-addext', names, '-keyout', key, '-out', cert], {
    stdio: 'pipe',
  })
  return { path: cert, key: readFileSync(key), cert: readFileSync(cert) }
}

/**
 * Starts the server over TLS, plain HTTP and plain HTTP/2, and a CONNECT proxy that leads only to it.
 * `answer(request, response)` writes the response and returns it, or leaves it to the script.
 */
export async function startProviderHosts(t, answer = (_request, _response): unknown => undefined) {
  certificate ??= makeCertificate()
  const begun = new Set()
  /** Resolves once a request for `url` has begun, however long its body takes. */
  const started = async (url) => {
    while (!begun.delete(url)) await setTimeout(5)
  }
  const hosts = { requests: [], tunnels: [], connections: 0, env: {}, started }
  const handle = async (incoming, response) => {
    begun.add(incoming.url)
    const body = Buffer.concat(await incoming.toArray().catch(() => []))
    const { method, url, headers } = incoming
    const isJson =
      /json/.test(headers['content-type'] ?? '') && !headers['content-encoding'] && body.length > 0
    const host = headers[':authority'] ?? headers.host
    const request = {
      method,
      host,
      url,
      headers,
      body,
      json: isJson ? JSON.parse(body.toString()) : undefined,
    }
    Object.assign(request, { number: hosts.requests.push(request) })
    if ((await answer(request, response)) === undefined) say(request, response)
  }
  const listen = async (server) => {
    const sockets = new Set<import('node:net').Socket>()
    server.on('connection', (socket) => {
      hosts.connections++
      sockets.add(socket.on('error', () => {}))
    })
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve))
    t.after(() => {
      for (const socket of sockets) socket.destroy()
      server.close()
    })
    return String(server.address().port)
  }
  const tls = await listen(createSecureServer({ ...certificate, allowHTTP1: true }, handle))
  const plain = createServer(handle).on('upgrade', (incoming, socket) => {
    hosts.requests.push({ url: incoming.url, upgrade: true })
    socket.end('HTTP/1.1 418 Reached\r\n\r\n')
  })
  const proxy = createServer().on('connect', (incoming, socket) => {
    hosts.tunnels.push({ target: incoming.url, login: incoming.headers['proxy-authorization'] })
    const onward = connect(Number(tls), '127.0.0.1', () => socket.write('HTTP/1.1 200 OK\r\n\r\n'))
    socket.pipe(onward.on('error', () => {})).pipe(socket)
    socket.on('close', () => onward.destroy())
  })
  hosts.env = {
    NODE_EXTRA_CA_CERTS: certificate.path,
    TLS_PORT: tls,
    PLAIN_PORT: await listen(plain),
    H2C_PORT: await listen(createHttp2Server(handle)),
    PROXY_PORT: await listen(proxy),
  }
  return hosts
}

export function fixture(name) {
  return readFileSync(new URL(`fixtures/${name}`, import.meta.url), 'utf8')
}

/** A project whose `run(file)` is one test process, with every connection pinned to `hosts`. */
export function pinnedProject(hosts, names, files = {}) {
  const fixtures = Object.fromEntries(['pin.js', 'calls.js', ...names].map((name) => [name, fixture(name)]))
  const project = createProject({ ...fixtures, ...files }, hosts.env)
  return Object.assign(project, {
    run: (file, env = {}, flags = ['--import', 'llmh/register']) =>
      project.node(['--test-reporter=spec', '--import', './pin.js', ...flags, file], env),
    /** All that was recorded, as one text. */
    recorded: () => project.list('cassettes').map(project.read).join('\n'),
  })
}
