import assert from 'node:assert/strict'
import { statSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import fc from 'fast-check'
import { stringifyJson } from '../../src/base/json/json.ts'
import { readCassette } from '../../src/cassette/format/read-cassette.ts'
import { copyApart } from '../../src/cassette/format/sharing/copy-apart.ts'
import { ValuePool } from '../../src/cassette/format/sharing/value-pool.ts'
import { writeCassette } from '../../src/cassette/format/write-cassette.ts'
import { readYamlSubset } from '../../src/cassette/format/yaml-subset.ts'
import { fromAnyYaml } from '../../src/cassette/format/yaml-text.ts'
import { examplesOf } from '../support/docs.ts'
import { createProject, repository } from '../support/project.ts'
import { ask, callWith, history, loop, marked, resultOf, SYSTEM, times, TOOLS } from './conversations.ts'

const project = createProject()
const path = project.path('a.yaml')
const count = (text, part) => text.split(part).length - 1

/** The file's text, once the calls have come back from it with their keys in order. */
function stored(calls) {
  writeCassette(path, { calls })
  assert.equal(stringifyJson(readCassette(path).calls), stringifyJson(calls))
  return project.read('a.yaml')
}

test('a turn stores what it adds, and reads as the next part of a transcript', () => {
  const text = stored(loop('Ada', 10))
  assert.equal(
    text.split('\n\n')[2].split('    response:')[0],
    `  - request:
      id: 3
      continues: 2
      json:
        $earlier: all
        messages:
          - $earlier: all
          - role: assistant
            content:
              - type: tool_use
                id: Ada-1
                name: find_order
                input:
                  id: 1
          - role: user
            content: |-
              ${resultOf('Ada', 1)}
`,
  )
  assert.doesNotMatch(text, /shared/)
  assert.deepEqual(readYamlSubset(text), fromAnyYaml(text))
})

const NAMES = times(12, (at) => `Ada${at}`)
const interleaved = (turns, make) => times(turns, (turn) => NAMES.map((name) => make(name, turn))).flat()
const SHAPES = {
  'a plain loop': (turns) => loop('Ada', turns),
  'a moving cache mark': (turns) => loop('Ada', turns, (messages) => marked(messages)),
  'two moving marks': (turns) => loop('Ada', turns, (messages) => marked(marked(messages), -5)),
  'a window': (turns) => loop('Ada', turns, (messages) => messages.slice(-7)),
  'a window with a mark': (turns) => loop('Ada', turns, (all) => marked([all[0], ...all.slice(1).slice(-6)])),
  'old results cleared': (turns) =>
    loop('Ada', turns, (all) =>
      all.map((each, at) => (at % 2 === 0 && at < all.length - 6 ? { ...each, content: 'Cleared' } : each)),
    ),
  'a reminder at the end': (turns) =>
    loop('Ada', turns, (all) => [...all, { role: 'user', content: 'Go on.' }]),
  'each call retried': (turns) => loop('Ada', turns).flatMap((call) => [call, call]),
  'a branch at each turn': (turns) =>
    times(turns, (turn) => [
      ask(history('Ada', turn)),
      ask([...history('Ada', turn >> 1), { role: 'user', content: `Why ${turn}?` }]),
    ]).flat(),
  'interleaved conversations': (turns) =>
    interleaved(turns, (name, turn) => ask(marked(history(name, turn)))),
  'settings that come and go': (turns) =>
    times(turns, (turn) =>
      callWith({ ...(turn % 2 && { seed: turn }), ...ask(history('Ada', turn)).request.json }),
    ),
  'agents that take turns': (turns) =>
    times(turns, (turn) =>
      ask(history('Ada', turn), turn % 2 ? { system: 'You check the work of others.', tools: [] } : {}),
    ),
}

for (const [shape, make] of Object.entries(SHAPES)) {
  test(`each result, the system prompt and the tools stand once: ${shape}`, () => {
    const [short, long] = [stored(make(4)), stored(make(40))]
    const results = long.match(/<Ada\d* \d+>/g)
    assert.equal(results.length, new Set(results).size)
    assert.deepEqual([count(long, 'support agent'), count(long, 'Finds an order')], [1, 1])
    assert.ok(long.length < 14 * short.length, `${long.length} and ${short.length}`)
  })
}

test('a conversation in one growing text is stored by what it adds', () => {
  const promptOf = (name, turn) => `${times(turn + 4, (at) => resultOf(name, at)).join('\n')}\nAnswer:`
  const results = stored(interleaved(10, (name, turn) => callWith({ prompt: promptOf(name, turn) }))).match(
    /<Ada\d* \d+>/g,
  )
  assert.equal(results.length, 12 * 13)
})

test('calls that have only their system prompt and tools in common do not depend on each other', () => {
  const messagesOf = (name) => [{ role: 'system', content: SYSTEM }, ...history(name, 0)]
  const text = stored(NAMES.map((name) => callWith({ messages: messagesOf(name), tools: TOOLS })))
  assert.deepEqual(
    ['support agent', 'Finds an order', 'continues'].map((part) => count(text, part)),
    [1, 1, 0],
  )
})

test('what a reply echoes stands once, and a stream keeps its bytes however its JSON is spelt', () => {
  const echo = { id: 'resp', instructions: SYSTEM, tools: TOOLS.map((tool) => ({ strict: false, ...tool })) }
  const request = (turn) => ({ instructions: SYSTEM, tools: TOOLS, input: history('Ada', turn) })
  const streamed = (data) => (turn) =>
    callWith(request(turn), { framing: 'sse', events: times(3, () => ({ event: 'response.created', data })) })
  const compact = JSON.stringify({ response: echo })
  for (const [make, copies] of [
    [(turn) => callWith(request(turn), { json: echo }), 1],
    [streamed(compact), 1],
    [streamed(compact.replaceAll('":', '": ').replace('shop', 'sh\\u006fp')), 2],
  ]) {
    const text = stored(times(5, make))
    assert.deepEqual([count(text, 'support agent'), count(text, 'Finds an order')], [copies, copies])
  }
})

test('vectors go to one blob, and each number comes back exactly', () => {
  const wave = times(64, (at) => Math.sin(at + 1))
  const data = [
    { embedding: wave },
    { embedding: wave.map(Math.fround) },
    { embedding: Buffer.from(new Float32Array(wave).buffer).toString('base64') },
    { embeddings: { int8: [times(64, (at) => at - 32)] } },
    { values: wave },
  ]
  const call = callWith({ tokens: times(64, (at) => at) }, { json: { data } })
  call.metadata.eventsAtMs = times(64, (at) => at + 0.5)
  const text = stored([call])
  const [name, ...others] = new Set(text.match(/\w{32}\.bin/g))
  assert.deepEqual([count(text, '$blob'), others], [5, []])
  assert.equal(statSync(project.path(`blobs/${name}`)).size, 64 * (8 + 4 + 4 + 4))
  for (const [from, to, message] of [
    ['offset: 0', 'offset: 9999', /a.yaml:3: "offset" and "length" must lie within/],
    ['length: 512', 'length: 511', /a.yaml:3: "as" must be/],
    ['as: float64', 'as: float16', /a.yaml:3: "as" must be/],
  ]) {
    project.write('a.yaml', text.replace(from, to))
    assert.throws(() => readCassette(path), message)
  }
})

test('calls share their history in memory, when read and through a pool', () => {
  stored(loop('Ada', 5))
  const pool = new ValuePool()
  for (const calls of [readCassette(path).calls, loop('Ada', 5).map((call) => pool.share(call))]) {
    assert.equal(calls[4].request.json.messages[2], calls[1].request.json.messages[2])
    assert.equal(calls[4].request.json.tools, calls[0].request.json.tools)
  }
  const near = [
    { a: 1, b: 2 },
    { b: 2, a: 1 },
    [],
    {},
    '1',
    1,
    1n,
    ...['\uD800', '\uD801'].map((end) => 'a'.repeat(20_000) + end),
  ]
  assert.equal(new Set(near.map((value) => pool.entryOf(value))).size, near.length)
})

test('a copy for a hook can be changed one message at a time', () => {
  const pooled = new ValuePool().share([{ content: 'Go on' }, { content: 'Go on' }])
  const copy = copyApart(pooled)
  copy[0].content = 'Stop'
  assert.deepEqual(
    [...copy, ...pooled].map(({ content }) => content),
    ['Stop', 'Go on', 'Go on', 'Go on'],
  )
})

test('the manual’s conversation means what it says', () => {
  project.write('a.yaml', examplesOf('docs/formats.md')['cassettes/a.test.js.d/remembers.yaml'])
  const { model, messages } = readCassette(path).calls[1].request.json
  assert.deepEqual(
    [model, ...messages.map(({ content }) => content)],
    ['scripted', 'I am Ada.', 'Hello.', 'Who am I?'],
  )
})

const KEYS =
  'role content text messages tools system instructions id continues 7 2 __proto__ embedding'.split(' ')
const key = fc.constantFrom(
  ...KEYS,
  ...'earlier $earlier without keys moved join shared sharedJson blob'.split(' ').map((name) => `$${name}`),
)
const leaf = fc.oneof(
  fc.constantFrom(
    'system',
    'all',
    '1 of 1',
    '',
    null,
    0,
    1.5,
    true,
    2n ** 70n,
    SYSTEM,
    TOOLS,
    times(40, (at) => at / 3),
  ),
  fc.nat(3).map((at) => resultOf('Ada', at)),
  fc.nat(3).map((at) => resultOf('😀\r', at).repeat(5)),
)
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    leaf,
    fc.array(tie('value'), { maxLength: 4 }),
    fc.array(fc.tuple(key, tie('value')), { maxLength: 4 }).map(Object.fromEntries),
  ),
}))

