// One scripted exchange for each API, plain and streamed. No reply here came from a model.
import { goodReply, writeReply } from '../../src/providers/write-reply.ts'

export const SAID = { text: 'Hi there', finishReason: 'stop', usage: { inputTokens: 3, outputTokens: 2 } }
const { text, usage } = SAID
const PIECES = ['Hi', ' there']
const model = 'm'
const messages = [{ role: 'user', content: 'Hi' }]
const counts = { input_tokens: 3, output_tokens: 2 }
const chatCounts = { prompt_tokens: 3, completion_tokens: 2 }

const written = (request) => writeReply(request, { id: 'a', model, created: 1, toolCalls: [], ...SAID })

function scripted(json, events, framing = 'sse') {
  const eventOf = (value) =>
    framing === 'aws-event-stream'
      ? { event: 'chunk', data: JSON.stringify({ bytes: value }) }
      : { data: JSON.stringify(value) }
  return (_request, streamed) => goodReply(streamed ? { framing, events: events.map(eventOf) } : { json })
}

const titanEnd = { completionReason: 'FINISH', inputTextTokenCount: 3 }
const cohereEnd = { finish_reason: 'COMPLETE', usage: { tokens: counts } }
const cohereReply = { text, generation_id: 'a', finish_reason: 'COMPLETE', meta: { tokens: counts } }
const gatewayEnd = {
  finishReason: { unified: 'stop' },
  usage: { inputTokens: { total: 3 }, outputTokens: { total: 2 } },
}
const interaction = { id: 'a', status: 'completed', usage: { total_input_tokens: 3, total_output_tokens: 2 } }
const llamaEnd = { stop: true, stop_type: 'eos', tokens_evaluated: 3, tokens_predicted: 2 }

/** `path` is below a provider's base URL. `a|b` in it is `a` for a plain call and `b` for a stream. */
export const APIS = {
  chat: {
    path: '/chat/completions',
    body: { model, messages, stream_options: { include_usage: true } },
    reply: written,
  },
  Responses: { path: '/responses', body: { model, input: 'Hi' }, reply: written },
  completions: {
    path: '/completions',
    body: { model, prompt: 'Hi' },
    reply: scripted({ choices: [{ text, finish_reason: 'stop' }], usage: chatCounts }, [
      ...PIECES.map((piece) => ({ choices: [{ text: piece }] })),
      { choices: [{ text: '', finish_reason: 'stop' }], usage: chatCounts },
    ]),
  },
  transcriptions: {
    path: '/audio/transcriptions',
    body: { model },
    reply: scripted({ text, usage: counts }, [
      ...PIECES.map((delta) => ({ type: 'transcript.text.delta', delta })),
      { type: 'transcript.text.done', text, usage: counts },
    ]),
  },
  embeddings: { path: '/embeddings', body: { model, input: 'Hi' }, holds: 'embeddings' },
  images: { path: '/images/generations', body: { prompt: 'Hi' }, holds: 'images' },
  speech: { path: '/audio/speech', body: { model, input: 'Hi' }, holds: 'audio' },
  messages: { path: '/messages', body: { model, messages, max_tokens: 9 }, reply: written },
  generateContent: {
    path: '/models/m:generateContent|streamGenerateContent?alt=sse',
    body: {},
    reply: written,
  },
  Interactions: {
    path: '/interactions',
    body: { model, input: 'Hi' },
    reply: scripted(
      { ...interaction, steps: [{ type: 'model_output', content: [{ type: 'text', text }] }] },
      [
        { event_type: 'step.start', index: 0, step: { type: 'model_output' } },
        ...PIECES.map((piece) => ({
          event_type: 'step.delta',
          index: 0,
          delta: { type: 'text', text: piece },
        })),
        { event_type: 'interaction.completed', interaction },
      ],
    ),
  },
  Claude: { path: '/../anthropic/models/m:rawPredict|streamRawPredict', body: { messages }, reply: written },
  Converse: { path: '/model/m/converse|converse-stream', body: { messages }, reply: written },
  'Invoke (Claude)': {
    path: '/model/anthropic.m/invoke|invoke-with-response-stream',
    body: {},
    reply: written,
  },
  'Invoke (Titan)': {
    path: '/model/amazon.titan/invoke|invoke-with-response-stream',
    body: { inputText: 'Hi' },
    reply: scripted(
      { inputTextTokenCount: 3, results: [{ outputText: text, tokenCount: 2, ...titanEnd }] },
      [...PIECES.map((outputText) => ({ outputText })), { totalOutputTextTokenCount: 2, ...titanEnd }],
      'aws-event-stream',
    ),
  },
  '/api/chat': { path: '/../api/chat', body: { model, messages }, reply: written },
  '/api/generate': { path: '/../api/generate', body: { model, prompt: 'Hi' }, reply: written },
  'chat v1': {
    path: '/v1/chat',
    body: { model, message: 'Hi' },
    reply: scripted(
      cohereReply,
      [
        ...PIECES.map((piece) => ({ event_type: 'text-generation', text: piece })),
        { event_type: 'stream-end', response: cohereReply },
      ],
      'ndjson',
    ),
  },
  'chat v2': {
    path: '/v2/chat',
    body: { model, messages },
    reply: scripted({ message: { role: 'assistant', content: [{ type: 'text', text }] }, ...cohereEnd }, [
      { type: 'message-start' },
      ...PIECES.map((piece) => ({ type: 'content-delta', delta: { message: { content: { text: piece } } } })),
      { type: 'message-end', delta: cohereEnd },
    ]),
  },
  'AI SDK': {
    path: '/../v3/ai/language-model',
    body: { prompt: messages },
    reply: scripted({ content: [{ type: 'text', text }], ...gatewayEnd }, [
      ...PIECES.map((delta) => ({ type: 'text-delta', delta })),
      { type: 'finish', ...gatewayEnd },
    ]),
  },
  '/completion': {
    path: '/../completion',
    body: { prompt: 'Hi', n_predict: usage.outputTokens },
    reply: scripted({ content: text, ...llamaEnd }, [
      ...PIECES.map((content) => ({ content, stop: false })),
      { content: '', ...llamaEnd },
    ]),
  },
}

