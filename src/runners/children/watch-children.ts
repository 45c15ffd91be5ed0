import { sharedState } from '../../base/shared-state.ts'
import { watchProcesses } from './watch-processes.ts'
import { watchWorkers } from './watch-workers.ts'

/** From now on, each Node process or worker that a scope starts loads llmh, and works for that scope. */
export function watchChildren(): void {
  sharedState('watching-children', () => {
    watchProcesses()
    watchWorkers()
    return true
  })
}
