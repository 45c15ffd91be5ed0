// One conversation, written out in each protocol: a question with a picture, two tool calls, and their results.
const SYSTEM = 'Be brief.'
const [ASK, SAY, THANKS] = ['Where is order 7?', 'Looking.', 'Thanks.']
const description = 'Finds an order.'
export const parameters = { type: 'object', properties: { id: { type: 'number' } } }
export const schema = { type: 'object', properties: { city: { type: 'string' } } }
const [model, temperature, name] = ['m', 0.5, 'find_order']
const CALLS = [
  { id: 'a', name, arguments: { id: 7 }, result: { city: 'Leeds' } },
  { id: 'b', name: 'weather', arguments: {}, result: { sky: 'grey' } },
]
const json = JSON.stringify
const text = (value) => ({ type: 'text', text: value })

export function expectedInput(provider, { ids = true, media = true } = {}) {
  return {
    provider,
    model,
    system: SYSTEM,
    messages: [
      { role: 'user', text: ASK, ...(media && { media: [{ type: 'image' }] }) },
      {
        role: 'assistant',
        text: SAY,
        toolCalls: CALLS.map((call) => ({
          ...(ids && { id: call.id }),
          name: call.name,
          arguments: call.arguments,
        })),
      },
      ...CALLS.map((call) => ({
        role: 'tool',
        text: json(call.result),
        ...(ids && { toolCallId: call.id }),
      })),
      { role: 'user', text: THANKS },
    ],
    tools: [{ name, description, parameters }],
    responseSchema: schema,
  }
}

const chatTools = [{ type: 'function', function: { name, description, parameters } }]
const chatMessages = [
  { role: 'system', content: SYSTEM },
  {
    role: 'user',
    content: [text(ASK), { type: 'image_url', image_url: { url: 'data:image/png;base64,AA' } }],
  },
  {
    role: 'assistant',
    content: SAY,
    tool_calls: CALLS.map((call) => ({
      id: call.id,
      type: 'function',
      function: { name: call.name, arguments: json(call.arguments) },
    })),
  },
  ...CALLS.map((call) => ({ role: 'tool', tool_call_id: call.id, content: json(call.result) })),
  { role: 'user', content: THANKS },
]
const chat = {
  model,
  temperature,
  messages: chatMessages,
  tools: chatTools,
  response_format: { type: 'json_schema', json_schema: { name: 'a', schema } },
}

