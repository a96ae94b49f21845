import { libc } from './libc'

const [SHARED, EXCLUSIVE, NO_WAIT] = [1, 2, 4]

/**
 * Locks an open file until it is closed, and returns false if another opening holds it. The system drops the lock
 * when its owner dies, so there is never a stale one to take over.
 */
export const tryLock = (fd: number, how: 'shared' | 'exclusive' = 'exclusive'): boolean =>
  libc({ flock: { args: ['i32', 'i32'], returns: 'i32' } }).flock(
    fd,
    (how === 'shared' ? SHARED : EXCLUSIVE) | NO_WAIT,
  ) === 0
