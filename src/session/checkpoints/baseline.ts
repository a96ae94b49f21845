/** The working folders' tree, carried from step to step and from session to session. */
import type { ContentStore } from '../../host/content-store'
import { digest } from '../../host/digest'
import { record, replay } from './journal'
import type { Looker } from './look'
import type { Sighting } from './sighting'
import { createTree, type Replaced, type Scope, type Tree } from './tree'

/** A new session that inherits a longer chain starts another. */
const MAX_LINKS = 200

export interface Baseline {
  tree: Tree
  refresh(): Replaced
  /** Looks at these files as if for the first time. What that finds is nobody's change. */
  retake(isStale: (sighting: Sighting, path: string) => boolean): void
  /** Records the tree, with every file's bytes in place, and returns the record's name. Throws if the store fails. */
  save(): string
  /** After a failed write, some of the copies are missing. */
  distrust(): void
}

interface Parts {
  store: ContentStore
  scope: Scope
  limits: { fileBytes: number; stepBytes: number }
  looker(): Looker
  /** Whether git still holds this object for this path. */
  isLent(path: string, object: string): boolean
}

const contentOf = ({ state }: Sighting) => (state.type === 'file' ? state.content : undefined)

/** What was left out is weighed again, unless the copies already fill the budget. */
function keepInherited(seen: Map<string, Sighting>, { limits, isLent }: Parts): string[] {
  let copied = 0
  for (const { state } of seen.values()) if (state.type === 'file' && state.content) copied += state.size
  const mayRetry = copied < limits.stepBytes * 0.9
  const dropped: string[] = []
  for (const [path, { state, closed, object }] of seen)
    if (closed || (object ? !isLent(path, object) : mayRetry && state.type === 'file' && state.uncovered))
      dropped.push(path)
  for (const path of dropped) seen.delete(path)
  return dropped
}

export function openBaseline(parts: Parts): Baseline {
  const { store, scope, limits, looker } = parts
  const label = `baseline ${digest(JSON.stringify([scope, limits]))}`
  let [head, era] = store.label(label)?.split(' ') ?? []
  const inherited = head ? replay(store, head) : undefined
  if (!inherited) era = store.label('era')
  if (!inherited || inherited.links > MAX_LINKS) head = undefined
  const unsaved = new Set(inherited && keepInherited(inherited.seen, parts))
  const tree = createTree(scope, inherited?.seen, true)

  function refresh(): Replaced {
    const replaced = tree.refresh(looker())
    if (head) for (const path of replaced.keys()) unsaved.add(path)
    return replaced
  }

  function retake(isStale: (sighting: Sighting, path: string) => boolean): void {
    for (const path of tree.forget(isStale)) unsaved.add(path)
    refresh()
  }

  /** False if the store has lost contents since the last time. */
  function write(): boolean {
    const [parent, expected] = [head, era]
    const name = record(store, tree, parent ? { parent, paths: unsaved } : undefined)
    unsaved.clear()
    if (name !== parent) store.setLabel(label, `${name} ${expected}`)
    head = era = undefined // They stay unknown if the commit throws.
    era = store.commit()
    if (era === expected) head = name
    return era === expected
  }

  return {
    tree,
    refresh,
    retake,
    save() {
      for (let attempts = 1; !write(); attempts++) {
        if (attempts === 3) throw new Error('The checkpoint store is too small: raise checkpoints.maxStoreMegabytes.')
        retake((sighting) => {
          const content = contentOf(sighting)
          return !!content && !store.has(content)
        })
      }
      return head ?? ''
    },
    distrust() {
      era = undefined
    },
  }
}
