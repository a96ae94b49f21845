import { libc } from './libc'

const [EXCLUSIVE, NO_WAIT] = [2, 4]

/**
 * Locks an open file until it is closed, and returns false if another opening holds it. The system drops the lock
 * when its owner dies, so there is never a stale one to take over.
 */
export const tryLock = (fd: number): boolean =>
  libc({ flock: { args: ['i32', 'i32'], returns: 'i32' } }).flock(fd, EXCLUSIVE | NO_WAIT) === 0
