/** Writes files so that a crash or a full disk loses nothing. */
import * as fs from 'node:fs'
import { dirname, join } from 'node:path'
import { codeOf, messageOf } from '../core/errors'

export const temporaryBeside = (path: string): string => join(dirname(path), `.latigo-${crypto.randomUUID()}.tmp`)

/** Writes beside the target and renames, so that nobody sees a part of it. The file is private, or else is `like` another. */
export function writeAtomically(path: string, data: Uint8Array | string, like?: fs.Stats): void {
  const temporary = temporaryBeside(path)
  try {
    fs.writeFileSync(temporary, data, { flag: 'wx', mode: 0o600, flush: !!like })
    if (like && process.geteuid?.() === 0) fs.chownSync(temporary, like.uid, like.gid)
    if (like) fs.chmodSync(temporary, like.mode)
    fs.renameSync(temporary, path)
  } catch (error) {
    fs.rmSync(temporary, { force: true })
    throw error
  }
}

function withFile(path: string, flags: string, mode: number, use: (fd: number) => void): void {
  const fd = fs.openSync(path, flags, mode)
  try {
    use(fd)
  } finally {
    fs.closeSync(fd)
  }
}

/** Truncates last: the old blocks stay allocated, so the old content fits back on a full disk. */
function fill(fd: number, data: Uint8Array): void {
  for (let done = 0; done < data.length; ) done += fs.writeSync(fd, data, done, data.length - done, done)
  fs.ftruncateSync(fd, data.length)
  fs.fdatasyncSync(fd)
}

/** Undefined if the folder is not ours to write in. */
function saveSpare(path: string, content: Uint8Array): string | undefined {
  const spare = temporaryBeside(path)
  try {
    withFile(spare, 'wx', 0o600, (fd) => fill(fd, content))
    return spare
  } catch (error) {
    if (fs.existsSync(spare)) fs.rmSync(spare)
    if (['EACCES', 'EPERM', 'EROFS'].includes(codeOf(error) ?? '')) return undefined
    throw error
  }
}

function putBack(fd: number, previous: Uint8Array, spare: string | undefined): void {
  try {
    fill(fd, previous)
  } catch (error) {
    const whereabouts = spare ? ` It is in ${spare}.` : ''
    throw new Error(`The old content could not be put back (${messageOf(error)}).${whereabouts}`)
  }
}

/**
 * Replaces a file's content in place. A rename would drop its ACL, extended attributes and hard links.
 * The spare copy is for a crash, and for a full copy-on-write disk, where even the old content may not fit back.
 */
export function replaceFile(path: string, bytes: Uint8Array, previous: Uint8Array): void {
  withFile(path, 'r+', 0, (fd) => {
    const { mode, uid } = fs.fstatSync(fd)
    const spare = saveSpare(path, previous)
    const dropSpare = () => spare && fs.rmSync(spare, { force: true })
    try {
      fill(fd, bytes)
    } catch (error) {
      putBack(fd, previous, spare)
      dropSpare()
      throw error
    }
    dropSpare()
    // A write clears the set-id bits, and only the owner can set them again.
    if (fs.fstatSync(fd).mode !== mode && uid === process.geteuid?.()) fs.fchmodSync(fd, mode)
  })
  const { size } = fs.statSync(path)
  if (size !== bytes.length) throw new Error(`${path} holds ${size} bytes after ${bytes.length} were written.`)
}

export function createFile(path: string, bytes: Uint8Array): void {
  fs.mkdirSync(dirname(path), { recursive: true })
  try {
    withFile(path, 'wx', 0o666, (fd) => fill(fd, bytes))
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') fs.rmSync(path, { force: true })
    throw error
  }
}
