// A scripted stand-in for a provider, on loopback. No reply here came from a model.
import { createServer } from 'node:http'

/**
 * Starts a server that closes with the test `t`. `answer(request, response)` gets
 * `{ method, url, headers, body, json, number }`, and either writes the response itself or returns
 * what the model should say (a text, or `{ text, toolCalls }`), which goes out in the protocol asked for.
 */
export async function startUpstream(t, answer = (request) => `Answer ${request.number}`) {
  const server = createServer(async (incoming, response) => {
    const body = Buffer.concat(await incoming.toArray())
    const json =
      /json/.test(incoming.headers['content-type'] ?? '') && body.length > 0
        ? JSON.parse(body.toString())
        : undefined
    const { method, url, headers } = incoming
    const request = { method, url, headers, body, json, number: upstream.requests.length + 1 }
    upstream.requests.push(request)
    const said = await Promise.resolve(upstream.answer(request, response))
    if (said !== undefined && said !== response)
      say(request, response, typeof said === 'string' ? { text: said } : said)
  })
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve))
  const url = `http://127.0.0.1:${server.address().port}`
  const upstream = {
    url,
    answer,
    requests: [],
    connections: 0,
    env: { OPENAI_BASE_URL: `${url}/v1`, ANTHROPIC_BASE_URL: url },
    close() {
      server.closeAllConnections()
      server.close()
    },
  }
  server.on('connection', () => upstream.connections++)
  t.after(() => upstream.close())
  return upstream
}

/** The environment of a recording run. */
export const RECORD = {
  LLMH_MODE: 'record',
  OPENAI_API_KEY: 'dummy-openai-key-0001',
  ANTHROPIC_API_KEY: 'dummy-anthropic-key-0001',
}

export function sendJson(response, status, value, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(value))
}

function say(request, response, said) {
  const anthropic = request.url.includes('/messages')
  if (!request.json?.stream) return sendJson(response, 200, (anthropic ? message : completion)(request, said))
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  for (const event of (anthropic ? messageEvents : completionEvents)(request, said)) response.write(event)
  response.end()
}

const piecesOf = ({ text = '', pieces }) => pieces ?? text.match(/\s*\S+|\s+/g) ?? []

export function completion({ json, number }, { text = null, toolCalls }) {
  const tool_calls = toolCalls?.map((call, index) => ({
    id: `call_${number}_${index}`,
    type: 'function',
    function: { name: call.name, arguments: JSON.stringify(call.arguments) },
  }))
  return {
    id: `chatcmpl-${number}`,
    object: 'chat.completion',
    created: 1_700_000_000 + number,
    model: json.model,
    choices: [
      {
        index: 0,
        message: { role: 'assistant', content: text, tool_calls },
        finish_reason: toolCalls ? 'tool_calls' : 'stop',
      },
    ],
    usage: { prompt_tokens: 12, completion_tokens: 5, total_tokens: 17 },
  }
}

/** The server-sent events of a chat completion. `said.pieces` chooses where the text is cut. */
export function completionEvents(request, said) {
  const { choices, usage: _usage, ...head } = completion(request, said)
  const chunk = (delta, finish_reason = null) =>
    JSON.stringify({
      ...head,
      object: 'chat.completion.chunk',
      choices: [{ index: 0, delta, finish_reason }],
    })
  return [
    chunk({ role: 'assistant', content: '' }),
    ...piecesOf(said).map((content) => chunk({ content })),
    ...(choices[0].message.tool_calls ?? []).map((call, index) =>
      chunk({ tool_calls: [{ index, ...call }] }),
    ),
    chunk({}, choices[0].finish_reason),
    '[DONE]',
  ].map((data) => `data: ${data}\n\n`)
}

export function message({ json, number }, { text, toolCalls }) {
  const uses = (toolCalls ?? []).map((call, index) => ({
    type: 'tool_use',
    id: `toolu_${number}_${index}`,
    name: call.name,
    input: call.arguments,
  }))
  return {
    id: `msg_${number}`,
    type: 'message',
    role: 'assistant',
    model: json.model,
    content: [...(text === undefined ? [] : [{ type: 'text', text }]), ...uses],
    stop_reason: toolCalls ? 'tool_use' : 'end_turn',
    stop_sequence: null,
    usage: { input_tokens: 12, output_tokens: 5 },
  }
}

export function messageEvents(request, said) {
  const whole = message(request, { text: said.pieces?.join(''), ...said })
  const blocks = whole.content.flatMap((block, index) => {
    const isText = block.type === 'text'
    const deltas = isText
      ? piecesOf(said).map((text) => ({ type: 'text_delta', text }))
      : [{ type: 'input_json_delta', partial_json: JSON.stringify(block.input) }]
    return [
      {
        type: 'content_block_start',
        index,
        content_block: { ...block, ...(isText ? { text: '' } : { input: {} }) },
      },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ]
  })
  return [
    { type: 'message_start', message: { ...whole, content: [], stop_reason: null } },
    ...blocks,
    {
      type: 'message_delta',
      delta: { stop_reason: whole.stop_reason, stop_sequence: null },
      usage: { output_tokens: 5 },
    },
    { type: 'message_stop' },
  ].map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
}
