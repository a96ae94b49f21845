/** An agent's memory files, and their earlier versions. */
import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { UserError } from '../../core/errors'
import { namesIn, realPath, statPath } from '../../host/paths'
import { writeAtomically } from '../../host/write-file'
import { type Desk, memoryFolderOf } from './ports'

export interface MemoryFile {
  name: string
  text: string
  time: number
}

/** By name, in base64. Null stands for no file. */
type Version = Record<string, string | null>

/** The index, then the newest first. */
export function memoryFiles(desk: Desk, agent: string): MemoryFile[] {
  const folder = memoryFolderOf(desk, agent)
  const isIndex = ({ name }: MemoryFile) => Number(name === desk.kit.INDEX)
  return namesIn(folder)
    .filter((name) => /^[^.].*\.md$/i.test(name))
    .flatMap((name) => {
      const path = join(folder, name)
      try {
        return { name, text: desk.kit.readMemoryFile(path, () => {}), time: statPath(path)?.mtimeMs ?? 0 }
      } catch {
        return [] // Each session reports it.
      }
    })
    .sort((a, b) => isIndex(b) - isIndex(a) || b.time - a.time)
}

/** What is replaced is on disk first, in the row of that consolidation. */
export function replaceFiles(desk: Desk, agent: string, consolidation: number, version: Version): void {
  const folder = memoryFolderOf(desk, agent)
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  const pathOf = (name: string) => realPath(join(folder, name))
  const previous = Object.keys(version).map((name) => [
    name,
    existsSync(pathOf(name)) ? readFileSync(pathOf(name), 'base64') : null,
  ])
  const kept = JSON.stringify(Object.fromEntries(previous))
  desk.store.query('UPDATE consolidations SET previous = ? WHERE id = ?', kept, consolidation)
  for (const [name, bytes] of Object.entries(version)) {
    if (bytes === null) rmSync(pathOf(name), { force: true })
    else writeAtomically(pathOf(name), Buffer.from(bytes, 'base64'), statPath(pathOf(name)))
  }
}

/** Undoes the last change. That is a change too, so nothing is lost: a second call undoes the first. */
export function restore(desk: Desk, agent: string): string[] {
  const { store } = desk
  const [last] = store.query<{ id: number; status: string; detail: string; previous: string }>(
    'SELECT * FROM consolidations WHERE agent = ? AND previous NOT NULL ORDER BY id DESC LIMIT 1',
    agent,
  )
  if (!last) throw new UserError(`No consolidation has changed the memory of ${agent}, so there is no earlier version.`)
  const undone = last.status === 'restored' ? Number(last.detail) : last.id
  const [{ id }] = store.query(
    "INSERT INTO consolidations (agent, status, detail, time) VALUES (?, 'restored', ?, ?) RETURNING id",
    ...[agent, String(undone), Date.now()],
  ) as [{ id: number }]
  const version: Version = JSON.parse(last.previous)
  replaceFiles(desk, agent, id, version)
  store.query(
    "UPDATE notes SET state = iif(state = 'undone', 'promoted', 'undone') WHERE consolidation = ? AND state IN ('promoted', 'undone')",
    undone,
  )
  return Object.keys(version)
}
