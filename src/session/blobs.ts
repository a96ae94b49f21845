import { existsSync, mkdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Blobs } from '../core/tool'
import { digest } from '../host/digest'
import { writeAtomically } from '../host/write-file'

/** Images and whole outputs, each named by its content. */
export function openBlobs(folder: string): Blobs {
  const path = (name: string) => join(folder, name)
  const nameOf = (bytes: Uint8Array | string) => digest(bytes).slice(0, 32)
  return {
    path,
    save(bytes) {
      const name = nameOf(bytes)
      mkdirSync(folder, { recursive: true, mode: 0o700 })
      writeAtomically(path(name), bytes)
      return name
    },
    load(name) {
      const bytes = existsSync(path(name)) ? readFileSync(path(name)) : undefined
      return bytes && nameOf(bytes) === name ? bytes : undefined
    },
  }
}
