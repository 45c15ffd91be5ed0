import type { Route } from '../../route.ts'

export const workersAiRoutes: Route[] = [
  // Cloudflare's gateway serves the same models under `workers-ai`. The body may be audio or an image.
  { family: 'openai', path: /\/(?:ai\/run|workers-ai(?:\/run)?)\/(?:@|%40)(?:cf|hf)(?:\/|%2F)./i },
]
