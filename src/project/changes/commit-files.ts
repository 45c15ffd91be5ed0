import { createHash } from 'node:crypto'
import { existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, posix, resolve } from 'node:path'
import { isLlmhError, LlmhError } from '../../base/errors.ts'
import { displayPath, slashedPath } from '../../base/files/paths.ts'
import { git } from '../../base/git.ts'
import { BLOB_FOLDER } from '../../cassette/format/blobs.ts'
import { blobsNamedIn } from '../upkeep/unused-blobs.ts'
import type { FileVersion } from './model.ts'

/** Reads one version of a file with the reader of its format, which takes a path. */
export type ReadVersion = <Content>(file: FileVersion, read: (path: string) => Content) => Content

/** Git's id for each file of a commit, by its path from the root, with the folder of the repository that holds it. */
export type Listing = Map<string, { id: string; repository: string }>

/** The plain files that a commit has at or below some paths, those of its submodules included. */
export function listCommit(root: string, commit: string, paths: string[]): Listing {
  // git lists nothing for a path inside a submodule, so it is asked for the submodule itself.
  const asked = paths.map((path) => {
    const steps = path.split('/').map((_, at, all) => all.slice(0, at + 1).join('/'))
    return (
      steps.find(
        (step) => !/^\.{0,2}$/.test(posix.basename(step)) && existsSync(resolve(root, step, '.git')),
      ) ??
      (path || '.')
    )
  })
  const entries = git(root, ['ls-tree', '-r', '-z', commit, '--', ...asked])
  const listed: Listing = new Map()
  for (const [, mode, id = '', path = ''] of entries.matchAll(
    /(?<=^|\0)(100\d{3}|160000) \w+ (\w+)\t([^\0]+)/g,
  )) {
    if (mode !== '160000') listed.set(path, { id, repository: root })
    else if (existsSync(resolve(root, path, '.git'))) {
      const inside = paths
        .filter((each) => each.startsWith(`${path}/`))
        .map((each) => each.slice(path.length + 1))
      const isWhole = paths.some((each) => each === '' || `${path}/`.startsWith(`${each}/`))
      for (const [name, file] of listCommit(resolve(root, path), id, isWhole ? [''] : inside))
        listed.set(`${path}/${name}`, file)
    }
  }
  return listed
}

/** Whether git would give these bytes that id. A file that git converts does not pass, and is then read. */
export function hasId(bytes: Uint8Array, id: string): boolean {
  const hash = createHash(id.length === 40 ? 'sha1' : 'sha256')
  return hash.update(`blob ${bytes.length}\0`).update(bytes).digest('hex') === id
}

/**
 * Gives a way to read the working tree's files, and the `wanted` ones among those that `listCommit` gave. These are
 * checked out into a temporary folder, with an index of their own, so that filters such as Git LFS apply.
 */
export function checkOut(
  root: string,
  listed: Listing,
  wanted: string[],
): { read: ReadVersion; remove: () => void } {
  const listedOf = (paths: string[]): string[] => [...new Set(paths)].filter((path) => listed.has(path))
  const present = listedOf(wanted)
  if (present.length === 0) return { read: ({ path }, read) => read(resolve(root, path)), remove() {} }
  const placeOf = (repository: string): string[] =>
    git(repository, ['rev-parse', '--show-toplevel', '--show-prefix']).split('\n')
  const [, prefix = ''] = placeOf(root)
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'llmh-commit-')))
  const remove = (): void => rmSync(folder, { recursive: true, force: true })
  const copyOf = (path: string): string => join(folder, 'files', prefix, path)
  let copies = 0
  function copy(paths: string[]): void {
    const plain = ['-c', 'core.splitIndex=false', '-c', 'core.sparseCheckout=false']
    for (const repository of new Set(paths.map((path) => listed.get(path)!.repository))) {
      const [top = '', own = ''] = placeOf(repository)
      const within = slashedPath(root, repository)
      const input = paths
        .filter((path) => listed.get(path)!.repository === repository)
        .map(
          (path) =>
            `100644 ${listed.get(path)!.id}\t${posix.join(own, within ? path.slice(within.length + 1) : path)}\0`,
        )
        .join('')
      const [index, into] = [
        join(folder, `index-${++copies}`),
        within ? copyOf(within) : join(folder, 'files'),
      ]
      git(top, [...plain, 'update-index', '-z', '--index-info'], { input, index })
      git(top, [...plain, 'checkout-index', '--all', `--prefix=${into}/`], { index })
    }
  }
  function blobsOf(path: string): string[] {
    try {
      return blobsNamedIn(copyOf(path)).map((name) => posix.join(posix.dirname(path), BLOB_FOLDER, name))
    } catch {
      // Reading the cassette will say what is wrong with it.
      return []
    }
  }
  try {
    copy(present)
    copy(listedOf(present.flatMap(blobsOf)))
  } catch (error) {
    remove()
    throw error
  }
  const read: ReadVersion = ({ path, commit }, reader) => {
    if (commit === undefined) return reader(resolve(root, path))
    try {
      return reader(copyOf(path))
    } catch (error) {
      if (!isLlmhError(error)) throw error
      const cause = error.problem.replace(displayPath(copyOf(path)), () => path)
      const message = `In commit ${commit.slice(0, 7)}: ${cause}${error.problem === error.message ? '' : ' Compare with another commit.'}`
      throw new LlmhError(error.code as `LLMH_${string}`, message)
    }
  }
  return { read, remove }
}
