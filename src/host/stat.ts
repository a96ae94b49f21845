/** Files' metadata, one at a time or in bulk. */
import { closeSync, constants, lstatSync, openSync, type Stats } from 'node:fs'
import { codeOf } from '../core/errors'
import { libc } from './libc'

export type Stat = Pick<Stats, 'mode' | 'nlink' | 'ino' | 'size' | 'ctimeMs' | 'mtimeMs'>

/** Does not follow a link. Undefined if nothing is there. */
export type StatOf = (path: string) => Stat | undefined

/** Hands `use` a `StatOf` for the paths directly in `folder`. */
export type WithFolder = (folder: string, use: (stat: StatOf) => void) => void

export const isKind = ({ mode }: Stat, kind: 'S_IFREG' | 'S_IFDIR' | 'S_IFLNK'): boolean =>
  (mode & constants.S_IFMT) === constants[kind]

export const statOf: StatOf = (path) => {
  try {
    return lstatSync(path, { throwIfNoEntry: false })
  } catch (error) {
    if (codeOf(error) === 'ENOTDIR') return undefined
    throw error
  }
}

const [NO_FOLLOW, BASIC_FIELDS] = [0x900, 0x7ff]

function loadStatx() {
  try {
    return libc({ statx: { args: ['i32', 'ptr', 'i32', 'u32', 'ptr'], returns: 'i32' } }).statx
  } catch {
    return undefined // macOS and older C libraries lack it.
  }
}

/** For sweeps. Asking by name in an open folder spares the system a walk from the root for each file. */
export function bulkStat(): WithFolder {
  const statx = loadStatx()
  if (!statx) return (_, use) => use(statOf)
  const [name, words] = [Buffer.alloc(4096), new Uint32Array(64)]
  const word = (at: number) => words[at] ?? 0
  const long = (at: number) => word(at) + (word(at + 1) | 0) * 2 ** 32
  const time = (at: number) => long(at) * 1000 + word(at + 2) / 1e6

  return (folder, use) => {
    const fd = openSync(folder, constants.O_RDONLY | constants.O_DIRECTORY)
    try {
      use((path) => {
        name[name.write(path.slice(path.lastIndexOf('/') + 1))] = 0
        if (statx(fd, name, NO_FOLLOW, BASIC_FIELDS, words) !== 0) return statOf(path)
        const ino = word(8) + word(9) * 2 ** 32
        return { nlink: word(4), mode: word(7) & 0xffff, ino, size: long(10), ctimeMs: time(24), mtimeMs: time(28) }
      })
    } finally {
      closeSync(fd)
    }
  }
}
