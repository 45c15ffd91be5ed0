// Calls as agents make them, for the tests of what a cassette does not repeat.
export const SYSTEM = 'You are the support agent of a shop.\nLook an order up before you answer.'
export const TOOLS = [
  {
    name: 'find_order',
    description: 'Finds an order by its number.',
    input_schema: { type: 'object', properties: { id: { type: 'number' } }, required: ['id'] },
  },
]

export const callWith = (json, response = { json: { ok: true } }) => ({
  request: { method: 'POST', url: 'http://127.0.0.1/v1/messages', json },
  response: { status: 200, ...response },
  metadata: { recordedAt: '2026-01-02T03:04:05Z', durationMs: 7 },
})

export const resultOf = (name, turn) => `<${name} ${turn}> ${`Row ${turn} of ${name} is here. `.repeat(12)}`

/** The messages that turn `turn` of a tool loop sends, counted from 0. */
export function history(name, turn) {
  return [
    { role: 'user', content: `Where is the order of ${name}?` },
    ...Array.from({ length: turn }, (_, at) => [
      {
        role: 'assistant',
        content: [{ type: 'tool_use', id: `${name}-${at}`, name: 'find_order', input: { id: at } }],
      },
      { role: 'user', content: resultOf(name, at) },
    ]).flat(),
  ]
}

export const ask = (messages, rest = {}) =>
  callWith({ model: 'scripted', system: SYSTEM, tools: TOOLS, messages, ...rest })
export const times = (count, make) => Array.from({ length: count }, (_, at) => make(at))
export const loop = (name, turns, change = (messages, _turn) => messages) =>
  times(turns, (turn) => ask(change(history(name, turn), turn)))

/** With a cache mark on the message at `place`, whose text becomes a block to carry it. */
export function marked(messages, place = -1) {
  const message = messages.at(place)
  if (message === undefined) return messages
  const [block] =
    typeof message.content === 'string' ? [{ type: 'text', text: message.content }] : message.content
  return messages.with(place, { ...message, content: [{ ...block, cache_control: { type: 'ephemeral' } }] })
}
