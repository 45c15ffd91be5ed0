import assert from 'node:assert/strict'
import { test } from 'node:test'
import zlib from 'node:zlib'
import { expectExit } from '../support/project.ts'
import { completion, completionEvents, RECORD } from '../support/upstream.ts'
import { pinnedProject, startProviderHosts } from '../network/provider-hosts.ts'

const COMPRESSORS = {
  gzip: zlib.gzipSync,
  br: zlib.brotliCompressSync,
  deflate: zlib.deflateSync,
  ...('zstdCompressSync' in zlib ? { zstd: zlib.zstdCompressSync } : {}),
}

function script() {
  let proceed
  return async (request, response) => {
    const said = { text: 'Hello there', toolCalls: undefined }
    const prompt = request.json?.messages?.[0].content
    if (request.url === '/next') proceed()
    if (prompt in COMPRESSORS) {
      response.writeHead(200, { 'content-type': 'application/json', 'content-encoding': prompt })
      return response.end(COMPRESSORS[prompt](JSON.stringify(completion(request, said))))
    }
    if (prompt !== 'in step') return undefined
    const [first, ...rest] = completionEvents(request, said)
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write(first)
    await new Promise((resolve) => (proceed = resolve))
    return response.end(rest.join(''))
  }
}

test('fetch, node:https, node:http2 and undici record and replay alike', async (t) => {
  const hosts = await startProviderHosts(t, script())
  const project = pinnedProject(hosts, ['transports.js'])
  const env = { CODINGS: Object.keys(COMPRESSORS).join(',') }
  expectExit(await project.run('transports.js', { ...RECORD, ...env }), 0)
  const files = (pattern) => project.list('cassettes').filter((name) => pattern.test(name))

  await t.test('each call is stored once', () => {
    const calls = hosts.requests.filter(({ url }) => url !== '/next')
    assert.equal(project.recorded().match(/^ {2}- request:/gm).length, calls.length)
  })

  await t.test('compressed bodies are stored as readable text, and sent as they were', () => {
    assert.ok(files(/reads-a-reply/).length >= 12)
    for (const name of files(/reads-a-reply/)) assert.match(project.read(name), /content: Hello there/)
    for (const name of files(/compressed-request/))
      assert.match(project.read(name), /content: a packed prompt/)
    assert.doesNotMatch(project.recorded(), /content-encoding/)
    const packed = hosts.requests.filter(({ headers }) => headers['content-encoding'] === 'gzip')
    assert.equal(packed.filter(({ body }) => zlib.gunzipSync(body).includes('a packed prompt')).length, 4)
  })

  await t.test('a call on a shared connection is filed under the test that made it', () => {
    assert.equal(files(/files-call/).length, 20)
    for (const name of files(/files-call/)) {
      assert.deepEqual(project.read(name).match(/(?<=content: call )\w+/g), [
        /files-call-([a-z]+)/.exec(name)[1],
      ])
    }
  })

  await t.test("the cassette holds the provider's URL, and nothing of the proxy", () => {
    const login = `Basic ${btoa('me:proxy-password')}`
    assert.deepEqual(hosts.tunnels, Array(2).fill({ target: 'api.openai.com:443', login }))
    const cassette = project.read(files(/a-proxy/)[0])
    assert.match(cassette, /api\.openai\.com/)
    assert.doesNotMatch(cassette, new RegExp(`proxy-password|${login}|127\\.0\\.0\\.1`))
  })

  await t.test('replay opens no connection', async () => {
    assert.deepEqual(files(/left-alone/), [])
    const connections = hosts.connections
    expectExit(await project.run('transports.js', env), 0)
    assert.equal(hosts.connections, connections)
  })
})

test('clients that were built before llmh started do not escape', async (t) => {
  const hosts = await startProviderHosts(t)
  const project = pinnedProject(hosts, ['late-start.js'])
  expectExit(await project.run('late-start.js', RECORD, []), 0)
  assert.equal(hosts.requests.splice(0).length, 5)
  const connections = hosts.connections
  expectExit(await project.run('late-start.js', {}, []), 0)
  assert.deepEqual(
    hosts.requests.map(({ json }) => json.messages[0].content),
    ['outside'],
  )
  assert.equal(hosts.connections, connections + 1)
})

for (const MOCKS of ['msw', 'nock']) {
  test(`the user's own ${MOCKS} wins, whichever started first, and llmh takes the rest`, async (t) => {
    const hosts = await startProviderHosts(t)
    const project = pinnedProject(hosts, ['user-mocks.js'])
    for (const FIRST of ['llmh', 'mocks']) {
      expectExit(await project.run('user-mocks.js', { ...RECORD, MOCKS, FIRST }, []), 0)
      assert.equal(hosts.requests.splice(0).length, 4)
      assert.doesNotMatch(project.recorded(), /mock me/)
      const connections = hosts.connections
      expectExit(await project.run('user-mocks.js', { MOCKS, FIRST }, []), 0)
      assert.equal(hosts.connections, connections)
    }
  })
}
