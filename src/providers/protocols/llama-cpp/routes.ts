import { hasAny, type Route } from '../../route.ts'

export const llamaCppRoutes: Route[] = [
  { family: 'openai', path: /\/completion$/, body: (body) => hasAny(body, 'prompt') && 'n_predict' in body },
]
