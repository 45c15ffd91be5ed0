import type { Route } from '../../route.ts'

export const aiSdkRoutes: Route[] = [{ family: 'vercel', path: /\/v\d+\/ai\/[a-z]+-model$/ }]
