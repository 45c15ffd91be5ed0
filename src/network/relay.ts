import type { Writable } from 'node:stream'

/** Writes a reply's body as it arrives, and cancels it when the reader leaves. Rejects if the body fails. */
export async function relayBody(response: Response, target: Writable): Promise<void> {
  const reader = response.body?.getReader() as ReadableStreamDefaultReader<Uint8Array> | undefined
  const cancel = (): void => void reader?.cancel().catch(() => {})
  if (target.destroyed) return cancel()
  const closed = new Promise<void>((resolve) => target.once('close', resolve))
  void closed.then(cancel)
  for (let next = await reader?.read(); next?.done === false; next = await reader?.read()) {
    const { value } = next
    // Waiting for each write also means that what came before a failure reaches the client.
    await new Promise<void>((resolve) => {
      const written = (): void => {
        target.off('close', written)
        resolve()
      }
      target.once('close', written).write(value, written)
    })
    if (target.destroyed) return
  }
  target.end()
}

/** A signal that fires if `target` closes before all of the reply was written. */
export function signalOf(target: Writable): AbortSignal {
  const aborter = new AbortController()
  target.once('close', () => target.writableEnded || aborter.abort())
  return aborter.signal
}

export async function readAll(source: AsyncIterable<Uint8Array>): Promise<Uint8Array> {
  const chunks: Uint8Array[] = []
  for await (const chunk of source) chunks.push(chunk)
  return Buffer.concat(chunks)
}

/** Node's clients report the network's error itself, where `fetch` wraps it in a `TypeError`. */
export function networkErrorOf(error: unknown): Error {
  const cause = error instanceof TypeError && error.cause instanceof Error ? error.cause : error
  return cause instanceof Error ? cause : new Error(String(cause))
}
