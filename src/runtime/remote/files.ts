/** The project's files, for a program that shows them. The rules for reading hold for it too. */
import { isUtf8 } from 'node:buffer'
import { createReadStream } from 'node:fs'
import { join } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { UserError } from '../../core/errors'
import { digest } from '../../host/digest'
import { locate, realPath, statPath } from '../../host/paths'
import { projectFiles } from '../../host/project-files'
import { decide, mayShow } from '../../permissions/decide'
import type { Host } from '../extensions/ports'

const MAX_BYTES = 10_000_000
const MAX_SUGGESTIONS = 50

type Parts = Pick<Host, 'gate' | 'log' | 'childEnv' | 'mask'>

/** Nobody can be asked, since the request is not the model's. */
function readable({ gate }: Parts, name: string) {
  const policy = gate.policy()
  const path = locate(name, { cwd: gate.folder(), home: policy.home })
  const call = { tool: 'Read', input: { file_path: path }, effects: [{ kind: 'read' as const, path }] }
  const { verdict, reason } = decide(policy, call)
  if (verdict !== 'allow')
    throw new UserError(`Reading ${path} ${verdict === 'deny' ? 'is denied' : 'needs approval'}. ${reason}.`)
  const stats = statPath(path)
  if (!stats?.isFile()) throw new UserError(`${path} ${stats ? 'is not a regular file' : 'does not exist'}.`)
  return { path, stats }
}

export async function readFile(parts: Parts, name: string, most: number) {
  const { path } = readable(parts, name)
  const limit = Math.min(most, MAX_BYTES)
  const chunks: Uint8Array[] = []
  let size = 0
  // Masked ahead of the cut, which could leave the start of a key.
  for await (const chunk of parts.mask.stream(createReadStream(path))) {
    chunks.push(chunk)
    size += chunk.length
    if (size > limit) break
  }
  const bytes = Buffer.concat(chunks).subarray(0, limit)
  return { path, bytes, isCut: size > limit, isText: isUtf8(bytes) }
}

/** Takes the program's word that the model knows the file. The log does not hold that, so a resume forgets it. */
export async function markSeen(parts: Parts, name: string, mtimeMs: number): Promise<void> {
  const { path, stats } = readable(parts, name)
  if (stats.size > MAX_BYTES) return
  const bytes = await buffer(createReadStream(path))
  // After the read, so that a write during it is noticed.
  if (Math.floor(statPath(path)?.mtimeMs ?? Number.NaN) === Math.floor(mtimeMs))
    parts.log.conversation.seen.set(realPath(path), digest(bytes))
}

export async function suggestFiles({ gate, childEnv }: Parts, query: string): Promise<string[]> {
  const cwd = gate.folder()
  const [files, { default: fuzzysort }] = await Promise.all([projectFiles(cwd, childEnv()), import('fuzzysort')])
  const limit = MAX_SUGGESTIONS
  const found = query ? fuzzysort.go(query, files, { limit, threshold: 0 }).map(({ target }) => target) : files
  return found.slice(0, limit).filter((path) => mayShow(gate.policy(), join(cwd, path)))
}
