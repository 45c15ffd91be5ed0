import { existsSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { distance } from 'fastest-levenshtein'
import { slashedPath } from '../base/files/display-path.ts'
import { fileOfFolder } from '../scope/file-of-folder.ts'
import { listFiles } from '../base/files/list-files.ts'
import type { Scope } from '../scope/scope.ts'
import type { RecordedRequest } from '../wire/message.ts'
import { holdsRequest } from './find-in-other-tests.ts'

const MOST_READ = 50

/** A cassette that holds this very request and that no test claims: the test or its file had another name. */
export function findRenamed(scope: Scope, request: RecordedRequest): string | undefined {
  const { cassettePath, isTaken, settings } = scope
  if (isTaken === undefined) return undefined
  // Several tests may begin with one request, as all those of a renamed suite can.
  const distanceTo = (path: string): number => distance(basename(path), basename(cassettePath))
  return listFiles(settings.cassettesDir)
    .filter((path) => {
      if (!path.endsWith('.yaml')) return false
      const name = slashedPath(settings.cassettesDir, path).slice(0, -'.yaml'.length)
      if (dirname(path) === dirname(cassettePath)) return !isTaken(name)
      const file = basename(path) === basename(cassettePath) ? fileOfFolder(dirname(name)) : undefined
      return file !== undefined && !existsSync(join(settings.root, file))
    })
    .sort((a, b) => distanceTo(a) - distanceTo(b))
    .slice(0, MOST_READ)
    .find((path) => holdsRequest(path, request, settings))
}
