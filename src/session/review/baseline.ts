/** What a path would hold now, had the agent never touched it. */
import { type FileChange, isSame } from '../../core/change'
import type { File, State, Store } from '../undo/reverse'
import { carryEdit } from './carry'
import { textsOf } from './text'

/** Why the store has no copy of it, if it has none. */
export const whyLost = (state: State, store: Store): string | undefined =>
  state?.type === 'file' && !store.load(state) ? (state.uncovered ?? 'its copy has left the store') : undefined

function carryContent(base: File | undefined, from: File, to: File, store: Store): State {
  const flipped = from.mode ^ to.mode
  const mode = base ? (base.mode & ~flipped) | (to.mode & flipped) : to.mode
  // For two files with no copy, the size is all that there is to go by.
  if (from.content === to.content && from.size === to.size) return base && { ...base, mode }
  if (base?.content && base.content === from.content) return { ...to, mode }
  const uncovered = whyLost(base, store) ?? whyLost(from, store) ?? whyLost(to, store)
  if (uncovered) return { type: 'file', mode, size: to.size, uncovered }
  const found = textsOf([base, from, to], store)
  if (!found) return { ...to, mode }
  const [baseText = '', fromText = '', toText = ''] = found.texts
  const text = carryEdit(baseText, fromText, toText)
  return base || text !== '' ? found.save(text, mode) : undefined
}

/** Where the user's change cannot be told apart from the agent's, as in a binary file, the whole is the user's. */
function carry(base: State, from: State, to: State, store: Store): State {
  if (isSame(from, to)) return base
  if (isSame(base, from) || from?.type !== 'file' || to?.type !== 'file' || (base && base.type !== 'file')) return to
  return carryContent(base, from, to, store)
}

/** `changes` are the path's own, oldest first. Whatever happened between and after them was the user's doing. */
export const baselineOf = (changes: readonly FileChange[], now: State, store: Store): State =>
  changes.reduce<State>(
    (base, { after }, index) =>
      carry(base, after, index + 1 < changes.length ? changes[index + 1]?.before : now, store),
    changes[0]?.before,
  )
