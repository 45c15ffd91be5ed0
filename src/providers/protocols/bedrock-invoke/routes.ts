import type { Route } from '../../route.ts'

export const bedrockInvokeRoutes: Route[] = [
  { family: 'bedrock', path: /\/model\/.+\/invoke-with-(?:response|bidirectional)-stream$/ },
  // Bedrock's model ids are `maker.model`, or an ARN.
  { family: 'bedrock', path: /\/model\/(?:[a-z\d-]+\.[a-z]|arn(?::|%3A)).*\/invoke$/i },
]
