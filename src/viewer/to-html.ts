import { stringifyJson } from '../base/json/json.ts'
import type { Workspace } from '../project/workspace.ts'
import { dataElement, pageDocument } from './document.ts'
import { NAMES, type View } from './model.ts'
import { Resources } from './resources.ts'

/** A browser must read the whole file before it shows anything. */
const MOST_CHARACTERS = 50_000_000

/** The viewer with its data, as one file that works offline. `settings` is where its tests' cassettes are. */
export async function toHtml(view: View, settings?: Workspace, most = MOST_CHARACTERS): Promise<string> {
  const data = [dataElement(NAMES.view, stringifyJson({ value: view }))]
  const resources = settings && new Resources(settings)
  resources?.allow(view)
  let room = most
  for await (const [name, resource] of resources?.readAll() ?? []) {
    const element = dataElement(name, stringifyJson(resource))
    if (element.length > room) continue
    room -= element.length
    data.push(element)
  }
  return pageDocument(view.title, data)
}
