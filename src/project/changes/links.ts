import { existsSync, lstatSync, realpathSync } from 'node:fs'
import { resolve, sep } from 'node:path'
import type { Settings } from '../../config/settings.ts'
import type { FilePair } from './changed-files.ts'
import type { Problem } from './model.ts'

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
