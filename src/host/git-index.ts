/** Reads git's index as a file, which runs nothing and takes no lock. */
import { readFileSync, statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import type { Stat } from './stat'

export interface GitIndex {
  /** By path from the root, where each entry starts. */
  entries: Map<string, number>
  objectAt(entry: number): string
  /** Of the file, which need not be that of its object. */
  sizeAt(entry: number): number
  /** Whether the file is, beyond doubt, as it was when git took it in. */
  isClean(entry: number, stats: Stat): boolean
}

/** A pipe under one of git's names would be read for ever. */
const readRegular = (path: string) =>
  statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path) : Buffer.alloc(0)

/** A worktree or a submodule has a file that names its git folder. A worktree's refs are in the `common` one. */
export function gitFoldersOf(dotGit: string): { own: string; common: string } {
  const own = resolve(dotGit, '..', /^gitdir: (.+)/.exec(readRegular(dotGit).toString())?.[1] ?? dotGit)
  return { own, common: resolve(own, readRegular(join(own, 'commondir')).toString().trim()) }
}

const [EXTENDED, STAGE] = [0x4000, 0x3000]

function parseEntries(data: Buffer, hashBytes: number): Map<string, number> {
  const [version, count] = [data.readUInt32BE(4), data.readUInt32BE(8)]
  const entries = new Map<string, number>()
  const text = data.toString('latin1')
  for (let [index, at, name] = [0, 12, '']; index < count; index++) {
    const flags = data.readUInt16BE(at + 40 + hashBytes)
    let start = at + 42 + hashBytes + (flags & EXTENDED ? 2 : 0)
    // Version 4 says how much of the previous name to drop.
    let dropped = version === 4 ? -1 : name.length
    for (let byte = 0x80; version === 4 && byte & 0x80; dropped = (dropped + 1) * 128 + (byte & 0x7f))
      byte = data.readUInt8(start++)
    const end = text.indexOf('\0', start)
    if (end < 0) throw new Error('The index is cut short.')
    name = name.slice(0, name.length - dropped) + text.slice(start, end)
    entries.set(/[^ -~]/.test(name) ? Buffer.from(name, 'latin1').toString() : name, at)
    at = version === 4 ? end + 1 : at + ((end - at + 8) & ~7)
  }
  return entries
}

/** Undefined if the repository at `root` has no index that can be read. */
export function readGitIndex(root: string): GitIndex | undefined {
  try {
    const { own, common } = gitFoldersOf(join(root, '.git'))
    const written = statSync(join(own, 'index')).mtimeMs
    const data = readRegular(join(own, 'index'))
    if (data.toString('latin1', 0, 4) !== 'DIRC' || data.readUInt32BE(4) > 4) return undefined
    const hashBytes = /objectformat\s*=\s*sha256/i.test(readRegular(join(common, 'config')).toString()) ? 32 : 20
    const isTime = (at: number, ms: number) =>
      Math.abs(data.readUInt32BE(at) * 1000 + data.readUInt32BE(at + 4) / 1e6 - ms) < 0.001
    return {
      entries: parseEntries(data, hashBytes),
      objectAt: (at) => data.toString('hex', at + 40, at + 40 + hashBytes),
      sizeAt: (at) => data.readUInt32BE(at + 36),
      isClean: (at, { ctimeMs, mtimeMs, size }) =>
        ctimeMs < written &&
        isTime(at, ctimeMs) &&
        isTime(at + 8, mtimeMs) &&
        data.readUInt32BE(at + 36) === size &&
        (data.readUInt16BE(at + 40 + hashBytes) & (EXTENDED | STAGE)) === 0,
    }
  } catch {
    return undefined
  }
}
