/** A tree's sightings in the store: one whole record, then a chain of differences. */
import { compress, decompress } from '../../host/compress'
import type { ContentStore } from '../../host/content-store'
import type { Sighting } from './sighting'
import type { Scope, Tree } from './tree'

interface Link {
  scope: Scope
  parent?: string | undefined
  /** Null where a path is gone. */
  seen: [string, Sighting | null][]
}

/** Records the whole tree, or else only the paths that have changed since `parent`. */
export function record(store: ContentStore, tree: Tree, since?: { parent: string; paths: Set<string> }): string {
  if (since?.paths.size === 0) return since.parent
  const link: Link = {
    scope: tree.scope,
    parent: since?.parent,
    seen: since ? [...since.paths].map((path) => [path, tree.seen.get(path) ?? null]) : [...tree.seen],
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
    for (const [path, sighting] of link.seen) {
      if (sighting) seen.set(path, sighting)
      else seen.delete(path)
    }
  return chain[0] && { scope: chain[0].scope, seen, links: chain.length }
}
