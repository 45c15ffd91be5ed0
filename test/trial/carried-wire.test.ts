// Every real request of the reference data is written for each provider, and read again.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { test } from 'node:test'
import { chooseModel } from '../../src/models/choose-model.ts'
import { Candidate } from '../../src/models/translate/candidate.ts'
import { carry } from '../../src/models/translate/carry.ts'
import { readInput } from '../../src/providers/read-request.ts'
import { asRecorded, wireCases } from '../providers/wire-cases.ts'
import { createProject, repository } from '../support/project.ts'
import { needsReferenceData } from '../support/reference-data.ts'

const newest = (name, set = 'test/newest') => JSON.stringify(join(repository, set, 'node_modules', name))
const TARGETS = {
  // The AI SDK asks for the API of 2023-06-01, as the real requests do. That has a temperature, and this SDK's has none.
  'anthropic:claude-haiku-4-5': `import(${newest('@anthropic-ai/sdk/resources/beta/messages/messages.js', 'test')}).MessageCreateParams & { temperature?: number }`,
  'gemini:gemini-2.5-flash': 'Loose<Gemini>',
  'openai:gpt-4.1': `import(${newest('openai/resources/responses/responses.js')}).ResponseCreateParams`,
  'groq:llama': `import(${newest('openai/resources/chat/completions/completions.js')}).ChatCompletionCreateParams`,
}
// Google's SDK has types for the parts of a request, with enums where the wire has their words.
const GEMINI = `import type * as G from ${newest('@google/genai/dist/genai.js')}
type Loose<T> = T extends string ? \`\${T}\` | Lowercase<T> : T extends object ? { [K in keyof T]: Loose<T[K]> } : T
type Gemini = { contents: G.Content[]; systemInstruction?: G.Content; tools?: G.Tool[]; toolConfig?: G.ToolConfig; generationConfig?: G.GenerationConfig }`

/** What the model sees. Neighbours of one role are one message to some providers, and ids are a protocol's own. */
function seen({ system, messages, tools, responseSchema }) {
  const joined = []
  for (const { role, text, toolCalls = [], media = [] } of messages) {
    if (role === 'tool' || joined.at(-1)?.role !== role) joined.push({ role, text: '', calls: [], media: [] })
    joined.at(-1).text += text.replaceAll('\n', '')
    joined.at(-1).calls.push(...toolCalls.map(({ name, arguments: given }) => [name, given]))
    joined.at(-1).media.push(...media)
  }
  const fieldsOf = (schema) => [Object.keys(schema?.properties ?? {}), schema?.required ?? []]
  return {
    system,
    messages: joined,
    tools: tools.map(({ name, description, parameters }) => [name, description, fieldsOf(parameters)]),
    schema: fieldsOf(responseSchema),
  }
}

test('what a prompt has no place for is noted, or refused where it could decide the answer', () => {
  const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'iVBORw0KGgo=' } }
  const carried = (path, json, provider = 'groq') =>
    carry({ method: 'POST', url: `http://127.0.0.1${path}`, json: { model: 'm', ...json } }, [], provider)
  const withResult = (result, provider?) =>
    carried(
      '/v1/messages',
      {
        tools: [{ name: 'f', input_schema: {}, input_examples: [{}] }],
        messages: [
          { role: 'user', content: 'Go.' },
          { role: 'assistant', content: [{ type: 'tool_use', id: 'a', name: 'f', input: {} }] },
          { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'a', ...result }] },
        ],
      },
      provider,
    )
  assert.throws(() => withResult({ content: [image] }), /in a tool's result/)
  assert.match(JSON.stringify(withResult({ content: [image] }, 'anthropic').options.prompt), /iVBOR/)
  assert.deepEqual(withResult({ content: '42', is_error: true }).notes, [
    "the is_error of a tool's result",
    "a tool's input_examples",
  ])

  const said = (...names) => names.map((name) => ({ role: 'user', name, content: 'I like tea.' }))
  assert.throws(() => carried('/v1/chat/completions', { messages: said('ann', 'bob') }), /by their names/)
  const response_format = {
    type: 'json_schema',
    json_schema: { name: 'drink', description: 'In French.', schema: { type: 'object' } },
  }
  const { options, notes } = carried('/v1/chat/completions', { messages: said('ann'), response_format })
  assert.deepEqual(
    [options.responseFormat, notes],
    [
      { type: 'json', name: 'drink', schema: { description: 'In French.', type: 'object' } },
      ["a message's name"],
    ],
  )
})

test(
  'each real request is carried over with an equal input, or refused with its reason',
  needsReferenceData,
  async (t) => {
    for (const name of Object.keys(process.env)) if (name.endsWith('_BASE_URL')) delete process.env[name]
    for (const name of ['ANTHROPIC', 'GEMINI', 'OPENAI', 'GROQ']) process.env[`${name}_API_KEY`] = 'dummy'
    let sent
    // Nothing leaves the process.
    t.mock.method(globalThis, 'fetch', async (url, { body }) => {
      sent = { method: 'POST', url, json: JSON.parse(body) }
      return Response.json({}, { status: 503 })
    })
    const typed = [GEMINI]
    for (const [model, type] of Object.entries(TARGETS)) {
      const candidate = await Candidate.connect(chooseModel({ model }))
      const [bodies, reasons] = [[], []]
      for (const { name, exchanges } of wireCases()) {
        const calls = exchanges.map(asRecorded)
        for (const [at, { request }] of calls.entries()) {
          const input = readInput(request)
          if (input === undefined) continue
          sent = undefined
          const { untried } = await candidate.answer(request, calls.slice(0, at))
          if (sent === undefined) {
            assert.match(untried, /: it has .{5}|cannot be given its request: .{5}/, `${name} on ${model}`)
            reasons.push(untried.replace(/^.*?: /, ''))
            continue
          }
          const [given, written] = [seen(input), seen(readInput(sent))]
          if (request.json.previous_response_id)
            written.messages = written.messages.slice(-given.messages.length)
          // JSON to a schema that a model has no field for is asked for as a tool's arguments.
          if (written.tools.at(-1)?.[0] === 'json') written.schema = written.tools.pop()[2]
          assert.deepEqual(written, given, `${name} on ${model}`)
          bodies.push(JSON.stringify(sent.json))
        }
      }
      t.diagnostic(
        `${model}: ${bodies.length} carried, ${reasons.length} refused: ${[...new Set(reasons)].join(' ')}`,
      )
      assert.ok(bodies.length > 2 * reasons.length)
      typed.push(`export const to${typed.length}: (${type})[] = [\n${bodies.join(',\n')}\n]`)
    }
    const project = createProject({ 'bodies.ts': typed.join('\n') })
    const flags = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'preserve', '--target', 'esnext']
    const { stdout, status } = spawnSync(join(repository, 'node_modules/.bin/tsc'), [...flags, 'bodies.ts'], {
      cwd: project.dir,
      encoding: 'utf8',
    })
    assert.deepEqual([stdout.slice(0, 4000), status], ['', 0])
  },
)
