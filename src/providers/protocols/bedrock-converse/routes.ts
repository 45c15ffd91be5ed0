import type { Route } from '../../route.ts'

export const bedrockConverseRoutes: Route[] = [
  {
    family: 'bedrock',
    path: /\/model\/.+\/(?:converse|converse-stream|count-tokens)$/,
  },
]
