/**
 * The sessions that share a team. Each keeps a file of its own locked, which shows that it lives, and watches it,
 * which is how others ring for it.
 */
import { closeSync, openSync, watch, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { UserError } from '../../core/errors'
import { tryLock } from '../../host/lock'
import type { Store } from './store'

/** The watcher merges events that come close together, so the last of them may go unheard. */
const SETTLE_MS = 20

export interface Peer {
  tag: string
  /** Where it works. */
  folder: string
  isOpen: 0 | 1
}

const bellOf = ({ folder }: Store, tag: string) => join(folder, `${tag}.live`)

export const peersOf = (store: Store, own: string): Peer[] =>
  store.query('SELECT * FROM sessions WHERE tag != ? ORDER BY rowid', own)

export const ring = (store: Store, tag: string): void => writeFileSync(bellOf(store, tag), '\n', { mode: 0o600 })

const markClosed = (store: Store, tag: string) => store.query('UPDATE sessions SET isOpen = 0 WHERE tag = ?', tag)

/** Those that have died since anyone looked. Call it in a transaction, so that nobody joins while its lock is tried. */
export function newlyDead(store: Store, own: string): string[] {
  return store.query<Peer>('SELECT * FROM sessions WHERE isOpen AND tag != ?', own).flatMap(({ tag }) => {
    const fd = openSync(bellOf(store, tag), 'a', 0o600)
    const isDead = tryLock(fd)
    closeSync(fd)
    if (isDead) markClosed(store, tag)
    return isDead ? [tag] : []
  })
}

interface Listener {
  onRing(): void
  onDeaf(error: unknown): void
}

/** Returns the way to leave. */
export function attend(store: Store, tag: string, folder: string, { onRing, onDeaf }: Listener): () => void {
  using held = new DisposableStack()
  const bell = bellOf(store, tag)
  const fd = held.adopt(openSync(bell, 'a', 0o600), closeSync)
  store.atomically(() => {
    if (!tryLock(fd)) throw new UserError('Another process has this session in the team already. End that one first.')
    store.query(
      'INSERT INTO sessions VALUES (?1, ?2, 1) ON CONFLICT DO UPDATE SET folder = ?2, isOpen = 1',
      tag,
      folder,
    )
  })
  held.defer(() => markClosed(store, tag))

  let timer: ReturnType<typeof setTimeout> | undefined
  held.defer(() => clearTimeout(timer))
  try {
    const watcher = watch(bell, { persistent: false }, () => {
      timer ??= setTimeout(() => {
        timer = undefined
        onRing()
      }, SETTLE_MS)
    })
    held.defer(() => watcher.close())
    watcher.on('error', onDeaf)
  } catch (error) {
    onDeaf(error)
  }
  const kept = held.move()
  return () => kept.dispose()
}
