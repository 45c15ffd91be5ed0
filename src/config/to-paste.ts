import { join } from 'node:path'
import { displayPath } from '../base/files/paths.ts'
import { printable } from '../base/terminal/printable.ts'
import { configsIn } from './load-config.ts'
import type { Settings } from './settings.ts'

type Lists = Record<string, string | readonly (string | RegExp)[]>

/** "put this in", the config's name, and one line in that file's syntax. */
export function toPaste({ root, config }: Settings, lists: Lists): string {
  const [path] = configsIn(root)
  const isJson = path?.endsWith('.json')
  const write = (item: string | RegExp): string =>
    typeof item === 'string' ? JSON.stringify(item) : isJson ? JSON.stringify(item.source) : String(item)
  const entries = Object.entries(lists).filter(([, items]) => items.length > 0)
  const line = entries
    .map(
      ([key, items]) =>
        `${isJson ? `"${key}"` : key}: ${typeof items !== 'string' ? `[${items.map(write).join(', ')}]` : isJson ? write(items) : `'${items}'`}`,
    )
    .join(', ')
  const replaced = entries.flatMap(([key]) => (key in config ? key : [])).join(' and ')
  const where =
    path === undefined
      ? `${displayPath(join(root, 'llmh.config.js'))}, inside "export default { }"`
      : displayPath(path) + (replaced && `, in place of its ${replaced}`)
  return `put this in ${where}:\n  ${printable(line)}`
}

/** `api.weather.example` gives `weather`. */
function nameFor(host: string): string {
  return /^(?:(?:api|www)\.)?(?!localhost)([a-z][a-z\d]*)/.exec(host)?.[1] ?? 'service'
}

export function servicesLine({ config }: Settings, hosts: string[]): string {
  const services = { ...config.services }
  for (const host of hosts) {
    let name = nameFor(host)
    for (let count = 2; Object.hasOwn(services, name); count++) name = nameFor(host) + count
    services[name] = host
  }
  const entries = Object.entries(services).map(
    ([name, host]) => `${/^\w+$/.test(name) ? name : JSON.stringify(name)}: '${host}'`,
  )
  return printable(`services: { ${entries.join(', ')} }`)
}
