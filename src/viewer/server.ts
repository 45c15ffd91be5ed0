// Any web page that the user has open can send requests to loopback, directly or under a name of its own.
// So can any other user of the machine.
import { randomBytes, timingSafeEqual } from 'node:crypto'
import { createServer, type IncomingMessage } from 'node:http'
import { text } from 'node:stream/consumers'
import { nextTurn } from '../base/clock.ts'
import { codeOf, messageOf } from '../base/errors.ts'
import { stringifyJson, tryParseJson } from '../base/json/json.ts'
import { fits, having, listOf, oneOf, text as aText } from '../base/schema.ts'
import { sha256 } from '../base/sha256.ts'
import { listen } from '../network/listen.ts'
import { decidePending, undoDecision } from '../project/review/decide.ts'
import type { Workspace } from '../project/workspace.ts'
import { pageDocument } from './document.ts'
import { NAMES, type Resource, type Review, type View } from './model.ts'
import { Resources } from './resources.ts'

class Refusal extends Error {
  readonly status: number

  constructor(status: number, message: string) {
    super(message)
    this.status = status
  }
}

/** The port is not compared, since a tunnel or a container may forward another. */
function checkSender({ headers, url = '' }: IncomingMessage): void {
  const { host = '', origin, 'sec-fetch-site': site = 'none', 'sec-fetch-dest': destination } = headers
  if (!/^(?:127\.0\.0\.1|localhost)(?::\d+)?$/i.test(host) || !url.startsWith('/'))
    throw new Refusal(403, 'The viewer answers only at 127.0.0.1 or localhost.')
  // A link on another site may open the viewer, which shows that site nothing.
  const isForeign = !['none', 'same-origin'].includes(site) && destination !== 'document'
  if (isForeign || (origin !== undefined && origin !== `http://${host}`))
    throw new Refusal(403, 'The viewer takes no requests from other web pages.')
}

/** A browser can open the page only with the token in its address. The page then sends it in a header. */
function checkToken({ headers }: IncomingMessage, query: URLSearchParams, token: string): void {
  const given = headers.authorization?.match(/^Bearer (.*)$/)?.[1] ?? query.get('token') ?? ''
  const digest = (text: string): Buffer => Buffer.from(sha256(text))
  if (timingSafeEqual(digest(given), digest(token))) return
  throw new Refusal(403, 'Open the whole address that llmh view printed. Its token is new at each start.')
}

const MOST_BYTES = 10_000_000

const REVIEW = having({
  decision: oneOf(['accept', 'reject']),
  tests: listOf(having({ title: aText, hash: aText, files: listOf(aText) })),
})

async function readReview(request: IncomingMessage): Promise<Review> {
  if (!(Number(request.headers['content-length']) <= MOST_BYTES))
    throw new Refusal(413, `A review must state its length, of at most ${MOST_BYTES / 1e6} MB.`)
  const body: unknown = tryParseJson(await text(request))
  if (fits(REVIEW, body)) return body as Review
  throw new Refusal(
    400,
    'A review is JSON with a decision, "accept" or "reject", and the tests as they were shown.',
  )
}

export interface Viewer {
  /** With the token that every request needs. */
  url: string
  close(): void
}

interface Reply {
  status: number
  type: string
  body: string
}

const HEADERS = {
  'cache-control': 'no-store',
  'content-security-policy': "frame-ancestors 'none'",
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
}

function json(resource: Resource, status = 200): Reply {
  return { status, type: 'application/json', body: stringifyJson(resource) }
}

function failure(error: unknown, { headers }: IncomingMessage): Reply {
  // A person reads this, and not the page's script.
  if (error instanceof Refusal && headers.accept?.includes('text/html'))
    return { status: error.status, type: 'text/plain', body: error.message }
  const isStale = codeOf(error) === 'LLMH_BAD_ARGUMENT'
  return json({ error: messageOf(error) }, error instanceof Refusal ? error.status : isStale ? 409 : 500)
}

/** Serves the viewer on loopback. What it has read is kept until `stamp` gives another text. */
export async function startViewer(
  settings: Workspace,
  readView: () => Promise<View>,
  stamp: () => string,
  port: number,
): Promise<Viewer> {
  const token = randomBytes(16).toString('hex')
  const page = pageDocument('llmh')
  const resources = new Resources(settings)

  let kept = { stamp: '', bodies: new Map<string, Promise<Reply>>() }

  function readOnce(name: string): Promise<Reply> {
    const now = stamp()
    if (now !== kept.stamp) kept = { stamp: now, bodies: new Map() }
    const { bodies } = kept
    const reply = bodies.get(name) ?? read(name, now).then(json)
    bodies.set(name, reply)
    reply.catch(() => bodies.delete(name))
    return reply
  }

  async function read(name: string, at: string): Promise<Resource> {
    if (name === NAMES.view) {
      const view = await readView()
      resources.allow(view)
      return { value: { ...view, stamp: at } }
    }
    if (name === NAMES.stamp) return { value: at }
    const resource = await resources.read(name)
    if (resource === undefined)
      throw new Refusal(404, 'No test that the viewer lists has this. Reload the page.')
    return resource
  }

  async function answer(request: IncomingMessage): Promise<Reply> {
    checkSender(request)
    const { pathname, searchParams } = new URL(`http://viewer${request.url}`)
    checkToken(request, searchParams, token)
    const route = `${request.method} ${pathname}`
    if (route === 'GET /') return { status: 200, type: 'text/html', body: page }
    if (route === 'GET /data') return readOnce(searchParams.get('name') ?? '')
    if (route === 'POST /undo')
      return json({ value: undoDecision(settings, searchParams.get('id') ?? '').titles.length })
    if (route !== 'POST /review') throw new Refusal(404, 'The viewer has nothing at this address.')
    const { decision, tests } = await readReview(request)
    decidePending(settings, tests, decision)
    return json({ value: tests.length })
  }

  const server = createServer((request, response) => {
    void answer(request)
      .catch((error: unknown) => failure(error, request))
      .then(({ status, type, body }) =>
        response.writeHead(status, { ...HEADERS, 'content-type': `${type}; charset=utf-8` }).end(body),
      )
  })
  const url = `http://127.0.0.1:${await listen(server, port)}/?token=${token}`
  // The files are read while the user opens the address. The page is told of a failure when it asks.
  void nextTurn()
    .then(() => readOnce(NAMES.view))
    .catch(() => {})
  return { url, close: () => server.close().closeAllConnections() }
}
