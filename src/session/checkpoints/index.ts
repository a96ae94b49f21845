/** Records what a call changes, with enough to reverse it. `docs/checkpoints.md` describes the method. */
import { resolve } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { Checkpoint, FileState } from '../../core/change'
import type { Env } from '../../core/env'
import { messageOf } from '../../core/errors'
import { latigoHome } from '../../host/app'
import { openContentStore } from '../../host/content-store'
import { realPath } from '../../host/paths'
import { statOf } from '../../host/stat'
import { type Baseline, openBaseline } from './baseline'
import { arrivals, type Difference, differenceOf, merge } from './difference'
import { record, replay } from './journal'
import { openLender } from './lender'
import type { Looker } from './look'
import { namedScope, repositoryAround, workingScope } from './scopes'
import { OVER_BUDGET, type Sighting, sight } from './sighting'
import { createTree, type Replaced, type Root, type Tree } from './tree'

const MAX_STEP_BYTES = 250_000_000

export interface CheckpointOptions {
  store: string
  /** The session's folder. */
  root: string
  /** The working directories, as real paths, if not just `root`. A session can gain some, or move to a worktree. */
  folders?(): readonly string[]
  limits: { storeBytes: number; fileBytes: number }
  env: Env
  /** Hears why the store failed. The step's gap says so too. */
  warn?(message: string): void
}

/** What a call may write. */
interface Reach {
  /** Anything in the working directories. */
  isOpen: boolean
  named: readonly Root[]
  /** Anything in the repository, should the session have begun in a subfolder. */
  mayStray?: boolean
}

export interface Checkpoints {
  /** Call `compare` once, after the call. With `withDrift`, `earlier` is what `drift` would have given. */
  take(
    reach: Reach,
    withDrift?: boolean,
  ): { checkpoint: Checkpoint; earlier: Difference | undefined; compare(): Difference }
  /** What has changed in the working directories since they were last compared. */
  drift(): Difference
  /** Works in any process. A checkpoint that is lost gives a gap and no files. */
  since(checkpoint: Checkpoint): Difference
  /** For a path as the log names it. Like `save`, it throws if the store cannot be written. */
  stateOf(path: string): FileState | undefined
  /** The reference is the SHA-256 of the bytes. */
  save(bytes: Uint8Array): string
  load(state: FileState): Buffer | undefined
  close(): void
}

