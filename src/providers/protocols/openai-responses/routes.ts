import { isObject } from '../../../base/json/json.ts'
import { hasAny, hasModel, type Route } from '../../route.ts'

export const openaiResponsesRoutes: Route[] = [
  {
    family: 'openai',
    path: /\/responses(?:\/input_tokens|\/compact)?$/,
    body: (body) =>
      (hasModel(body) && hasAny(body, 'input', 'previous_response_id', 'conversation', 'instructions')) ||
      (isObject(body.prompt) && typeof body.prompt.id === 'string'),
  },
  { family: 'openai', path: /\/responses\/resp_[\w=-]+(?:\/cancel|\/input_items)?$/ },
]
