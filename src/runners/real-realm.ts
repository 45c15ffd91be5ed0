// Runners load modules their own way, anew for each test file and often in a realm of their own. llmh
// patches Node's built-in modules and loads its parts on demand, so one copy of it lives outside all that.
import { runInThisContext } from 'node:vm'

/** Loads a built file of llmh, beside the file `from`, with Node's own loader. */
export function loadInRealRealm<Module>(from: string, file: string): Module {
  const realProcess = runInThisContext('process') as NodeJS.Process
  return realProcess.getBuiltinModule('node:module').createRequire(from)(file) as Module
}