export function openCheckpoints(options: CheckpointOptions): Checkpoints {
  const { storeBytes } = options.limits
  const stepBytes = Math.min(MAX_STEP_BYTES, storeBytes / 4)
  const fileBytes = Math.min(options.limits.fileBytes, stepBytes)
  const root = realPath(options.root)
  const own = [options.store, latigoHome(options.env)].map(realPath)
  const store = openContentStore(options.store, storeBytes)
  let lender = openLender(root, options.env)
  let working: { folders: readonly string[]; baseline: Baseline } | undefined

  function looker(): Looker {
    let left = stepBytes
    function spend(bytes: number): boolean {
      if (bytes > left) return false
      left -= bytes
      return true
    }
    return { store, fileBytes, spend, indexOf: lender.indexOf }
  }

  function baseline(): Baseline {
    const folders = [...(options.folders?.() ?? [root])]
    if (working && isDeepStrictEqual(working.folders, folders)) return working.baseline
    working?.baseline.tree.close()
    // A worktree has an index of its own.
    if (folders[0] && folders[0] !== (working?.folders[0] ?? root)) {
      lender.close()
      lender = openLender(folders[0], options.env)
    }
    const baseline = openBaseline({
      store,
      scope: workingScope(folders, own),
      limits: { fileBytes, stepBytes },
      looker: () => ({ ...looker(), borrow: lender.borrow }),
      isLent: lender.isLent,
    })
    working = { folders, baseline }
    return baseline
  }

  function secure({ state, object }: Sighting, { spend }: Looker): FileState {
    if (state.type !== 'file' || state.uncovered) return state
    const { content, ...rest } = state
    if (!object) return content && store.renew(content) ? state : { ...rest, uncovered: 'the store has no copy of it' }
    if (!spend(state.size)) return { ...rest, uncovered: OVER_BUDGET }
    const bytes = lender.read(object)
    if (bytes?.length === state.size) return { ...rest, content: store.put(bytes) }
    return { ...rest, uncovered: 'its only copy was in git, and that is gone or has other line ends' }
  }

  const gap = (reason: string): Difference => ({ files: [], gaps: [{ path: root, reason }] })

  /** Does the write, and returns a gap if it fails. */
  function orGap(write: () => unknown): Difference[] {
    try {
      write()
      return []
    } catch (error) {
      working?.baseline.distrust()
      options.warn?.(`${messageOf(error)} Until that is mended, changes to files may be beyond undo.`)
      return [gap('the checkpoint store could not be written')]
    }
  }

  function compare(looks: [Tree, Replaced][], problems: Difference[] = [], since = 0): Difference {
    const [budget, isMovedIn] = [looker(), arrivals(looks, since)]
    const found = looks.map(([tree, replaced]) =>
      differenceOf(tree, replaced, (seen) => secure(seen, budget), isMovedIn),
    )
    if (working) lender.settle()
    return merge(root, [...found, ...orGap(store.commit), ...problems])
  }

  const drift = () => compare(working ? [[working.baseline.tree, working.baseline.refresh()]] : [])

  function take({ isOpen, named, mayStray }: Reach, withDrift = false): ReturnType<Checkpoints['take']> {
    const last = working?.baseline
    const earlier = withDrift ? drift() : undefined
    const whole = isOpen ? baseline() : undefined
    // A second look would swallow what a job wrote after the first.
    if (!earlier || whole !== last) whole?.refresh()
    if (whole) lender.settle()
    if (whole && lender.recalls(named.flatMap(({ path, isDeep }) => (isDeep ? resolve(path) : []))))
      whole.retake(({ object }) => !!object)
    const scope = namedScope(
      [...named, ...(mayStray ? repositoryAround(options.folders?.()[0] ?? root) : [])],
      whole?.tree,
      own,
    )
    const part = scope.roots.length > 0 ? createTree(scope) : undefined
    part?.refresh(looker())
    const checkpoint: Checkpoint = { root }
    const takenAt = Date.now()
    const problems = orGap(() => {
      const names = [...(part ? [record(store, part)] : []), ...(whole ? [whole.save()] : [])]
      if (!whole) store.commit()
      checkpoint.trees = names
    })
    const looks = (): [Tree, Replaced][] => [
      ...(whole ? [[whole.tree, whole.refresh()] satisfies [Tree, Replaced]] : []),
      ...(part ? [[part, part.refresh(looker())] satisfies [Tree, Replaced]] : []),
    ]
    return { checkpoint, earlier, compare: () => compare(looks(), problems, takenAt) }
  }

  function since({ root: then, trees: names }: Checkpoint): Difference {
    if (then !== root) return merge(root, [gap('the folder has moved since its checkpoint')])
    const records = Array.isArray(names) ? names.map((name) => replay(store, String(name))) : [undefined]
    if (records.includes(undefined)) return merge(root, [gap('its checkpoint is not in the store')])
    const trees = records.flatMap((each) => (each ? createTree(each.scope, each.seen) : []))
    return compare(trees.map((tree) => [tree, tree.refresh(looker())]))
  }

  return {
    take,
    since,
    drift,
    stateOf(path) {
      const stats = statOf(resolve(root, path))
      const state = stats && sight(resolve(root, path), stats, looker()).state
      if (state?.type === 'file' && state.content) store.commit()
      return state
    },
    save(bytes) {
      const content = store.put(bytes)
      store.commit()
      return content
    },
    load: (state) => (state.type === 'file' && state.content ? store.get(state.content) : undefined),
    close() {
      working?.baseline.tree.close()
      lender.close()
      store.close()
    },
  }
}
