import type { Protocol } from './protocol.ts'
import { aiSdk } from './protocols/ai-sdk/read-reply.ts'
import { anthropic } from './protocols/anthropic/read-reply.ts'
import { bedrockConverse } from './protocols/bedrock-converse/read-reply.ts'
import { bedrockInvoke } from './protocols/bedrock-invoke/read-reply.ts'
import { cohere } from './protocols/cohere/read-reply.ts'
import { geminiInteractions } from './protocols/gemini-interactions/read-reply.ts'
import { gemini } from './protocols/gemini/read-reply.ts'
import { llamaCpp } from './protocols/llama-cpp/read-reply.ts'
import { ollama } from './protocols/ollama/read-reply.ts'
import { openaiAudio } from './protocols/openai-audio/read-reply.ts'
import { openaiChat } from './protocols/openai-chat/read-reply.ts'
import { openaiResponses } from './protocols/openai-responses/read-reply.ts'

const PROTOCOLS = [
  openaiChat,
  openaiResponses,
  anthropic,
  gemini,
  geminiInteractions,
  bedrockConverse,
  ollama,
  cohere,
  openaiAudio,
  bedrockInvoke,
  aiSdk,
  llamaCpp,
]

/** A reply is known by its shape, since clouds and gateways serve one another's formats under any path. */
export function firstReading<Found>(
  path: string,
  read: (protocol: Protocol) => Found | undefined,
): { provider: string; reading: Found } | undefined {
  for (const protocol of PROTOCOLS) {
    const reading = protocol.path?.test(path) === false ? undefined : read(protocol)
    if (reading !== undefined) return { provider: protocol.provider, reading }
  }
  return undefined
}
