import { existsSync, lstatSync, readFileSync, realpathSync } from 'node:fs'
import { resolve, sep } from 'node:path'
import { listFiles } from '../../base/files/list-files.ts'
import { slashedPath } from '../../base/files/paths.ts'
import { isSamples } from '../../compare/samples.ts'
import type { Settings } from '../../config/settings.ts'
import { pendingPath } from '../../scope/pending.ts'
import { hasId, type Listing } from './commit-files.ts'
import type { FileVersion, Problem } from './model.ts'

/** A file that may differ. A side is absent where it has no such file. */
export interface FilePair {
  id: string
  before?: FileVersion
  after?: FileVersion
}

export interface Base {
  commit: string
  listed: Listing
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
 * target. Without a commit, pending files stand against their targets. So they do `isForReview`, where
 * the target is no longer the commit's. `amended` lists the cassettes with that mark.
 */
export function changedFiles(
  { root, cassettesDir, goldenDir }: Settings,
  base: Base | undefined,
  pending: Set<string>,
  isForReview: boolean,
): { files: FilePair[]; amended: string[] } {
  const kinds = [
    [cassettesDir, '.yaml'],
    [goldenDir, '.json'],
  ] as const
  const isStored = (id: string): boolean =>
    pending.has(id) ||
    (!isSamples(id) &&
      kinds.some(
        ([folder, ending]) =>
          id.endsWith(ending) && !slashedPath(folder, resolve(root, id)).startsWith('../'),
      ))
  const present = new Set([cassettesDir, goldenDir].flatMap(listFiles).map((path) => slashedPath(root, path)))
  const ids = [...new Set([...present, ...pending, ...(base?.listed.keys() ?? [])])].filter(isStored).sort()
  const amended: string[] = []
  const files = ids.flatMap((id): FilePair | [] => {
    const path = pending.has(id) ? pendingPath(id) : present.has(id) ? id : undefined
    const [bytes, oldId] = [path && bytesOf(resolve(root, path)), base?.listed.get(id)?.id]
    if (bytes && /^ {4}metadata: \{.*\bamended: true/m.test(bytes.toString('latin1'))) amended.push(id)
    const target = isForReview && pending.has(id) ? bytesOf(resolve(root, id)) : undefined
    const isAsCommitted = target ? oldId && hasId(target, oldId) : oldId === undefined
    const against = isForReview && pending.has(id) && !isAsCommitted ? undefined : base
    if (against === undefined ? !pending.has(id) : bytes && oldId && hasId(bytes, oldId)) return []
    const before = against ? oldId && { path: id, commit: against.commit } : present.has(id) && { path: id }
    return { id, ...(before && { before }), ...(path && { after: { path } }) }
  })
  return { files, amended }
}

/** A link that came with a branch could put any file of this machine into a page or a comment. */
export function withoutLinksOut(settings: Settings, files: FilePair[], problems: Problem[]): FilePair[] {
  const folders = [settings.cassettesDir, settings.goldenDir]
    .filter(existsSync)
    .map((each) => realpathSync(each))
  const leadsOut = (path: string): boolean =>
    existsSync(path) &&
    lstatSync(path).isSymbolicLink() &&
    !folders.some((folder) => realpathSync(path).startsWith(folder + sep))
  return files.filter(({ id, before, after }) => {
    const link = [before, after].find(
      (file) => file && !file.commit && leadsOut(resolve(settings.root, file.path)),
    )
    const why = "is a link that leads out of llmh's folders, so it is not read. Put the file itself there."
    if (link) problems.push({ file: id, message: `${link.path} ${why}` })
    return !link
  })
}
