// Requests are recorded from the real SDKs, against a scripted server, and then sent again by llmh.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { GoogleGenAI } from '@google/genai'
import { createGateway, generateText } from 'ai'
import { captureRequest } from '../../src/cassette/capture.ts'
import { writeCassette } from '../../src/cassette/format/write-cassette.ts'
import { shown } from '../trial/support.ts'
import { retryAfter } from '../../src/models/sender.ts'
import { loadRun } from '../../src/drift/store/load-run.ts'
import { mergeRuns } from '../../src/drift/store/merge-runs.ts'
import { formatRunFile } from '../../src/drift/store/run-file.ts'
import { compareVersions, runCorpus, tryModel } from '../../src/index.ts'
import { buildRequest } from '../../src/providers/build-request.ts'
import { formatRuns } from '../../src/reports/drift/runs.ts'
import { createHiding } from '../../src/secrets/hiding.ts'
import { withAccount } from '../../src/trial/requests/account.ts'
import { createProject } from '../support/project.ts'
import { completion, message, sendJson, startUpstream } from '../support/upstream.ts'
import { corpusOf, LEXICAL } from './samples.ts'
import Anthropic from '@anthropic-ai/sdk'
import OpenAI, { AzureOpenAI } from 'openai'

process.env = {}
const messages = [{ role: 'user' as const, content: 'Hi' }]
const HELLO = { text: 'Hello', toolCalls: undefined }
const GEMINI = {
  candidates: [{ content: { role: 'model', parts: [{ text: 'Hello' }] }, finishReason: 'STOP' }],
}
const NO_MAX_TOKENS = "Unsupported parameter: 'max_tokens' is not supported with this model."
const replying = (reply) => (request, response) =>
  sendJson(response, 200, typeof reply === 'function' ? reply(request, HELLO) : reply)
const refuse = (response, status, text) => sendJson(response, status, { error: { message: text } })

/** Makes calls with `use(url)`, stores each as a test of its own, and gives a function that tries them. */
async function record(t, reply, use) {
  const upstream = await startUpstream(t, replying(reply))
  await use(upstream.url)
  const project = createProject()
  const sent = upstream.requests.splice(0)
  for (const each of sent) {
    const wire = { ...each, url: new URL(upstream.url + each.url), headers: new Headers(each.headers) }
    const request = captureRequest(wire, { ...createHiding(), keepHeaders: [] })
    const json = JSON.parse(JSON.stringify(typeof reply === 'function' ? reply(each, HELLO) : reply))
    const metadata = { recordedAt: '2026-01-01T00:00:00.000Z', durationMs: 1 }
    const calls = [{ request, response: { status: 200, json }, metadata }]
    writeCassette(project.path(`cassettes/a.test.js.d/${each.number}.yaml`), {
      test: `${each.number}`,
      calls,
    })
  }
  const options = {
    cassettesDir: project.path('cassettes'),
    baseUrl: upstream.url,
    concurrency: 1,
    samples: 1,
  }
  return { upstream, sent, tryIt: (more = {}) => tryModel({ ...options, ...LEXICAL, ...more }) }
}

function setEnvironment(t, values) {
  process.env = values
  t.after(() => (process.env = {}))
}

test('try-model sends the version of the API that was recorded', async (t) => {
  const ask = (baseURL) =>
    new Anthropic({ baseURL, apiKey: 'dummy' }).messages.create({ model: 'm', max_tokens: 9, messages })
  const { upstream, sent, tryIt } = await record(t, message, ask)
  await tryIt()
  assert.notEqual(sent[0].headers['anthropic-version'], '2023-06-01')
  assert.equal(upstream.requests[0].headers['anthropic-version'], sent[0].headers['anthropic-version'])
})

test("try-model puts the user's project back into Vertex's URL", async (t) => {
  const { upstream, sent, tryIt } = await record(t, GEMINI, (baseUrl) => {
    const authClient = { getRequestHeaders: async () => new Headers({ authorization: 'Bearer dummy' }) }
    const vertex = { vertexai: true, project: 'shop-prod', location: 'europe-west4' }
    const client = new GoogleGenAI({ ...vertex, httpOptions: { baseUrl }, googleAuthOptions: { authClient } })
    return client.models.generateContent({ model: 'gemini-3.8-flash', contents: 'Hi' })
  })
  await assert.rejects(tryIt(), /Google Cloud project.*Set GOOGLE_CLOUD_PROJECT/)
  setEnvironment(t, { GOOGLE_CLOUD_PROJECT: 'shop-prod', GOOGLE_OAUTH_ACCESS_TOKEN: 'dummy-token-0001' })
  await tryIt()
  assert.deepEqual(
    upstream.requests.map(({ url, headers }) => [url, headers.authorization]),
    [[sent[0].url, 'Bearer dummy-token-0001']],
  )
})

test("try-model puts the user's account back into an ARN", (t) => {
  setEnvironment(t, { AWS_ACCOUNT_ID: '123456789012' })
  const at = (account) => `/model/${encodeURIComponent(`arn:aws:bedrock:eu-west-1:${account}:x/y`)}/converse`
  assert.equal(withAccount({ method: 'POST', url: at('000000000000') }).url, at('123456789012'))
})

