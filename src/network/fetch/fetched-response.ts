const READERS = ['arrayBuffer', 'blob', 'bytes', 'formData', 'json', 'text']

const facts = new WeakMap<Response, { url: string; signal: AbortSignal | undefined }>()
let prototype: object | undefined

export function reasonFor(status: number): string {
  return status === 200 ? 'OK' : (process.getBuiltinModule('node:http').STATUS_CODES[status] ?? '')
}

// Made on first use: touching `Response` loads Node's whole fetch implementation.
function makePrototype(): object {
  const base = Response.prototype
  const readers = READERS.filter((name) => name in base).map((name) => {
    function read(this: Response): Promise<unknown> {
      const signal = facts.get(this)?.signal
      if (signal?.aborted) return Promise.reject(signal.reason as Error)
      return Reflect.apply(Reflect.get(base, name) as () => Promise<unknown>, this, [])
    }
    return [name, { value: read, writable: true, configurable: true }]
  })
  return Object.create(base, {
    ...(Object.fromEntries(readers) as PropertyDescriptorMap),
    url: {
      get(this: Response) {
        return facts.get(this)?.url
      },
    },
    // A cassette keeps no reason phrase, and some SDKs put it in their errors.
    statusText: {
      get(this: Response) {
        return Reflect.get(base, 'statusText', this) || reasonFor(this.status)
      },
    },
    clone: {
      writable: true,
      value(this: Response) {
        return asFetched(base.clone.call(this), this.url, facts.get(this)?.signal)
      },
    },
  }) as object
}

/** Gives a constructed response what one from `fetch` has: its URL, and a body that an abort takes away. */
export function asFetched(response: Response, url: string, signal: AbortSignal | undefined): Response {
  facts.set(response, { url, signal })
  return Object.setPrototypeOf(response, (prototype ??= makePrototype())) as Response
}
