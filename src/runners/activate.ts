import { watchGeneratedValues } from '../cassette/matching/generated-values.ts'
import type { Settings } from '../config/settings.ts'
import { supplyPlaceholders } from '../network/placeholders/placeholders.ts'
import { intercept } from '../network/server.ts'
import { prepareClock } from '../recording/recorded-clock.ts'
import { watchChildren } from './processes/watch-children.ts'
import { watchServers } from './processes/watch-servers.ts'

/** Starts all that must be in place before code builds an SDK client. It may be called again. */
export function activate(settings: Settings): void {
  intercept()
  watchGeneratedValues()
  watchChildren()
  watchServers()
  supplyPlaceholders(settings)
  if (settings.config.clock === 'recorded') prepareClock()
}
