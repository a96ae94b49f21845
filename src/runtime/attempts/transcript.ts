/**
 * A session's files as the board holds them. The board can only add bytes to a name, so a file that is rewritten, as a
 * child's record is, gets a new name each time: `NAME@2`.
 */
import { closeSync, mkdirSync, mkdtempSync, openSync, readFileSync, readSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { BOARD_LIMITS, type Piece } from '../../core/board'
import type { Env } from '../../core/env'
import { UserError } from '../../core/errors'
import { maskFor } from '../../core/mask'
import { projectFolder } from '../../host/app'
import { digest } from '../../host/digest'
import { namesIn, statPath } from '../../host/paths'
import { placeOf, type SessionPlace, updateMeta } from '../../session/place'
import { readTranscript, type Transcript } from '../../session/transcript'

const LOG = 'session.jsonl'
const MOST_BYTES = 2_000_000
/** Also all that a name from the board may be, so none can lead out of the session's folder. */
const KEPT = /^(session\.jsonl|blobs\/[\da-f]+|subagents\/[\w-]+\.(jsonl|md|meta\.json))$/
const isRewritten = (name: string) => /\.(md|json)$/.test(name)

type Files = ReadonlyMap<string, Uint8Array>

const pathOf = (place: SessionPlace, name: string) => (name === LOG ? place.log : join(place.folder, name))

/** Returns the latest version of each. */
function restore(place: SessionPlace, files: Files): Map<string, { version: number; bytes: Uint8Array }> {
  const latest = new Map<string, { version: number; bytes: Uint8Array }>()
  for (const [stored, bytes] of files) {
    const [name = '', version = 0] = stored.split('@')
    if (KEPT.test(name) && Number(version) >= (latest.get(name)?.version ?? 0))
      latest.set(name, { version: Number(version), bytes })
  }
  for (const [name, { bytes }] of latest) {
    mkdirSync(dirname(pathOf(place, name)), { recursive: true, mode: 0o700 })
    writeFileSync(pathOf(place, name), bytes, { mode: 0o600 })
  }
  return latest
}

function bytesAt(path: string, offset: number, length: number): Uint8Array {
  using stack = new DisposableStack()
  const bytes = Buffer.alloc(length)
  return bytes.subarray(0, readSync(stack.adopt(openSync(path, 'r'), closeSync), bytes, 0, length, offset))
}

/** Puts the stored `files` in place, if there are any. `key` names the attempt, which has one session id everywhere. */
export function openTranscript(env: Env, cwd: string, key: string, files: Files) {
  const id = digest(key).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5')
  const place = placeOf(projectFolder(env, cwd), id)
  updateMeta(place, { runBy: 'worker' })
  const restored = restore(place, files)
  const sizes = new Map([...restored].map(([name, { bytes }]) => [name, bytes.length]))
  let total = files.values().reduce((sum, { length }) => sum + length, 0)

  /** Each is handed out once. Empty when there is nothing new. */
  function takePieces(): Piece[] {
    const inFolder = (folder: string) => namesIn(join(place.folder, folder)).map((name) => `${folder}/${name}`)
    const pieces: Piece[] = []
    let room = MOST_BYTES
    for (const name of [...inFolder('blobs'), ...inFolder('subagents'), LOG].filter((each) => KEPT.test(each))) {
      const path = pathOf(place, name)
      if (isRewritten(name)) {
        const [bytes, last] = [readFileSync(path), restored.get(name)]
        if (last && bytes.equals(last.bytes)) continue
        const version = (last?.version ?? 0) + 1
        restored.set(name, { version, bytes })
        pieces.push({ name: `${name}@${version}`, offset: 0, bytes })
        continue
      }
      const offset = sizes.get(name) ?? 0
      const length = Math.min(room, (statPath(path)?.size ?? 0) - offset)
      if (length <= 0) continue
      const bytes = bytesAt(path, offset, length)
      sizes.set(name, offset + bytes.length)
      room -= bytes.length
      pieces.push({ name, offset, bytes })
    }
    for (const { bytes } of pieces) total += bytes.length
    return pieces
  }

  return { id, isRestored: restored.has(LOG), takePieces, isTooLarge: () => total > BOARD_LIMITS.transcriptBytes * 0.9 }
}

export function transcriptFrom(files: Files, child?: string): Transcript {
  if (!files.has(LOG)) throw new UserError('That attempt has no transcript yet.')
  const folder = mkdtempSync(join(tmpdir(), 'latigo-'))
  try {
    const place = placeOf(folder, 'attempt')
    restore(place, files)
    const transcript = readTranscript(place, maskFor(new Map()), child)
    return { ...transcript, facts: transcript.facts.filter(([label]) => label !== 'Session') }
  } finally {
    rmSync(folder, { recursive: true, force: true })
  }
}
