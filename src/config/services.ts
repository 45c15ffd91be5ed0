import { isFilledText, isObject } from '../base/json/json.ts'

/** A host that serves a tool, under the name by which its calls are stored. */
export interface Service {
  name: string
  /** `host[:port]`, in lower case. */
  host: string
}

interface HostLists {
  services?: unknown
  hosts?: string[]
  ignoreHosts?: string[]
}

export function servicesOf(services: unknown): Service[] {
  return Object.entries(isObject(services) ? services : {}).flatMap(([name, host]) =>
    isFilledText(host) ? { name, host: host.trim().toLowerCase() } : [],
  )
}

function partsOf(entry: string): { name: string; port?: number } {
  const [, name = '', port] = /^(.*?)(?::(\d+))?$/.exec(entry.trim().toLowerCase()) ?? []
  return { name, port: port === undefined ? undefined : Number(port) }
}

/** Whether one request could belong to both entries. */
function overlap(first: string, second: string): boolean {
  const [a, b] = [partsOf(first), partsOf(second)]
  const covers = (wide: string, name: string): boolean =>
    wide.startsWith('*.') && name.endsWith(wide.slice(1))
  const isSameHost = a.name === b.name || covers(a.name, b.name) || covers(b.name, a.name)
  return isSameHost && (a.port ?? b.port) === (b.port ?? a.port)
}

/** A sentence about a host that is claimed twice, if one is. */
export function findServiceClash({ services, hosts = [], ignoreHosts = [] }: HostLists): string | undefined {
  const all = servicesOf(services)
  for (const [index, { name, host }] of all.entries()) {
    const twin = all.slice(0, index).find((other) => overlap(other.host, host))
    if (twin !== undefined)
      return `"services" has one host under two names: "${twin.name}" is ${twin.host}, and "${name}" is ${host}. Keep one, or give each its own port.`
    const start = `"services" has ${host} as "${name}", and`
    const model = hosts.find((other) => overlap(other, host))
    if (model !== undefined)
      return `${start} "hosts" or LLMH_HOSTS has ${model}. Keep it in "services" if it serves a tool, and in "hosts" if it serves a model.`
    const ignored = ignoreHosts.find((other) => overlap(other, host))
    if (ignored !== undefined)
      return `${start} "ignoreHosts" has ${ignored}. Keep it in "services" to record it, and in "ignoreHosts" to leave it live.`
  }
  return undefined
}
