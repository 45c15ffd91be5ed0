import { readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { slashedPath } from '../../base/files/display-path.ts'
import { listFiles } from '../../base/files/list-files.ts'
import type { Settings } from '../../config/settings.ts'
import { pendingPath } from '../../scope/pending.ts'
import { hasId } from './commit-files.ts'
import type { FileVersion } from './model.ts'

/** A file that may differ. A side is absent where it has no such file. */
export interface FilePair {
  id: string
  before?: FileVersion
  after?: FileVersion
}

export interface Base {
  commit: string
  listed: Map<string, string>
}

function bytesOf(path: string): Buffer | undefined {
  try {
    return readFileSync(path)
  } catch {
    // Its reader will say why.
    return undefined
  }
}

/**
 * The cassettes, goldens and baselines whose bytes are not the commit's, with each pending file in place of its
 * target. Without a commit, pending files stand against their targets. `amended` lists the cassettes with that mark.
 */
export function changedFiles(
  { root, cassettesDir, goldenDir }: Settings,
  base: Base | undefined,
  pending: Set<string>,
): { files: FilePair[]; amended: string[] } {
  const kinds = [
    [cassettesDir, '.yaml'],
    [goldenDir, '.json'],
  ] as const
  const isStored = (id: string): boolean =>
    pending.has(id) ||
    kinds.some(
      ([folder, ending]) => id.endsWith(ending) && !slashedPath(folder, resolve(root, id)).startsWith('../'),
    )
  const present = new Set([cassettesDir, goldenDir].flatMap(listFiles).map((path) => slashedPath(root, path)))
  const ids = [...new Set([...present, ...pending, ...(base?.listed.keys() ?? [])])].filter(isStored).sort()
  const amended: string[] = []
  const files = ids.flatMap((id): FilePair | [] => {
    const path = pending.has(id) ? pendingPath(id) : present.has(id) ? id : undefined
    const [bytes, oldId] = [path && bytesOf(resolve(root, path)), base?.listed.get(id)]
    if (bytes && /^ {4}metadata: \{.*\bamended: true/m.test(bytes.toString('latin1'))) amended.push(id)
    if (base === undefined ? !pending.has(id) : bytes && oldId && hasId(bytes, oldId)) return []
    const before = base ? oldId && { path: id, commit: base.commit } : present.has(id) && { path: id }
    return { id, ...(before && { before }), ...(path && { after: { path } }) }
  })
  return { files, amended }
}
