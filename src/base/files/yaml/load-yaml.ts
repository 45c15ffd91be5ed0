import { createRequire } from 'node:module'
import type * as Yaml from 'yaml'

// Loading it takes longer than all the rest of llmh, and a replay has no need of it.
export const loadYaml = (): typeof Yaml => createRequire(import.meta.url)('yaml') as typeof Yaml
