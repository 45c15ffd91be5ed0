// Data comes from the document itself where it was written as a file, and otherwise from `llmh view`.
import { createContext } from 'preact'
import { useContext, useLayoutEffect, useState } from 'preact/hooks'
import { parseJson } from '../../base/json/json.ts'
import { NAMES, type Resource, type Review } from '../model.ts'

const stored = new Map(
  [...document.querySelectorAll<HTMLElement>('script[data-name]')].map((element) => [
    decodeURIComponent(element.dataset.name ?? ''),
    element,
  ]),
)

export const isFile = stored.has(NAMES.view)
const authorization = `Bearer ${new URLSearchParams(location.search).get('token')}`

// Values were within llmh's limit on depth before the view was put around them.
const parse = <Value>(text: string): Resource<Value> => parseJson(text, Infinity) as Resource<Value>

async function ask<Value>(path: string, init?: RequestInit): Promise<Resource<Value>> {
  try {
    return parse(await (await fetch(path, init)).text())
  } catch {
    return { error: 'llmh view has stopped. Start it again, and open the address that it prints.' }
  }
}

export async function load<Value>(name: string): Promise<Resource<Value>> {
  if (!isFile) return ask(`/data?name=${encodeURIComponent(name)}`, { headers: { authorization } })
  const text = stored.get(name)?.textContent
  return text
    ? parse(text)
    : { error: 'This was left out to keep the file small. Run npx llmh view to see it.' }
}

/** Gives the number of tests that it has settled, or made pending again. */
export function sendReview(review: Review | { undo: string }): Promise<Resource<number>> {
  return ask('undo' in review ? `/undo?id=${encodeURIComponent(review.undo)}` : '/review', {
    method: 'POST',
    headers: { authorization, 'content-type': 'application/json' },
    body: JSON.stringify(review),
  })
}

/** Stands for one reading of the project. What was loaded under an earlier one is never shown under a later. */
export const Reading = createContext<object>({})

const DOUBT = 'llmh-doubt'

/** Reads the project again where its files have changed, whenever the user comes back to the page or moves on in it. */
export function useFreshFiles(stamp: string | undefined, reload: () => Promise<void>): void {
  useLayoutEffect(() => {
    let isAsking = false
    async function check(): Promise<void> {
      if (isAsking || stamp === undefined) return
      isAsking = true
      const now = await load<string>(NAMES.stamp)
      if ('value' in now && now.value !== stamp) await reload()
      isAsking = false
    }
    const listening = new AbortController()
    for (const event of ['focus', 'hashchange', DOUBT]) addEventListener(event, () => void check(), listening)
    return () => listening.abort()
  }, [stamp])
}

/** Nothing while it loads. */
export function useResource<Value>(name: string | undefined): Resource<Value> | undefined {
  const reading = useContext(Reading)
  const [loaded, setLoaded] = useState<{ name: string; reading: object; resource: Resource<Value> }>()
  useLayoutEffect(() => {
    let isWanted = true
    if (name !== undefined)
      void load<Value>(name).then((resource) => {
        // It may be gone because the files have changed.
        if ('error' in resource) dispatchEvent(new Event(DOUBT))
        if (isWanted) setLoaded({ name, reading, resource })
      })
    return () => void (isWanted = false)
  }, [name, reading])
  return loaded?.name === name && loaded?.reading === reading ? loaded.resource : undefined
}
