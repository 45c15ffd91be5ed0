// From Node 22, `node --test` would take a folder named `a.test.js` for a test file, and run it.
export const FOLDER_ENDING = '.d'

/** The test file, from the root, whose cassettes and goldens are in `folder`. Nothing for any other folder. */
export function fileOfFolder(folder: string): string | undefined {
  return folder.endsWith(FOLDER_ENDING) ? folder.slice(0, -FOLDER_ENDING.length) : undefined
}
