import { aiSdkRoutes } from './protocols/ai-sdk/routes.ts'
import { anthropicRoutes } from './protocols/anthropic/routes.ts'
import { bedrockConverseRoutes } from './protocols/bedrock-converse/routes.ts'
import { bedrockInvokeRoutes } from './protocols/bedrock-invoke/routes.ts'
import { cohereRoutes } from './protocols/cohere/routes.ts'
import { geminiRoutes } from './protocols/gemini/routes.ts'
import { geminiInteractionsRoutes } from './protocols/gemini-interactions/routes.ts'
import { llamaCppRoutes } from './protocols/llama-cpp/routes.ts'
import { ollamaRoutes } from './protocols/ollama/routes.ts'
import { openaiAudioRoutes } from './protocols/openai-audio/routes.ts'
import { openaiChatRoutes } from './protocols/openai-chat/routes.ts'
import { openaiOtherRoutes } from './protocols/openai-other/routes.ts'
import { openaiResponsesRoutes } from './protocols/openai-responses/routes.ts'
import { workersAiRoutes } from './protocols/workers-ai/routes.ts'
import type { Route } from './route.ts'

/** The first that fits gives the family, so Ollama's `/api/embeddings` stands before OpenAI's `/embeddings`. */
const ROUTES: Route[] = [
  ...ollamaRoutes,
  ...openaiChatRoutes,
  ...openaiResponsesRoutes,
  ...openaiOtherRoutes,
  ...openaiAudioRoutes,
  ...llamaCppRoutes,
  ...anthropicRoutes,
  ...geminiRoutes,
  ...geminiInteractionsRoutes,
  ...bedrockConverseRoutes,
  ...bedrockInvokeRoutes,
  ...cohereRoutes,
  ...aiSdkRoutes,
  ...workersAiRoutes,
]

export function routesAt({ pathname }: URL): Route[] {
  const path = pathname.replace(/\/$/, '')
  return ROUTES.filter((route) => route.path.test(path))
}