test("try-model sends Vercel's gateway the protocol headers that its SDK sends", async (t) => {
  const reply = {
    content: [{ type: 'text', text: 'Hello' }],
    finishReason: { unified: 'stop' },
    usage: { inputTokens: { total: 1 }, outputTokens: { total: 1 } },
  }
  setEnvironment(t, { AI_GATEWAY_API_KEY: 'dummy-gateway-key-0001' })
  const { upstream, sent, tryIt } = await record(t, reply, (url) =>
    generateText({ model: createGateway({ baseURL: `${url}/v3/ai` })('openai/gpt-4o-mini'), prompt: 'Hi' }),
  )
  await tryIt()
  const protocol = ({ headers }) =>
    Object.fromEntries(Object.entries(headers).filter(([name]) => /^(?:ai-|authorization)/.test(name)))
  assert.deepEqual(protocol(upstream.requests[0]), protocol(sent[0]))
})

test('a deployment that refuses max_tokens gets max_completion_tokens', async (t) => {
  setEnvironment(t, { AZURE_OPENAI_API_KEY: 'dummy-azure-key-0001', OPENAI_API_KEY: 'dummy-openai-key-0001' })
  const { upstream, tryIt } = await record(t, completion, (endpoint) =>
    new AzureOpenAI({ endpoint, apiVersion: '1' }).chat.completions.create({
      model: 'old',
      max_tokens: 9,
      messages,
    }),
  )
  upstream.answer = ({ json }, response) => (json.max_tokens ? refuse(response, 400, NO_MAX_TOKENS) : 'Hello')
  const report = await tryIt({ model: 'thinker' })
  assert.match(shown(report), /1 unchanged[^]*1 request went with max_completion_tokens/)
  const baseUrl = `${upstream.url}/openai/deployments/thinker?api-version=1`
  assert.equal((await runner()({ provider: 'openai', model: 'thinker', baseUrl, maxTokens: 9 })).answered, 1)
  assert.deepEqual(
    upstream.requests.map(({ json, headers }) => [
      json.max_completion_tokens,
      headers['api-key'],
      headers.authorization,
    ]),
    [undefined, 9, undefined, 9].map((limit) => [limit, 'dummy-azure-key-0001', undefined]),
  )
  const question = {
    model: 'thinker',
    prompt: '',
    maxTokens: 9,
    baseUrl: 'https://a.openai.azure.com/openai/v1',
  }
  assert.deepEqual(Object.keys(buildRequest('openai', question).json).at(-1), 'max_completion_tokens')
})

test('tests whose vector stores are gone fail alone, and the others are reported on', async (t) => {
  const output = [{ type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Hello' }] }]
  const reply = { object: 'response', status: 'completed', model: 'small', output }
  const { upstream, tryIt } = await record(t, reply, async (baseURL) => {
    const { responses } = new OpenAI({ baseURL, apiKey: 'dummy' })
    for (let at = 1; at <= 10; at++) {
      const tools = at === 9 ? [] : [{ type: 'file_search' as const, vector_store_ids: [`vs_${at}`] }]
      await responses.create({ model: 'small', input: 'Hi', tools })
    }
  })
  upstream.answer = ({ json }, response) =>
    json.tools.length > 0 ? refuse(response, 404, 'Vector store not found.') : sendJson(response, 200, reply)
  const { tests, liveRuns } = await tryIt({ samples: 3 })
  const errors = [...new Set(tests.flatMap(({ providerErrors }) => providerErrors))]
  assert.deepEqual([liveRuns, errors.length, upstream.requests.length], [3, 9, 12])
  assert.match(errors[0], /not found. The request names vs_1, .* LLMH_MODE=record/)

  upstream.answer = (_, response) => refuse(response, 404, 'The model `gone` does not exist.')
  await assert.rejects(tryIt({ model: 'gone' }), /Every call failed.*Check the name of the model/)
  assert.equal(upstream.requests.length, 13)
})

function runner(project = createProject()) {
  project.write('corpus.jsonl', corpusOf(1))
  const files = { corpus: project.path('corpus.jsonl'), db: project.path('runs.db') }
  return (options) => runCorpus({ version: 'v1', samples: 1, ...files, ...options })
}

test('a run keeps and shows the models that answered, also in a database from llmh 0.1.0', async (t) => {
  const upstream = await startUpstream(t, ({ number }, response) =>
    sendJson(response, 200, { ...GEMINI, modelVersion: number === 1 ? 'gemini-3.8-flash' : 'gemini-next' }),
  )
  const project = createProject({
    'runs.db': readFileSync(new URL('../frozen/drift-results-v1.db', import.meta.url)),
  })
  const db = project.path('runs.db')
  const frozen = await loadRun('frozen', db)
  const result = await runner(project)({ provider: 'gemini', baseUrl: upstream.url, samples: 2 })
  assert.match(formatRuns([result]), /gemini-3.8-flash \(answered by gemini-3.8-flash, gemini-next\)/)
  assert.deepEqual(await loadRun('frozen', db), frozen)

  project.write('v1.json', formatRunFile(await loadRun('v1', db)))
  const [merged] = await mergeRuns([project.path('v1.json')], project.path('other.db'))
  assert.deepEqual(merged.answeredBy, result.answeredBy)
  const { notes } = await compareVersions('v1', project.path('v1.json'), { db, ...LEXICAL })
  assert.match(notes.join(), /"v1" asked for gemini-3.8-flash, and was answered by .*gemini-next/)
})

test("the wait in the body of Gemini's 429 is honoured", async (t) => {
  const limited = (retryDelay) => ({
    error: {
      code: 429,
      message: 'Quota',
      details: [{}, { '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay }],
    },
  })
  assert.equal(retryAfter(new Headers(), [limited('1.5s')]), 1500)
  const upstream = await startUpstream(t, (_, response) => sendJson(response, 429, limited('3600s')))
  await assert.rejects(runner()({ provider: 'gemini', baseUrl: upstream.url }), /a wait of 60 minutes/)
  assert.equal(upstream.requests.length, 1)
})
