import { readFileSync } from 'node:fs'
import { codeOf } from './errors.ts'

/** The fields of Linux's status of a process, from its state on. None on other systems. */
function statusOf(pid: number): string[] {
  try {
    return readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)!.split(' ')
  } catch {
    return []
  }
}

export function isRunning(pid: number): boolean {
  try {
    // A container often has nothing that clears a killed process away, and it then still takes signals.
    return pid > 0 && process.kill(pid, 0) && statusOf(pid)[0] !== 'Z'
  } catch (error) {
    return codeOf(error) === 'EPERM'
  }
}

/** Containers reuse the numbers of processes at once, so on Linux the starting time is added. */
export function processId(pid: number = process.pid): string {
  return `${pid}-${statusOf(pid)[19] ?? 0}`
}

export function isAlive(id: string): boolean {
  const pid = Number.parseInt(id)
  return isRunning(pid) && processId(pid) === id
}

/** Only Linux tells. Elsewhere it is false. */
export function startedBefore(id: string, other: string): boolean {
  const startOf = (each: string): number => Number(each.split('-')[1])
  return startOf(id) < startOf(other)
}

/** The words that started a process. None on other systems than Linux. */
export function commandOf(pid: number): string[] {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0').filter(Boolean)
  } catch {
    return []
  }
}
