import type { Route } from '../../route.ts'

export const geminiRoutes: Route[] = [
  {
    family: 'gemini',
    path: /\/(?:models|tunedModels|endpoints)\/[^/]+(?::|%3A)(?:(?:stream|batch)?GenerateContent|countTokens|embedContent|batchEmbedContents)$/i,
  },
  { family: 'gemini', path: /\/publishers\/[^/]+\/models\/[^/]+:\w+$/ },
  // TensorFlow Serving and KServe have `/v1/models/name:predict` too.
  { family: 'gemini', path: /\/models\/(?:imagen|veo)-[^/]+:predict\w*$/ },
]
