import { hasAny, hasModel, type Route } from '../../route.ts'

export const anthropicRoutes: Route[] = [
  {
    family: 'anthropic',
    path: /\/messages(?:\/count_tokens)?$/,
    body: (body, path) =>
      hasModel(body) && Array.isArray(body.messages) && (path.includes('/v1/') || 'max_tokens' in body),
  },
  { family: 'anthropic', path: /\/v1\/messages\/batches$/, body: (body) => Array.isArray(body.requests) },
  { family: 'anthropic', path: /\/v1\/messages\/batches\/msgbatch_\w+(?:\/cancel|\/results)?$/ },
  { family: 'anthropic', path: /\/v1\/complete$/, body: (body) => hasAny(body, 'max_tokens_to_sample') },
]