/** A copy that is changed in one place, to which `steps` lead. */
function edited(old, [step, ...steps], edit) {
  const { kind, name, added } = edit
  if (typeof old === 'string' && kind < 4)
    return [old + ' more', old.slice(9), `${old.slice(0, 700)} new ${old.slice(720)}`, [{ [name]: old }]][
      kind
    ]
  if (typeof old !== 'object' || old === null) return added
  let members = Object.entries(old)
  const at = (step ?? edit.place) % (members.length || 1)
  if (step !== undefined && members.length > 0)
    members[at] = [members[at][0], edited(members[at][1], steps, edit)]
  else if (kind === 0) return members[at]?.[1] ?? added
  else if (kind === 1) members.splice(at, 1)
  else if (kind === 2) members = [...members.slice(at), ...members.slice(0, at)]
  else members.splice(kind === 3 ? at : members.length, 0, [name, added])
  return Array.isArray(old) ? members.map(([, member]) => member) : Object.fromEntries(members)
}

test('any sequence of requests survives, and no order of the calls or loss of one changes another', () => {
  const edit = fc.record({
    steps: fc.array(fc.nat(9), { maxLength: 4 }),
    place: fc.nat(9),
    kind: fc.nat(5),
    name: key,
    added: value,
  })
  const turn = fc.record({ from: fc.nat(), edits: fc.array(edit, { maxLength: 3 }), echo: value })
  const marks = new Set()
  fc.assert(
    fc.property(fc.array(turn, { minLength: 1, maxLength: 8 }), fc.nat(), (turns, lost) => {
      const first = {
        system: SYSTEM,
        messages: marked(history('Ada', 2)),
        prompt: resultOf('Ada', 9).repeat(5),
      }
      const calls = [callWith(first)]
      for (const { from, edits, echo } of turns) {
        const json = edits.reduce(
          (old, each) => edited(old, each.steps, each),
          calls[from % calls.length].request.json,
        )
        const reply = { instructions: echo, tools: json }
        calls.push(
          callWith(
            json,
            from % 2 ? { json: reply } : { framing: 'sse', events: [{ data: stringifyJson(reply) }] },
          ),
        )
      }
      const text = stored(calls)
      for (const [, mark] of text.matchAll(/[ {]\$([a-zA-Z]+):/g)) marks.add(mark)
      const [head, ...blocks] = text.split(/^(?= {2}- request:$)/m)
      project.write('a.yaml', head + blocks.toReversed().join(''))
      assert.equal(stringifyJson(readCassette(path).calls), stringifyJson(calls.toReversed()))
      const at = lost % calls.length
      project.write('a.yaml', head + blocks.toSpliced(at, 1).join(''))
      if (/^ {2}- request:\n {6}id:/.test(blocks[at]))
        assert.throws(() => readCassette(path), /which no request in this file has/)
      else assert.equal(stringifyJson(readCassette(path).calls), stringifyJson(calls.toSpliced(at, 1)))
    }),
    { seed: 3, numRuns: Number(process.env.PROPERTY_RUNS ?? 150) },
  )
  assert.equal(
    [...marks].map(String).sort().join(' '),
    'blob earlier join keys moved shared sharedJson without',
  )
})

test('an edit to a message holds for the calls that continue it', () => {
  project.write('a.yaml', stored(loop('Ada', 4)).replace('order of Ada', 'parcel'))
  assert.equal(readCassette(path).calls[3].request.json.messages[0].content, 'Where is the parcel?')
})

test('an edit that leaves a call in doubt is refused by its line', () => {
  const text = stored([...loop('Ada', 4, (all) => all.slice(-5)), ...loop('Bob', 1)])
  for (const [from, to, line, problem] of [
    ['id: 2\n', 'id: two\n', 'continues: 2', 'names the id 2, which no request in this file has'],
    ['id: 3\n', 'id: 2\n', 'continues: 2', 'names the id 2, which 2 requests have'],
    ['continues: 1', 'continues: 3', 'continues: 3', 'leads back to this very call'],
    ['continues: 1', 'continues: [1]', 'continues: [1]', 'must be a number or a word'],
    ['      continues: 1\n', '', '$earlier', 'changes a mapping, and no earlier request has one there'],
    [
      '- $earlier: all',
      '- $earlier: all\n          - Added',
      '3-5 of 5',
      'counts on 5 items in the request that it continues, which has 6',
    ],
    ['3-5 of 5', '3-6 of 5', '3-6 of 5', 'must say "$earlier: all", or a part'],
    [
      '- $earlier: all\n          - role',
      '- $earlier: all\n            role',
      '- $earlier',
      'can change only one earlier item',
    ],
    ['$shared: tools', '$shared: tolls', 'tolls', 'which is not under "shared". Did you mean "tools"'],
    ['- name: find_order', '- name: {$shared: tools}', 'name: {', 'is itself a part of that'],
  ]) {
    const changed = text.replace(from, () => to)
    project.write('a.yaml', changed)
    const number = changed.slice(0, changed.indexOf(line)).split('\n').length
    assert.throws(
      () => readCassette(path),
      ({ code, message }) => {
        assert.ok(
          message.includes(`a.yaml:${number}: `) && message.includes(problem),
          `${number}: ${message}`,
        )
        return code === 'LLMH_BAD_CASSETTE'
      },
    )
  }
})

test('marks that come to more than a limit are refused', () => {
  const chain = (first, next) => ({
    calls: times(300, (at) => ({
      ...callWith(null),
      request: at ? { id: at, continues: at - 1, json: next } : { id: 0, ...callWith(first).request },
    })),
  })
  const named = (length, make) => ({
    shared: Object.fromEntries(
      times(length, (at) => [`k${at}`, at ? make({ $shared: `k${at - 1}` }) : 'text']),
    ),
    calls: [callWith({ $shared: `k${length - 1}` })],
  })
  const all = { $earlier: 'all' }
  for (const file of [
    chain(['a'.repeat(1000)], [all, all]),
    chain('text', { $join: [all, all] }),
    named(60, (each) => [each, each]),
    named(3000, (each) => each),
    named(300, (each) => [each]),
  ]) {
    project.write('a.yaml', JSON.stringify({ version: 3, ...file }))
    assert.throws(() => readCassette(path), { code: 'LLMH_TOO_LARGE' })
  }
})

test('in format 2, a key that looks like a mark is a key', () => {
  const calls = [callWith({ $earlier: 'all', $$shared: 1 })]
  project.write('a.yaml', JSON.stringify({ version: 2, calls }))
  assert.deepEqual(readCassette(path).calls, calls)
})

test('the frozen sample of format version 3 opens whole', () => {
  const { calls } = readCassette(join(repository, 'test/frozen/cassette-3/sample.yaml'))
  const system = 'You are the support agent of a shop.'
  const tools = [{ name: 'find_order' }]
  const [question, answer] = [
    { role: 'user', content: 'Where is it?' },
    { role: 'assistant', content: 'In Leeds.' },
  ]
  const block = { type: 'text', text: 'Where is it?' }
  const more = { role: 'user', content: 'Thanks.' }
  assert.equal(
    JSON.stringify(calls.map(({ request }) => request.json)),
    JSON.stringify([
      {
        system,
        tools,
        messages: [{ role: 'user', content: [{ ...block, cache_control: { type: 'ephemeral' } }] }],
        $earlier: 'own key',
      },
      { system, tools, messages: [question, answer, more] },
      { seed: 1, system: 'You are the support agent of a bank.', messages: [answer, more] },
      { input: ['a', 'b', 'c'] },
    ]),
  )
  assert.equal(calls[2].request.url, 'http://127.0.0.1:4000/v1/messages')
  assert.equal(calls[0].response.events[0].data, '{"tools":[{"name":"find_order"}]}')
  assert.deepEqual(calls[3].response.json.embeddings, [[0.5, -2], [0.1], 'AAAAPw=='])
})
