import { modelAnd, type Route } from '../../route.ts'

export const geminiInteractionsRoutes: Route[] = [
  { family: 'gemini', path: /\/v1\w*\/interactions$/, body: modelAnd('input') },
]
