// The AI SDK's providers write a conversation in each protocol. Only a trial across providers loads them.
import { createAnthropic } from '@ai-sdk/anthropic'
import { createGoogle } from '@ai-sdk/google'
import { createOpenAI } from '@ai-sdk/openai'
import { createOpenAICompatible } from '@ai-sdk/openai-compatible'
import { messageOf } from '../base/errors.ts'
import { providerAt } from '../providers/provider-table.ts'
import type { AiSdkModel, Creates } from './model.ts'
import { headersFor } from './sender.ts'

const KEY_HEADERS = ['authorization', 'x-api-key', 'x-goog-api-key']

function modelAt(provider: string, name: string, baseURL: string, send: typeof fetch): AiSdkModel {
  // `send` adds the real key, where there is one.
  const options = { baseURL, apiKey: 'none', fetch: send }
  if (provider === 'anthropic') return createAnthropic(options)(name)
  if (provider === 'gemini') return createGoogle(options)(name)
  // OpenAI's newer models take tools together with reasoning only in the Responses API, which few other servers have.
  if (provider === 'openai')
    return createOpenAI(options)[providerAt(new URL(baseURL)) === 'openai' ? 'responses' : 'chat'](name)
  return createOpenAICompatible({
    ...options,
    name: 'compatible',
    supportsStructuredOutputs: true,
    supportedUrls: () =>
      (provider === 'ollama' ? {} : { 'image/*': [/^https?:/] }) as Record<string, RegExp[]>,
  })(name)
}

/** `url` is where the model takes one prompt. */
export function byName(provider: string, name: string, url: string, keyOwner: string): AiSdkModel {
  const baseUrl = url
    .replace(/\/api\/chat$/, '/v1')
    .replace(/\/(?:chat\/completions|messages|models\/[^/]+)$/, '')
  return modelAt(provider, name, baseUrl, (target, init) => {
    const headers = new Headers(init?.headers)
    for (const each of KEY_HEADERS) headers.delete(each)
    for (const [key, value] of headersFor(
      { method: 'POST', url: target as string, headers: Object.fromEntries(headers) },
      keyOwner,
    ))
      headers.set(key, value)
    // A redirect would take the key to a host that nobody named.
    return fetch(target, { ...init, headers, redirect: 'manual' })
  })
}

/** The client has the address and the key, so only the body is taken from the request that the AI SDK writes. */
export function overClient(provider: string, name: string, api: Creates): AiSdkModel {
  return modelAt(provider, name, 'http://client.invalid', async (_target, init) => {
    try {
      return Response.json(await api.create(JSON.parse(init?.body as string) as never))
    } catch (error) {
      const { status = 502 } = error as { status?: number }
      return Response.json({ type: 'error', error: { type: 'error', message: messageOf(error) } }, { status })
    }
  })
}
