/** The one writer of a log. Nothing is created until the first line, and nothing written is ever changed. */
import * as fs from 'node:fs'
import { dirname } from 'node:path'
import { messageOf, UserError } from '../core/errors'
import { tryLock } from '../host/lock'
import type { SessionPlace } from './place'

export interface Writer {
  write(text: string): void
  sync(): void
  close(): void
}

const cannotWrite = ({ log }: SessionPlace, error: unknown) =>
  new UserError(
    `Cannot write the session log ${log}: ${messageOf(error)}. Mend that, or set LATIGO_HOME to another folder.`,
  )

function openLocked(place: SessionPlace, flags: 'a' | 'ax'): number {
  const fd = fs.openSync(place.log, flags, 0o600)
  if (tryLock(fd)) return fd
  fs.closeSync(fd)
  throw new UserError(
    `The session ${place.id} is open in another Latigo process. End that one (a gateway lets go by itself, usually after 5 idle minutes), carry on in a copy with --resume ${place.id} --fork-session, or read it with: latigo sessions show ${place.id}`,
    'session',
  )
}

/** Holds a stored session's lock until `close`. */
export function lockSession(place: SessionPlace): { fd: number; close(): void } {
  try {
    const fd = openLocked(place, 'a')
    return { fd, close: () => fs.closeSync(fd) }
  } catch (error) {
    if (error instanceof UserError) throw error
    throw new UserError(`Cannot open the session log ${place.log}: ${messageOf(error)}`, 'session')
  }
}

/** A stored log is locked at once, and a new one when it is made. `prepare` runs once, under the lock, ahead of the first line. */
export function openWriter(place: SessionPlace, isStored: boolean, prepare: () => void): Writer {
  let fd = isStored ? lockSession(place).fd : undefined
  let isPrepared = false
  const attempt = (action: () => void) => {
    try {
      action()
    } catch (error) {
      throw cannotWrite(place, error)
    }
  }
  return {
    write: (text) =>
      attempt(() => {
        if (fd === undefined) fs.mkdirSync(dirname(place.log), { recursive: true, mode: 0o700 })
        fd ??= openLocked(place, 'ax')
        if (!isPrepared) prepare()
        isPrepared = true
        fs.appendFileSync(fd, text)
      }),
    sync: () => attempt(() => fd === undefined || fs.fdatasyncSync(fd)),
    close() {
      if (fd !== undefined) fs.closeSync(fd)
      fd = undefined
    },
  }
}
