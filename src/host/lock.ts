/** Locks on files, between processes. */
import { closeSync, existsSync, openSync } from 'node:fs'
import { libc } from './libc'

const [SHARED, EXCLUSIVE, NO_WAIT] = [1, 2, 4]

const calls = () => libc({ flock: { args: ['i32', 'i32'], returns: 'i32' } })

/**
 * Locks an open file until it is closed, and returns false if another opening holds it. The system drops the lock
 * when its owner dies, so there is never a stale one to take over.
 */
export const tryLock = (fd: number): boolean => calls().flock(fd, EXCLUSIVE | NO_WAIT) === 0

/** Whether `tryLock` holds the file. It asks with a shared lock, so that two who ask do not see each other. */
export function isLocked(path: string): boolean {
  if (!existsSync(path)) return false
  const fd = openSync(path, 'r')
  try {
    return calls().flock(fd, SHARED | NO_WAIT) !== 0
  } finally {
    closeSync(fd)
  }
}
