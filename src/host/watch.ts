/**
 * Hears what happens in folders, through inotify. The kernel queues an event before the write returns, so one read
 * after a command has ended is complete. `fs.watch` delivers later, and merges some events away.
 */
import { closeSync, statfsSync } from 'node:fs'
import { libc } from './libc'

export interface FolderWatcher {
  /** False if it cannot vouch for this folder. */
  add(folder: string): boolean
  /** The paths that were touched since the last time, or undefined if events were lost. */
  drain(): string[] | undefined
  close(): void
}

const NONBLOCK_CLOEXEC = 0o4000 | 0o2000000
/** Modify, attrib, close-write, both moves, create and delete; on a folder only, and never through a link. */
const EVENTS = 0x3ce | 0x3000000
const [UNMOUNTED_OR_OVERFLOW, REMOVED] = [0x6000, 0x8000]

/** ext, XFS, Btrfs, tmpfs, overlay, ZFS, F2FS, bcachefs. A shared or remote folder changes with no event here. */
const LOCAL = new Set([0xef53, 0x58465342, 0x9123683e, 0x1021994, 0x794c7630, 0x2fc12fc1, 0xf2f52010, 0xca451a4e])

function isLocal(folder: string): boolean {
  try {
    return LOCAL.has(statfsSync(folder).type >>> 0)
  } catch {
    return false
  }
}

/** Undefined where the system has no such thing. Where it has none to spare, the watcher vouches for no folder. */
export function watchFolders(): FolderWatcher | undefined {
  if (process.platform !== 'linux') return undefined
  const system = libc({
    inotify_init1: { args: ['i32'], returns: 'i32' },
    inotify_add_watch: { args: ['i32', 'ptr', 'u32'], returns: 'i32' },
    read: { args: ['i32', 'ptr', 'usize'], returns: 'i32' },
  })
  const fd = system.inotify_init1(NONBLOCK_CLOEXEC)
  const folders = new Map<number, string>()
  const buffer = Buffer.alloc(65_536)
  const read = () => system.read(fd, buffer, buffer.length)

  return {
    add(folder) {
      const id = fd >= 0 && isLocal(folder) ? system.inotify_add_watch(fd, Buffer.from(`${folder}\0`), EVENTS) : -1
      if (id >= 0) folders.set(id, folder)
      return id >= 0
    },
    drain() {
      const paths = new Set<string>()
      let isComplete = true
      for (let length = read(); length > 0; length = read())
        for (let at = 0; at < length; at += 16 + buffer.readUInt32LE(at + 12)) {
          const [id, mask] = [buffer.readInt32LE(at), buffer.readUInt32LE(at + 4)]
          const folder = folders.get(id)
          const name = buffer.readUInt32LE(at + 12) > 0 && buffer.toString('utf8', at + 16, buffer.indexOf(0, at + 16))
          if (mask & UNMOUNTED_OR_OVERFLOW) isComplete = false
          if (mask & REMOVED) folders.delete(id)
          if (folder && name) paths.add(folder === '/' ? `/${name}` : `${folder}/${name}`)
        }
      return isComplete ? [...paths] : undefined
    },
    close: () => fd >= 0 && closeSync(fd),
  }
}
