import type { Route } from '../../route.ts'

export const openaiAudioRoutes: Route[] = [
  // These take a multipart form.
  { family: 'openai', path: /\/audio\/(?:transcriptions|translations)$/ },
]
