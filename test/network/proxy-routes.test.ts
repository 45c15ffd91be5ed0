// These only work out addresses: nothing is sent.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { environmentFor, routesFor, targetOf } from '../../src/network/proxy/routes.ts'
import { createProject } from '../support/project.ts'

/** Where a client's call ends up, if it adds `path` to what the proxy puts in `variable`. */
function target(variable, path, env = {}, files = {}) {
  const settings = { root: createProject(files).dir, hosts: [], ignoreHosts: [] }
  const before = process.env
  process.env = env
  try {
    const routes = routesFor(settings, 4747)
    return targetOf(new URL(environmentFor(routes, 'http://proxy')[variable] + path), routes, settings).href
  } finally {
    process.env = before
  }
}

test("an Azure client's call never goes to OpenAI", () => {
  const azure = { AZURE_OPENAI_ENDPOINT: 'https://shop.openai.azure.com/' }
  for (const path of ['/deployments/d/embeddings?api-version=1', '/responses?api-version=1']) {
    for (const more of [{}, { OPENAI_BASE_URL: 'https://api.openai.com/v1' }]) {
      assert.equal(
        target('OPENAI_BASE_URL', path, { ...azure, ...more }),
        `https://shop.openai.azure.com/openai${path}`,
      )
      assert.throws(
        () => target('OPENAI_BASE_URL', path, more),
        /nothing was sent. Set AZURE_OPENAI_ENDPOINT/,
      )
    }
    const gateway = { ...azure, OPENAI_BASE_URL: 'https://gateway.example/az' }
    assert.equal(target('OPENAI_BASE_URL', path, gateway), `https://gateway.example/az${path}`)
  }
  assert.equal(target('OPENAI_BASE_URL', '/responses', azure), 'https://api.openai.com/v1/responses')
})

test('each variable leads to the host that the user gave it', () => {
  const env = { OPENAI_BASE_URL: 'https://one.example/v1', OPENAI_API_BASE: 'https://two.example/v1' }
  for (const [variable, base] of Object.entries(env)) assert.equal(target(variable, '/x', env), `${base}/x`)
  const local = { '.env.local': 'OPENAI_BASE_URL=https://local.example/v1' }
  assert.equal(target('OPENAI_BASE_URL', '/x', {}, local), 'https://local.example/v1/x')
})

test("Anthropic's version is added only where neither the client nor the base URL has one", () => {
  for (const path of ['/messages', '/v1/messages'])
    assert.equal(target('ANTHROPIC_BASE_URL', path), 'https://api.anthropic.com/v1/messages')
  const env = { ANTHROPIC_BASE_URL: 'https://gateway.example/claude' }
  assert.equal(target('ANTHROPIC_BASE_URL', '/messages', env), 'https://gateway.example/claude/messages')
})
