// A preload that makes the disk fail, the same for root and for any other user.
//   KILL_AT=n      SIGKILL at the nth change to a file; a write gets half-way first. 0 prints their number.
//   DISK=ENOSPC    each write gets half-way and fails
//   DISK=EROFS     (or EACCES) each change below the folder DISK_FOLDER fails
//   DISK=EXDEV     a file cannot be moved to another folder
import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { dirname, resolve } from 'node:path'

const { KILL_AT, DISK, DISK_FOLDER = '.' } = process.env
const real = { ...fs }
let steps = 0

function fails(name, [first, second]) {
  if (DISK === 'ENOSPC') return name === 'writeFileSync'
  if (DISK === 'EXDEV') return name === 'renameSync' && dirname(first) !== dirname(second)
  const path = name === 'renameSync' ? second : first
  if (name === 'mkdirSync' && real.existsSync(path)) return false
  return DISK !== undefined && typeof path === 'string' && path.startsWith(resolve(DISK_FOLDER))
}

for (const name of ['mkdirSync', 'openSync', 'writeFileSync', 'fsyncSync', 'renameSync', 'unlinkSync']) {
  fs[name] = (...args) => {
    if (name === 'openSync' && !String(args[1]).includes('w')) return real.openSync(...args)
    const [isLast, isFailing] = [++steps === Number(KILL_AT), fails(name, args)]
    if (name === 'writeFileSync' && (isLast || isFailing) && typeof args[0] === 'number')
      real.writeSync(args[0], args[1].slice(0, args[1].length >> 1))
    if (isLast) process.kill(process.pid, 'SIGKILL')
    if (isFailing) throw Object.assign(new Error(`${DISK}: ${name}`), { code: DISK })
    return real[name](...args)
  }
}
syncBuiltinESMExports()
if (KILL_AT === '0') process.on('exit', () => console.log(`steps: ${steps}`))
