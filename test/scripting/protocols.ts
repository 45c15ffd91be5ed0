// A request in each protocol that scripted replies can be written in. Nothing connects to these URLs.
const model = 'm'
const messages = [{ role: 'user', content: 'Hi' }]
const prompt = 'Hi'
const contents = [{ role: 'user', parts: [{ text: 'Hi' }] }]
const blocks = [{ role: 'user', content: [{ text: 'Hi' }] }]
const invoke = (id) => `/model/${id}/invoke|invoke-with-response-stream`
const ALL = ['reasoning', 'toolCalls', 'ids']

/** The path, the body, and what the protocol has besides text. `a|b` in a path is `b` for a stream. */
export const PROTOCOLS = {
  'OpenAI chat': ['/v1/chat/completions', { model, messages }, ALL],
  'OpenAI chat with three choices': ['/v1/chat/completions', { model, messages, n: 3 }, ALL],
  'OpenAI completions': ['/v1/completions', { model, prompt }, []],
  'OpenAI Responses': ['/v1/responses', { model, input: prompt }, ALL],
  Mistral: ['https://api.mistral.ai/v1/chat/completions', { model, messages }, ALL],
  Anthropic: ['/v1/messages', { model, messages, max_tokens: 9 }, ALL],
  'Anthropic completions': ['/v1/complete', { model, prompt, max_tokens_to_sample: 9 }, []],
  'Claude on Vertex': [
    '/v1/projects/p/locations/l/publishers/anthropic/models/m:rawPredict|streamRawPredict',
    { messages, anthropic_version: 'v' },
    ALL,
  ],
  Gemini: ['/v1beta/models/m:generateContent|streamGenerateContent?alt=sse', { contents }, ALL],
  'Gemini as a JSON array': ['/v1beta/models/m:generateContent|streamGenerateContent', { contents }, ALL],
  'Gemini Interactions': ['/v1beta/interactions', { model, input: prompt }, ALL],
  Converse: ['/model/m/converse|converse-stream', { messages: blocks }, ALL],
  'InvokeModel, Claude': [invoke('us.anthropic.claude'), { messages, anthropic_version: 'v' }, ALL],
  'InvokeModel, Claude completions': [invoke('anthropic.claude-v2'), { prompt, max_tokens_to_sample: 9 }, []],
  'InvokeModel, Nova': [invoke('amazon.nova-lite-v1%3A0'), { messages: blocks }, ALL],
  'InvokeModel, chat': [invoke('openai.gpt-oss'), { messages }, ALL],
  'InvokeModel, Command R': [invoke('cohere.command-r'), { message: prompt }, ['toolCalls']],
  'InvokeModel, Command': [invoke('cohere.command-text'), { prompt }, []],
  'InvokeModel, Titan': [invoke('amazon.titan-text'), { inputText: prompt }, []],
  'InvokeModel, Llama': [invoke('meta.llama3'), { prompt }, []],
  'InvokeModel, Mistral': [invoke('mistral.mistral-7b'), { prompt }, []],
  'InvokeModel, DeepSeek': [invoke('us.deepseek.r1'), { prompt }, []],
  'Ollama chat': ['/api/chat', { model, messages }, ALL],
  'Ollama generate': ['/api/generate', { model, prompt }, ['reasoning']],
  'Cohere 1': ['/v1/chat', { model, message: prompt }, ['toolCalls']],
  'Cohere 2': ['/v2/chat', { model, messages }, ALL],
  'Vercel gateway': ['/v3/ai/language-model', { prompt: messages }, ALL],
  'Vercel gateway for AI SDK 5': ['/v1/ai/language-model', { prompt: messages }, ALL],
  'llama.cpp': ['/completion', { prompt, n_predict: 9 }, []],
}

export function post(path, json, headers = {}) {
  return { method: 'POST', url: new URL(path, 'http://127.0.0.1:9').href, headers, json }
}

export function requestIn(protocol, stream = false, more = {}) {
  const [path, body] = PROTOCOLS[protocol]
  return post(
    path.replace(/([\w-]+)\|(.*)/, stream ? '$2' : '$1'),
    {
      ...body,
      stream,
      ...(path.endsWith('/completions') && { stream_options: { include_usage: true } }),
      ...more,
    },
    { 'ai-language-model-streaming': String(stream) },
  )
}
