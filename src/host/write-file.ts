import * as fs from 'node:fs'
import { dirname, join } from 'node:path'
import { codeOf } from '../core/errors'

/** Writes beside the target and renames, so that a crash or a full disk leaves the old content whole. */
export function writeAtomically(path: string, data: Uint8Array | string, like?: fs.Stats): void {
  const temporary = join(dirname(path), `.latigo-${crypto.randomUUID()}.tmp`)
  try {
    fs.writeFileSync(temporary, data, { flag: 'wx', mode: 0o600 })
    if (like) {
      fs.chownSync(temporary, like.uid, like.gid)
      fs.chmodSync(temporary, like.mode)
    }
    fs.renameSync(temporary, path)
  } catch (error) {
    fs.rmSync(temporary, { force: true })
    throw error
  }
}

function writeInPlace(path: string, bytes: Uint8Array, previous: Uint8Array): void {
  // Without truncating first: the old blocks stay allocated, so the old content fits back on a full disk.
  const overwrite = (data: Uint8Array) => {
    const fd = fs.openSync(path, 'r+')
    try {
      for (let done = 0; done < data.length; ) done += fs.writeSync(fd, data, done)
      fs.ftruncateSync(fd, data.length)
    } finally {
      fs.closeSync(fd)
    }
  }
  try {
    overwrite(bytes)
  } catch (error) {
    overwrite(previous)
    throw error
  }
}

// The folder is not ours to write in, the owner cannot be kept, or the file is a mount point.
const CANNOT_RENAME = new Set(['EACCES', 'EPERM', 'EINVAL', 'EROFS', 'EBUSY', 'EXDEV'])

/** Replaces the content of the file at a real path, and keeps its mode, owner and hard links. */
export function replaceFile(path: string, bytes: Uint8Array, previous: Uint8Array): void {
  fs.accessSync(path, fs.constants.W_OK) // A rename would get around a read-only mode.
  const stats = fs.statSync(path)
  try {
    if (stats.nlink > 1) writeInPlace(path, bytes, previous)
    else writeAtomically(path, bytes, stats)
  } catch (error) {
    if (!CANNOT_RENAME.has(codeOf(error) ?? '')) throw error
    writeInPlace(path, bytes, previous)
  }
  const { size } = fs.statSync(path)
  if (size !== bytes.length) throw new Error(`${path} holds ${size} bytes after ${bytes.length} were written.`)
}

export function createFile(path: string, bytes: Uint8Array): void {
  fs.mkdirSync(dirname(path), { recursive: true })
  try {
    fs.writeFileSync(path, bytes, { flag: 'wx' })
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') fs.rmSync(path, { force: true })
    throw error
  }
}
