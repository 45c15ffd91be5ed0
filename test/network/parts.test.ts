import assert from 'node:assert/strict'
import { resolve, sep } from 'node:path'
import { Readable } from 'node:stream'
import { test } from 'node:test'
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib'
import fc from 'fast-check'
import { decodeReply, decodeRequest } from '../../src/network/compression.ts'
import { cassetteName } from '../../src/network/proxy/open-cassettes.ts'
import { isListed } from '../../src/network/traffic.ts'

const SEEDED = { seed: 1, numRuns: 100 }

const codings = fc.constantFrom(
  ['gzip', gzipSync],
  ['BR', brotliCompressSync],
  ['deflate', deflateSync],
  ['deflate', deflateRawSync],
)

test('a body comes back equal through any stack of codings, however it is cut into chunks', async () => {
  const property = fc.asyncProperty(
    fc.uint8Array(),
    fc.array(codings, { maxLength: 2 }),
    fc.nat(20),
    async (plain, stack, cut) => {
      const packed = stack.reduce((bytes, [, compress]) => compress(bytes), Buffer.from(plain))
      const headers = new Headers({ 'content-encoding': stack.map(([name]) => name).join(', ') })
      assert.deepEqual([...decodeRequest(headers, packed).body], [...plain])
      const reply = decodeReply(
        { status: 200, headers },
        Readable.from([packed.subarray(0, cut + 1), packed.subarray(cut + 1)]),
      )
      assert.deepEqual([...new Uint8Array(await reply.arrayBuffer())], [...plain])
    },
  )
  await fc.assert(property, SEEDED)
})

test('a compressed reply that is cut short fails, and a request that cannot be decoded stays whole', async () => {
  const headers = new Headers({ 'content-encoding': 'gzip' })
  const cut = gzipSync('Hello there').subarray(0, 15)
  await assert.rejects(decodeReply({ status: 200, headers }, Readable.from([cut])).text())
  assert.equal(decodeRequest(headers, cut).body, cut)
})

test("no client's name for a cassette leads out of the folder", () => {
  const pieces = fc.array(fc.constantFrom('a', '.', '..', '/', '\\', ':', 'C:', 'CON', ' ', '\0', '.yaml'))
  const property = fc.property(pieces, (given) => {
    let name
    try {
      name = cassetteName(given.join(''))
    } catch (error) {
      return assert.equal(error.code, 'LLMH_BAD_NAME')
    }
    assert.ok(resolve('cassettes', name).startsWith(resolve('cassettes') + sep))
    assert.doesNotMatch(name, /[\\:\p{Cc}]|(?:^|\/)CON(?:\/|$)/u)
  })
  fc.assert(property, { ...SEEDED, numRuns: 500 })
})

test('a listed host matches by name, port and subdomain', () => {
  const cases = [
    ['gateway.test', 'https://gateway.test:8443', true],
    ['gateway.test:443', 'https://gateway.test', true],
    ['gateway.test:80', 'https://gateway.test', false],
    ['gateway.test', 'https://my-gateway.test', false],
    ['*.gateway.test', 'https://eu.gateway.test', true],
    ['*.gateway.test', 'https://mygateway.test', false],
    ['[::1]:4000', 'http://[::1]:4000', true],
    ['[::1]', 'http://[::1]:4000', true],
  ] as const
  for (const [entry, url, expected] of cases)
    assert.equal(isListed([entry], new URL(url)), expected, `${entry} ${url}`)
})