const claude = {
  temperature,
  system: [{ ...text(SYSTEM), cache_control: { type: 'ephemeral' } }],
  messages: [
    {
      role: 'user',
      content: [
        { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AA' } },
        text(ASK),
      ],
    },
    {
      role: 'assistant',
      content: [
        { type: 'thinking', thinking: 'Hm.', signature: 's' },
        text(SAY),
        ...CALLS.map((call) => ({ type: 'tool_use', id: call.id, name: call.name, input: call.arguments })),
      ],
    },
    {
      role: 'user',
      content: [
        ...CALLS.map((call) => ({
          type: 'tool_result',
          tool_use_id: call.id,
          content: [text(json(call.result))],
        })),
        text(THANKS),
      ],
    },
  ],
  tools: [{ name, description, input_schema: parameters }],
  output_config: { format: { type: 'json_schema', schema } },
}

const converse = {
  system: [{ text: SYSTEM }, { cachePoint: { type: 'default' } }],
  messages: [
    { role: 'user', content: [{ text: ASK }, { image: { format: 'png', source: { bytes: 'AA' } } }] },
    {
      role: 'assistant',
      content: [
        { text: SAY },
        ...CALLS.map((call) => ({ toolUse: { toolUseId: call.id, name: call.name, input: call.arguments } })),
      ],
    },
    {
      role: 'user',
      content: [
        ...CALLS.map((call) => ({ toolResult: { toolUseId: call.id, content: [{ json: call.result }] } })),
        { text: THANKS },
      ],
    },
  ],
  inferenceConfig: { temperature },
  toolConfig: {
    tools: [
      { toolSpec: { name, description, inputSchema: { json: parameters } } },
      { cachePoint: { type: 'default' } },
    ],
  },
  outputConfig: { textFormat: { type: 'json_schema', structure: { jsonSchema: { schema: json(schema) } } } },
}

/** Title, `Input.provider`, path, body, and what the protocol cannot express. */
export const CONVERSATIONS: any[] = [
  ['chat', 'openai', '/v1/chat/completions', chat],
  ['Workers AI', 'openai', '/client/v4/accounts/0/ai/run/@cf/meta/llama', chat],
  [
    'Responses',
    'openai',
    '/v1/responses',
    {
      model,
      temperature,
      instructions: SYSTEM,
      input: [
        {
          role: 'user',
          content: [
            { type: 'input_text', text: ASK },
            { type: 'input_image', file_id: 'f' },
          ],
        },
        { type: 'reasoning', summary: [] },
        { type: 'shell_call', call_id: 's', action: {}, environment: { type: 'container_reference' } },
        { type: 'shell_call_output', call_id: 's', output: [] },
        { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: SAY }] },
        ...CALLS.map((call) => ({
          type: 'function_call',
          call_id: call.id,
          name: call.name,
          arguments: json(call.arguments),
        })),
        ...CALLS.map((call) => ({
          type: 'function_call_output',
          call_id: call.id,
          output: json(call.result),
        })),
        { role: 'user', content: THANKS },
      ],
      tools: [{ type: 'function', name, description, parameters }],
      text: { format: { type: 'json_schema', name: 'a', schema } },
    },
  ],
  ['Anthropic', 'anthropic', '/v1/messages', { model, ...claude }],
  ['Claude on Vertex', 'anthropic', '/v1/publishers/anthropic/models/m:rawPredict', claude],
  ['Claude through InvokeModel', 'bedrock', '/model/m/invoke-with-response-stream', claude],
  ['Converse', 'bedrock', '/model/m/converse', converse],
  ['Nova through InvokeModel', 'bedrock', '/model/m/invoke-with-response-stream', converse],
  [
    'Gemini',
    'gemini',
    '/v1beta/models/m:generateContent',
    {
      system_instruction: { parts: [{ text: SYSTEM }] },
      contents: [
        { parts: [{ text: ASK }, { inline_data: { mime_type: 'image/png', data: 'AA' } }] },
        {
          role: 'model',
          parts: [
            { text: 'Hm.', thought: true },
            { text: SAY },
            ...CALLS.map((call) => ({ functionCall: { name: call.name, args: call.arguments } })),
          ],
        },
        {
          role: 'user',
          parts: CALLS.map((call) => ({ functionResponse: { name: call.name, response: call.result } })),
        },
        { role: 'user', parts: [{ text: THANKS }] },
      ],
      tools: [{ functionDeclarations: [{ name, description, parametersJsonSchema: parameters }] }],
      generationConfig: { temperature, responseSchema: schema },
    },
    { ids: false },
  ],
  [
    'Interactions',
    'gemini',
    '/v1beta/interactions',
    {
      model,
      system_instruction: SYSTEM,
      input: [
        { type: 'user_input', content: [text(ASK), { type: 'image', data: 'AA' }] },
        { type: 'thought', signature: 's' },
        { type: 'model_output', content: [text(SAY)] },
        ...CALLS.map((call) => ({
          type: 'function_call',
          id: call.id,
          name: call.name,
          arguments: call.arguments,
        })),
        ...CALLS.map((call) => ({ type: 'function_result', call_id: call.id, result: call.result })),
        { type: 'user_input', content: [text(THANKS)] },
      ],
      tools: [{ type: 'function', name, description, parameters }],
      response_format: { type: 'text', mime_type: 'application/json', schema },
      generation_config: { temperature },
    },
  ],
  [
    'Ollama',
    'ollama',
    '/api/chat',
    {
      model,
      messages: [
        chatMessages[0],
        { role: 'user', content: ASK, images: ['AA'] },
        {
          role: 'assistant',
          content: SAY,
          tool_calls: CALLS.map((call) => ({ function: { name: call.name, arguments: call.arguments } })),
        },
        ...CALLS.map((call) => ({ role: 'tool', content: json(call.result) })),
        { role: 'user', content: THANKS },
      ],
      tools: chatTools,
      format: schema,
      options: { temperature },
    },
    { ids: false },
  ],
  [
    'Cohere v2',
    'cohere',
    '/v2/chat',
    { ...chat, response_format: { type: 'json_object', json_schema: schema } },
  ],
  [
    'Cohere v1',
    'cohere',
    '/v1/chat',
    {
      model,
      temperature,
      preamble: SYSTEM,
      chat_history: [
        { role: 'USER', message: ASK },
        {
          role: 'CHATBOT',
          message: SAY,
          tool_calls: CALLS.map((call) => ({ name: call.name, parameters: call.arguments })),
        },
        {
          role: 'TOOL',
          tool_results: CALLS.map((call) => ({ call: { name: call.name }, outputs: call.result })),
        },
      ],
      message: THANKS,
      tools: [{ name, description, parameter_definitions: parameters }],
      response_format: { type: 'json_object', schema },
    },
    { ids: false, media: false },
  ],
  [
    "Vercel's gateway",
    'vercel',
    '/v3/ai/language-model',
    {
      model,
      temperature,
      prompt: [
        chatMessages[0],
        { role: 'user', content: [text(ASK), { type: 'file', mediaType: 'image/png', data: 'AA' }] },
        {
          role: 'assistant',
          content: [
            text(SAY),
            ...CALLS.map((call) => ({
              type: 'tool-call',
              toolCallId: call.id,
              toolName: call.name,
              input: call.arguments,
            })),
          ],
        },
        {
          role: 'tool',
          content: CALLS.map((call) => ({
            type: 'tool-result',
            toolCallId: call.id,
            toolName: call.name,
            output: { type: 'json', value: call.result },
          })),
        },
        { role: 'user', content: [text(THANKS)] },
      ],
      tools: [{ type: 'function', name, description, inputSchema: parameters }],
      responseFormat: { type: 'json', schema },
    },
  ],
]

export const post = (path, body) => ({ method: 'POST', url: `http://gateway.test${path}`, json: body })

/** Every value in `value`, with its path. */
export function* everyValue(value, path = []) {
  yield { value, path }
  if (typeof value !== 'object' || value === null) return
  for (const [key, each] of Object.entries(value))
    yield* everyValue(each, [...path, Array.isArray(value) ? Number(key) : key])
}
