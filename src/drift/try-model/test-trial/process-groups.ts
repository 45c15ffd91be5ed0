import { spawnSync } from 'node:child_process'

/** The process group that `leader` heads, and those of its descendants that have left it. */
export function groupsBelow(leader: number): number[] {
  if (process.platform === 'win32') return [leader]
  // Where there is no `ps`, there is no output.
  const listed = spawnSync('ps', ['-A', '-o', 'pid=', '-o', 'ppid=', '-o', 'pgid='], { encoding: 'utf8' })
  const rows = (listed.stdout ?? '').split('\n').map((line) => line.trim().split(/\s+/).map(Number))
  const groupOf = new Map([[leader, leader]])
  for (const [parent] of groupOf)
    for (const [pid, ppid, group] of rows) if (ppid === parent && pid && group) groupOf.set(pid, group)
  return [...new Set(groupOf.values())].filter((group) => groupOf.has(group))
}

export function signalGroups(groups: readonly number[], signal: 'SIGINT' | 'SIGKILL'): void {
  for (const group of groups) {
    try {
      // Windows has no groups, and can end a tree only while its root runs.
      if (process.platform !== 'win32') process.kill(-group, signal)
      else if (signal === 'SIGINT') spawnSync('taskkill', ['/pid', String(group), '/T', '/F'])
    } catch {
      // All its processes have ended.
    }
  }
}