const VERTEX = 'https://europe-west4-aiplatform.googleapis.com/v1/projects/my-app/locations/europe-west4'

/** Title, `Output.provider`, base URL and APIs. Nothing connects to these URLs. */
export const PROVIDERS = [
  [
    'OpenAI',
    'openai',
    'https://api.openai.com/v1',
    'chat, Responses, completions, transcriptions, embeddings, images, speech',
  ],
  ['Azure OpenAI', 'azure', 'https://my-app.openai.azure.com/openai/deployments/m', 'chat, embeddings'],
  ['Anthropic', 'anthropic', 'https://api.anthropic.com/v1', 'messages'],
  ['Gemini', 'gemini', 'https://generativelanguage.googleapis.com/v1beta', 'generateContent, Interactions'],
  ['Vertex', 'vertex', `${VERTEX}/publishers/google`, 'generateContent, Claude'],
  [
    'Bedrock',
    'bedrock',
    'https://bedrock-runtime.us-east-1.amazonaws.com',
    'Converse, Invoke (Claude), Invoke (Titan)',
  ],
  ['Ollama', 'ollama', 'http://127.0.0.1:11434/v1', '/api/chat, /api/generate, chat'],
  ['Mistral', 'mistral', 'https://api.mistral.ai/v1', 'chat, embeddings'],
  ['Cohere', 'cohere', 'https://api.cohere.com', 'chat v1, chat v2'],
  ['Groq', 'groq', 'https://api.groq.com/openai/v1', 'chat'],
  ['OpenRouter', 'openrouter', 'https://openrouter.ai/api/v1', 'chat'],
  ['DeepSeek', 'deepseek', 'https://api.deepseek.com', 'chat'],
  ['Together', 'together', 'https://api.together.xyz/v1', 'chat'],
  ['xAI', 'xai', 'https://api.x.ai/v1', 'chat, Responses'],
  ['Perplexity', 'perplexity', 'https://api.perplexity.ai', 'chat'],
  ['Fireworks', 'fireworks', 'https://api.fireworks.ai/inference/v1', 'chat'],
  ['Cerebras', 'cerebras', 'https://api.cerebras.ai/v1', 'chat'],
  ['Hugging Face', 'huggingface', 'https://router.huggingface.co/v1', 'chat'],
  ['Voyage', 'voyage', 'https://api.voyageai.com/v1', 'embeddings'],
  ['Vercel AI Gateway', 'vercel', 'https://ai-gateway.vercel.sh/v1', 'AI SDK, chat'],
  [
    'vLLM, LiteLLM, any compatible server',
    'openai',
    'http://localhost:8000/v1',
    'chat, Responses, completions, embeddings',
  ],
  ['llama.cpp', 'llama.cpp', 'http://localhost:8080/v1', '/completion'],
]
