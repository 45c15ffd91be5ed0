import { git, gitError, tryGit } from '../../base/git.ts'
import { shellQuote } from '../../base/terminal/command.ts'

/** The commit that a ref names. As in `git diff`, `main...` is the commit at which this branch left `main`. */
export function resolveCommit(root: string, ref: string): string {
  const isShallow = git(root, ['rev-parse', '--is-shallow-repository']).trim() === 'true'
  const find = (name: string): string | undefined =>
    /^[-^]/.test(name) ? undefined : tryGit(root, ['rev-parse', '--verify', '--quiet', `${name}^{commit}`])
  const branch = /^(.+)\.{3}(?:HEAD)?$/.exec(ref)?.[1]
  const named = find(branch ?? ref)
  const commit = named && branch ? tryGit(root, ['merge-base', named, 'HEAD']) : named
  if (commit !== undefined) return commit
  if (find('HEAD') === undefined)
    throw gitError(
      'This repository has no commit yet, so there is nothing to compare with. Commit the cassettes.',
    )
  throw gitError(
    isShallow
      ? `This clone is shallow, and does not have ${shellQuote(ref)}. Fetch it, as with "git fetch --unshallow", or set "fetch-depth: 0" for actions/checkout.`
      : `git knows no commit ${shellQuote(ref)}. Give a branch, a tag or a commit, and run "git fetch" first if it is a remote's.`,
  )
}
