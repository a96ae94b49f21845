/** A policy as it holds in a worktree: the same rights over the same paths, and none over the checkout. */
import { once } from '../core/memoize'
import { isInside } from '../core/text'
import type { Policy } from './policy'
import type { Fence, Rule } from './rules/parse'
import { literalPattern, type PathPattern } from './rules/paths'

/** Where a path below `from` lies below `to`. Any other stays as it is. */
export const carried = (path: string, from: string, to: string): string =>
  isInside(from, path) ? to + path.slice(from.length) : path

export const fenceOf = ({ rules }: Policy): Fence | undefined => rules.findLast(({ fence }) => fence)?.fence

/** The user's own copy of a path in the worktree. */
export function inCheckout(policy: Policy, path: string): string {
  const fence = fenceOf(policy)
  return fence ? carried(path, fence.worktree, fence.closed[0]) : path
}

const withPattern = (rule: Rule, change: (pattern: PathPattern) => PathPattern): Rule =>
  rule.scope.kind === 'path' ? { ...rule, scope: { ...rule.scope, pattern: change(rule.scope.pattern) } } : rule

/** The part of a pattern that bears on `origin`, as globs from there. They may match more than it does. */
const rootsIn = ({ roots }: PathPattern, origin: string) =>
  roots.flatMap(({ base, glob }) => {
    if (isInside(origin, base)) return { below: base.slice(origin.length), glob }
    return isInside(base, origin) ? { below: '', glob: glob && '**' } : []
  })

function mirrored(pattern: PathPattern, origin: string, copy: string): PathPattern {
  const roots = rootsIn(pattern, origin).map(({ below, glob }) => ({ base: copy + below, glob }))
  if (roots.length === 0) return pattern
  return {
    roots: [...pattern.roots, ...roots],
    matches: (path) => pattern.matches(path) || pattern.matches(carried(path, copy, origin)),
    reachesInto: (folder) =>
      pattern.reachesInto(folder) || isInside(folder, copy) || pattern.reachesInto(carried(folder, copy, origin)),
  }
}

/** Makes a restriction bind each worktree in `shelf` too, or a file that is denied could be read from its copy. */
export function coveringCopies(rule: Rule, origin: string, shelf: string): Rule {
  if (rule.behavior === 'allow') return rule
  const original = (path: string) =>
    path.startsWith(`${shelf}/`) ? origin + path.slice(shelf.length + 1).replace(/^[^/]*/, '') : path
  return withPattern(rule, (pattern) => {
    const roots = rootsIn(pattern, origin).map(({ below, glob }) => ({
      base: shelf,
      glob: `*${literalPattern(below)}${glob && `/${glob}`}`,
    }))
    if (roots.length === 0) return pattern
    return {
      roots: [...pattern.roots, ...roots],
      matches: (path) => pattern.matches(path) || pattern.matches(original(path)),
      reachesInto: (folder) =>
        pattern.reachesInto(folder) || isInside(folder, shelf) || pattern.reachesInto(original(folder)),
    }
  })
}

/** Latigo's home can lie in a checkout, as where the user's home is a repository. */
export function isFencedOff({ worktree, closed }: Fence, latigoHome: string, path: string): boolean {
  if (isInside(worktree, path)) return false
  // In any case, as restrictions are.
  const holds = (folder: string) => isInside(folder.toLowerCase(), path.toLowerCase())
  return closed.some((folder) => holds(folder) && !(isInside(folder, latigoHome) && isInside(latigoHome, path)))
}

function fenceRule(fence: Fence, latigoHome: string): Rule {
  const pattern: PathPattern = {
    // The sandbox goes by the fence itself, since it must leave git's folder open.
    roots: [],
    matches: (path) => isFencedOff(fence, latigoHome, path),
    reachesInto: () => false,
  }
  return {
    text: fence.closed.map((folder) => `Edit(/${literalPattern(folder)}/**)`).join(', '),
    behavior: 'deny',
    origin: `force while you work in the worktree ${fence.worktree}`,
    tool: 'Edit',
    scope: { kind: 'path', access: 'write', pattern, isException: false },
    fence,
  }
}

type Moved = Pick<Policy, 'rules' | 'secrets' | 'working' | 'readable' | 'configuration' | 'disk'>

/** What changes when `path` takes the place of `origin`, which may be a worktree itself. */
export function inWorktree(policy: Policy, { path, origin }: { path: string; origin: string }): Moved {
  const { disk, working, configuration } = policy
  const outer = fenceOf(policy)
  const fence: Fence = { worktree: path, closed: outer ? [...outer.closed, origin] : [origin] }
  const mirror = (rule: Rule) => withPattern(rule, (pattern) => mirrored(pattern, origin, path))
  const over = (each: string) => carried(each, origin, path)

  /** A worktree has its checkout's git configuration, and so is as safe to look at. */
  function gitMayRunCode(folder: string): boolean {
    if (folder === path) return disk.gitMayRunCode(origin)
    const isPlain = isInside(path, folder) && !['.git', 'HEAD'].some((name) => disk.kindOf(`${folder}/${name}`))
    return isPlain ? gitMayRunCode(folder.slice(0, folder.lastIndexOf('/'))) : disk.gitMayRunCode(folder)
  }

  return {
    rules: [...policy.rules.filter((rule) => !rule.fence).map(mirror), fenceRule(fence, policy.latigoHome)],
    secrets: once(() => policy.secrets().map(mirror)),
    working: [...new Set(working.map(over))],
    readable: [...policy.readable, ...working],
    configuration: [...new Set([...configuration, ...configuration.map(over)])],
    disk: { ...disk, gitMayRunCode },
  }
}
