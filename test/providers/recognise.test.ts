// These functions only look at URLs. Nothing here connects.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { hideAccountIds } from '../../src/providers/account-ids.ts'
import { buildRequest, credentialHeaders, modelOf, withModel } from '../../src/providers/build-request.ts'
import { isLlmRequest, isProviderUrl, isTokenExchange } from '../../src/providers/recognise.ts'
import { answerHeaders, endpointOf } from '../../src/providers/request-identity.ts'

function setEnvironment(t, values) {
  const real = process.env
  process.env = values
  t.after(() => (process.env = real))
}

test("an application's own routes are not LLM traffic", () => {
  const messages = [{ role: 'user', content: 'Hi' }]
  const own: [string, object][] = [
    ['/api/chat', { messages }],
    ['/api/chat', { id: 'c1', model: 'm', messages, trigger: 'submit-message' }],
    ['/api/chat', { model: 'm', stream: true, messages: [{ role: 'user', parts: [] }] }],
    ['/api/chat', { model: 'm', messages, userId: 7 }],
    ['/v1/messages', { to: '+1555', text: 'Hi' }],
    ['/surveys/1/responses', { input: 'yes' }],
    ['/v1/models/iris:predict', { instances: [] }],
    ['/model/7/invoke', {}],
  ]
  for (const [path, body] of own)
    assert.equal(isLlmRequest('POST', `http://app.test${path}`, body), false, path)
})

test('all of a provider host or a base URL is LLM traffic, and nothing beside it', (t) => {
  setEnvironment(t, {
    OPENAI_BASE_URL: 'http://gw.test/llm/',
    OLLAMA_HOST: 'box.test:5000',
    ANTHROPIC_BASE_URL: '::',
  })
  const inside = [
    'https://eu.api.openai.com/v1/files',
    'https://api.anthropic.com/v1/models',
    'http://gw.test/llm/batches',
    'http://box.test:5000/api/tags',
  ]
  const outside = [
    'https://api.openai.com.example.test/',
    'https://openrouter.ai/docs',
    'http://gw.test/llm2',
    'http://gw.test:81/llm',
  ]
  assert.deepEqual([...inside, ...outside].filter(isProviderUrl), inside)
})

test('token exchanges are known', () => {
  const tokens = [
    'https://oauth2.googleapis.com/token',
    'https://api.anthropic.com/v1/oauth/token',
    'https://login.microsoftonline.com/tenant/oauth2/v2.0/token',
    'https://sts.eu-west-1.amazonaws.com/',
  ]
  const others = ['https://app.test/token', 'https://api.anthropic.com/v1/messages/count_tokens']
  assert.deepEqual([...tokens, ...others].filter(isTokenExchange), tokens)
})

test('paths share an endpoint exactly where they are the same call', () => {
  const arn = (region, account, id) =>
    encodeURIComponent(`arn:aws:bedrock:${region}:${account}:inference-profile/${id}`)
  const groups = [
    [
      '/v1/chat/completions',
      '/chat/completions/',
      '/chat/v1/chat/completions',
      '/v1/acct/gw/openai/chat/completions',
      '/models/chat/completions',
    ],
    ['/v1/completions'],
    ['/v1/fim/completions'],
    ['/openai/deployments/a/chat/completions', '/gw/openai/deployments/a/chat/completions'],
    ['/openai/deployments/b/chat/completions'],
    ['/models/org/a/v1/chat/completions'],
    ['/v1/messages', '/anthropic/v1/messages'],
    ['/v1/threads/a/messages'],
    ['/v1/threads/b/messages'],
    ['/v1/files', '/files', '/gw/v1beta/files'],
    ['/upload/v1beta/files'],
    ['/v1/vector_stores/a/files'],
    ['/v1/chat'],
    ['/v2/chat'],
    ['/v1/models/a:generateContent', '/v1beta/models/a%3AgenerateContent'],
    ['/v1/models/a:streamGenerateContent'],
    [
      '/v1/projects/p/locations/us/publishers/google/models/a:predict',
      '/v1beta1/projects/q/locations/eu/publishers/google/models/a:predict',
    ],
    [
      `/model/${arn('us-east-1', '111122223333', 'a')}/converse`,
      `/gw/model/${arn('eu-west-1', '444455556666', 'a')}/converse`,
    ],
    [`/model/${arn('us-east-1', '111122223333', 'b')}/converse`],
    ['/a/v1/run'],
    ['/b/v1/run'],
  ]
  const endpoints = groups.map((paths) => {
    const all = [...paths, ...paths.map(hideAccountIds)].map((path) => endpointOf(`http://a.test${path}`))
    assert.deepEqual([...new Set(all)], [all[0]])
    return all[0]
  })
  assert.deepEqual([...new Set(endpoints)], endpoints)
})

test('account ids are hidden, and ordinary words stay', () => {
  const texts = [
    'in organization org-AbCdEfGh1234567890AbCdEf on tokens',
    'Project `proj_AbCdEfGh1234567890AbCdEf` does not have access',
    'User: arn:aws:iam::123456789012:user/ci is not authorized',
    'Model `projects/shop-1234567/locations/us/publishers/x` not found',
    "for consumer 'project_number:123456789012'",
  ]
  for (const text of texts) assert.doesNotMatch(hideAccountIds(text), /1234567/)
  const words = 'org-wide user_location projects/readme proj_name'
  assert.equal(hideAccountIds(words), words)
})

test('only headers that change the answer count', () => {
  const headers = new Headers({
    'anthropic-beta': 'b, oauth-2025-04-20,a',
    'ai-language-model-id': 'm',
    'x-api-key': 'k',
  })
  assert.deepEqual(answerHeaders(headers), { 'ai-language-model-id': 'm', 'anthropic-beta': 'a,b' })
})

test('built requests are recognised, change their model, and name a missing key', (t) => {
  setEnvironment(t, {})
  const keys = {
    openai: 'OPENAI',
    anthropic: 'ANTHROPIC',
    gemini: 'GEMINI',
    mistral: 'MISTRAL',
    ollama: undefined,
  }
  for (const [provider, key] of Object.entries(keys)) {
    const request = buildRequest(provider, { model: 'a', prompt: 'Hi', maxTokens: 77 })
    assert.ok(isLlmRequest(request.method, request.url, request.json))
    assert.match(JSON.stringify(request.json), /"Hi".*:77/)
    assert.deepEqual([request, withModel(request, 'b:1')].map(modelOf), ['a', 'b:1'])
    if (key === undefined) continue
    assert.throws(() => credentialHeaders(request), {
      code: 'LLMH_NO_KEY',
      message: new RegExp(`${key}_API_KEY`),
    })
    process.env[`${key}_API_KEY`] = `dummy-${provider}`
    assert.match(Object.values(credentialHeaders(request)).join(), new RegExp(`dummy-${provider}`))
  }
  assert.throws(() => buildRequest('openai', { model: 'a', prompt: '', baseUrl: 'localhost:1' }), {
    code: 'LLMH_BAD_BASE_URL',
  })
})

test("a gateway in front of Mistral gets Mistral's key, not OpenAI's", (t) => {
  setEnvironment(t, { OPENAI_API_KEY: 'dummy-openai', MISTRAL_API_KEY: 'dummy-mistral' })
  const request = buildRequest('mistral', { model: 'a', prompt: '', baseUrl: 'http://gw.test' })
  assert.deepEqual(credentialHeaders(request, 'mistral'), { authorization: 'Bearer dummy-mistral' })
})
