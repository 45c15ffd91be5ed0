import { modelAnd, type Route } from '../../route.ts'

export const cohereRoutes: Route[] = [
  {
    family: 'cohere',
    path: /\/v[12]\/(?:chat|generate|embed|rerank)$/,
    body: modelAnd('messages', 'message', 'prompt', 'texts', 'inputs', 'images', 'documents'),
  },
]
