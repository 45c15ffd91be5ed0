import { readFileSync } from 'node:fs'
import { expectExit } from '../support/project.ts'

const OF_THE_CONNECTION = /^(?:host|connection|content-length|accept-encoding|transfer-encoding|date)$/

export function withoutConnectionHeaders(headers) {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !OF_THE_CONNECTION.test(name)))
}

/**
 * Sends requests through the real llmh in one child process. `plan` maps cassette names to lists of
 * `{ method, url, headers, body }`. Each goes to `base`, whatever the host in its `url`.
 */
export async function sendAll(project, plan, base, env = {}) {
  const portable = ({ method, url, headers, body }) => ({
    method,
    path: new URL(url).pathname + new URL(url).search,
    headers: withoutConnectionHeaders(headers),
    body: Buffer.from(body).toString('base64'),
  })
  const lists = Object.entries(plan).map(([name, requests]) => [name, requests.map(portable)])
  project.write('plan.json', JSON.stringify(Object.fromEntries(lists)))
  project.write('send-all.js', readFileSync(new URL('send-all.child.js', import.meta.url)))
  const result = await project.node(['send-all.js'], { BASE: base, LLMH_HOSTS: new URL(base).host, ...env })
  return JSON.parse(expectExit(result, 0).stdout, (key, value) =>
    key === 'body' ? Buffer.from(value, 'base64') : value,
  )
}
