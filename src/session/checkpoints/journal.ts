/** A tree's sightings in the store: one whole record, then a chain of differences. */
import { compress, decompress } from '../../host/compress'
import type { ContentStore } from '../../host/content-store'
import type { Sighting } from './sighting'
import type { Scope, Tree } from './tree'

/** Nearly every path is a plain file, which git or the store holds. Their short form halves the record. */
type Held = [
  path: string,
  inode: number,
  modified: number,
  changed: number,
  mode: number,
  size: number,
  hash: string,
  isLent: 0 | 1,
]
/** Null where a path is gone. */
type Row = Held | [path: string, sighting: Sighting | null]

function rowOf(path: string, sighting: Sighting | undefined): Row {
  if (sighting?.state.type !== 'file' || sighting.isRacy || sighting.isShared) return [path, sighting ?? null]
  const { inode, modified, changed, state, object } = sighting
  const hash = object ?? state.content
  return hash ? [path, inode, modified, changed, state.mode, state.size, hash, object ? 1 : 0] : [path, sighting]
}

function sightingOf(row: Row): Sighting | null {
  if (row.length === 2) return row[1]
  const [, inode, modified, changed, mode, size, hash, isLent] = row
  if (isLent) return { state: { type: 'file', mode, size }, inode, modified, changed, object: hash }
  return { state: { type: 'file', mode, size, content: hash }, inode, modified, changed }
}

interface Link {
  scope: Scope
  parent?: string | undefined
  seen: Row[]
}

/** Records the whole tree, or else only the paths that have changed since `parent`. */
export function record(store: ContentStore, tree: Tree, since?: { parent: string; paths: Set<string> }): string {
  if (since?.paths.size === 0) return since.parent
  const link: Link = {
    scope: tree.scope,
    parent: since?.parent,
    seen: [...(since?.paths ?? tree.seen.keys())].map((path) => rowOf(path, tree.seen.get(path))),
  }
  return store.put(compress(JSON.stringify(link)))
}

/** Undefined if any link of the chain is lost: an older state must not pass for this one. */
export function replay(
  store: ContentStore,
  head: string,
): { scope: Scope; seen: Map<string, Sighting>; links: number } | undefined {
  const chain: Link[] = []
  for (let next: string | undefined = head; next; next = chain.at(-1)?.parent) {
    const bytes = store.get(next)
    if (!bytes) return undefined
    chain.push(JSON.parse(decompress(bytes)))
  }
  const seen = new Map<string, Sighting>()
  for (const link of chain.toReversed())
    for (const row of link.seen) {
      const [path, sighting] = [row[0], sightingOf(row)]
      if (sighting) seen.set(path, sighting)
      else seen.delete(path)
    }
  return chain[0] && { scope: chain[0].scope, seen, links: chain.length }
}
