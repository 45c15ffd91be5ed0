import { hasAny, hasModel, type Route } from '../../route.ts'

export const openaiChatRoutes: Route[] = [
  { family: 'openai', path: /\/(?:chat|agents)\/completions$/, body: (body) => Array.isArray(body.messages) },
  {
    family: 'openai',
    path: /\/completions$/,
    body: (body, path) => hasAny(body, 'prompt') && (hasModel(body) || /\/(?:v1|deployments)\//.test(path)),
  },
]
