import { codeOf, LlmhError } from './errors.ts'
import { oneLine } from './terminal/text.ts'

export function gitError(message: string): LlmhError {
  return new LlmhError('LLMH_GIT_FAILED', message)
}

/** What git prints. It throws with git's complaint. */
export function git(
  folder: string,
  words: string[],
  options: { input?: string; index?: string } = {},
): string {
  // A hook is told of its repository by these. They would hold for a submodule too, and take any folder for the top.
  const {
    GIT_DIR: _folder,
    GIT_WORK_TREE: _tree,
    GIT_INDEX_FILE: _index,
    GIT_COMMON_DIR: _common,
    ...env
  } = process.env
  const { stdout, stderr, status, error } = process
    .getBuiltinModule('node:child_process')
    .spawnSync('git', ['--literal-pathspecs', ...words], {
      cwd: folder,
      input: options.input,
      env: { ...env, LC_ALL: 'C', ...(options.index && { GIT_INDEX_FILE: options.index }) },
      encoding: 'utf8',
      maxBuffer: Infinity,
    })
  if (codeOf(error) === 'ENOENT')
    throw gitError('git is not on the PATH, and it holds the earlier cassettes. Install it.')
  if (status === 0) return stdout
  if (stderr?.includes('not a git repository')) {
    throw gitError(
      'This folder is in no git repository, so there is nothing earlier to compare with. Run "git init" and commit the cassettes.',
    )
  }
  throw gitError(`git failed: ${oneLine(stderr?.trim() || error?.message || `exit code ${status}`)}`)
}

export function tryGit(folder: string, words: string[]): string | undefined {
  try {
    return git(folder, words).trim()
  } catch {
    return undefined
  }
}
