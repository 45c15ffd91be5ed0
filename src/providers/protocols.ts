import type { Protocol } from './protocol.ts'
import { aiSdk } from './protocols/ai-sdk.ts'
import { anthropic } from './protocols/anthropic.ts'
import { bedrockConverse } from './protocols/bedrock-converse.ts'
import { bedrockInvoke } from './protocols/bedrock-invoke.ts'
import { cohere } from './protocols/cohere.ts'
import { geminiInteractions } from './protocols/gemini-interactions.ts'
import { gemini } from './protocols/gemini.ts'
import { llamaCpp } from './protocols/llama-cpp.ts'
import { ollama } from './protocols/ollama.ts'
import { openaiAudio } from './protocols/openai-audio.ts'
import { openaiChat } from './protocols/openai-chat.ts'
import { openaiResponses } from './protocols/openai-responses.ts'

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
