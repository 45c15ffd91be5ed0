import { displayPath } from '../../base/files/display-path.ts'
import { shellQuote } from '../../base/terminal/shell-quote.ts'
import { launcher, loaderFlags } from '../loader-flags.ts'
import type { MochaOptions } from './internals.ts'

const DEFAULT_TIMEOUT_MS = 2000

/** The command that runs a file as this run does, up to the file's path. */
export function mochaCommand(options: MochaOptions): string {
  const { config, require = [], file = [], ui = 'bdd', timeout, isWorker } = options
  const flag = (name: string, value: string): string => `${name} ${shellQuote(value)}`
  // Mocha finds its usual configs by itself.
  const isOwnConfig = typeof config === 'string' && !/(?:^|[\\/])\.mocharc\.\w+$/.test(config)
  const flags = [
    // Mocha hands a flag on to Node with its value only if they are one word.
    ...loaderFlags().map((each) => (/^(?:-r|--require) /.test(each) ? each : each.replace(' ', '='))),
    ...(isOwnConfig ? [flag('--config', displayPath(config))] : []),
    ...require.map((module) => flag('--require', module)),
    ...file.map((path) => flag('--file', path)),
    // In parallel, a file that the config's `spec` names too would run twice, and be paid for twice.
    ...(isWorker ? ['--no-parallel'] : []),
    ...(ui === 'bdd' ? [] : [flag('--ui', ui)]),
    ...(Number(timeout ?? DEFAULT_TIMEOUT_MS) === DEFAULT_TIMEOUT_MS
      ? []
      : [flag('--timeout', String(timeout))]),
  ]
  return [launcher('mocha'), ...new Set(flags)].join(' ')
}
