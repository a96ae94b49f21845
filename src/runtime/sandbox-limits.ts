/** Rules and settings, as the paths and hosts that one command may touch. */
import { existsSync, lstatSync } from 'node:fs'
import { basename, join, resolve } from 'node:path'
import type { Settings } from '../config/settings'
import type { Behavior } from '../core/permission'
import { isInside, isWithin } from '../core/text'
import { namesIn } from '../host/paths'
import { findBelow } from '../host/sandbox/find'
import { gitControls, gitFolderOf } from '../host/sandbox/git'
import type { Limits } from '../host/sandbox/limits'
import { pathRestriction } from '../permissions/paths'
import type { Policy } from '../permissions/policy'
import { PROTECTED_FILES, PROTECTED_FOLDERS } from '../permissions/protected'
import type { Rule } from '../permissions/rules/parse'
import { compilePath, type PathPattern } from '../permissions/rules/paths'
import { matchesDomain } from '../permissions/rules/wildcard'
import { fenceOf } from '../permissions/worktree'

/** Latigo obeys these, so they cannot be created either, and no setting opens them. */
const SETTINGS = ['.latigo', '.claude', '.mcp.json']
/** How far below a working folder protected names and nested repositories are looked for. */
const PROTECTED_DEPTH = 3

const unique = (paths: string[]) => [...new Set(paths)]

/** A plain path stands for itself, and a glob for what matches it now. Each folder is searched once. */
async function expand(patterns: PathPattern[]): Promise<string[]> {
  const roots = patterns.flatMap((pattern) => pattern.roots.map((root) => ({ ...root, pattern })))
  const searches = [...Map.groupBy(roots, ({ base }) => base)].map(([base, group]) =>
    group.some(({ glob }) => glob === '')
      ? [base]
      : findBelow(base, {
          depth: Math.max(...group.map(({ glob }) => (glob.includes('**') ? Infinity : glob.split('/').length))),
          matches: (path) => group.some(({ pattern }) => pattern.matches(path)),
        }),
  )
  return (await Promise.all(searches)).flat()
}

const patternsOf = (rules: readonly Rule[], behavior: Behavior, access: 'read' | 'write', isException = false) =>
  rules.flatMap(({ scope, behavior: its }) =>
    its === behavior && scope.kind === 'path' && scope.access === access && scope.isException === isException
      ? scope.pattern
      : [],
  )

/** In these keys, unlike in rules, `/x` is absolute. */
function configured(policy: Policy, settings: Settings, key: `${'allow' | 'deny'}${'Read' | 'Write'}`): PathPattern[] {
  const { home, working, disk } = policy
  return settings.all(`sandbox.filesystem.${key}`).map(({ value, source }) => {
    const from = source.layer === 'user' ? (working[0] ?? home) : source.anchor
    const [start, rest] = /^~(\/|$)/.test(value) ? [home, value.slice(1)] : [value.startsWith('/') ? '/' : from, value]
    // Leading `..` belongs to the folder, whose own name may look like a glob.
    const [, up = '', below = ''] = /^\/*((?:\.\.?(?:\/|$))*)(.*)$/s.exec(rest) ?? []
    const anchors = { source: resolve(start, up), home, working }
    return compilePath(`/${below}`, anchors, key.startsWith('deny'), unlinked(disk, key))
  })
}

/** An allowance is taken as written: whether its links may be followed depends on who could have made them. */
const unlinked = (disk: Policy['disk'], key: string): Policy['disk'] =>
  key.startsWith('allow') ? { ...disk, realPath: (path) => path } : disk

/** By the rules and the list of key files alone, with their exceptions. */
function isDenied(policy: Policy, kind: 'read' | 'write', path: string): boolean {
  const rulesAlone: Policy = { ...policy, mode: 'default', blockReadsOutside: false, blockWritesOutside: false }
  return pathRestriction(rulesAlone, { kind, path, real: policy.disk.realPath(path) })?.verdict === 'deny'
}

async function readLimits(policy: Policy, settings: Settings): Promise<Pick<Limits, 'hidden' | 'shown'>> {
  const rules = [...policy.rules, ...policy.secrets()]
  const [byRule, exceptions, denied, allowed] = await Promise.all([
    expand(patternsOf(rules, 'deny', 'read')),
    expand(patternsOf(rules, 'deny', 'read', true)),
    expand(configured(policy, settings, 'denyRead')),
    expand(configured(policy, settings, 'allowRead')),
  ])
  const shown = [
    ...allowed,
    ...exceptions.filter((path) => !isWithin(denied, path) && !isWithin(denied, policy.disk.realPath(path))),
  ]
  return {
    hidden: unique([...byRule.filter((path) => isDenied(policy, 'read', path)), ...denied]),
    shown: shown.filter((path) => !isDenied(policy, 'read', path)),
  }
}

async function protectedIn(folder: string, depth: number): Promise<string[]> {
  const found = await findBelow(folder, {
    depth,
    matches: (path, name) => PROTECTED_FOLDERS.has(name) || PROTECTED_FILES.has(name) || path.endsWith('/.config/git'),
    skips: (name) => name === 'node_modules',
  })
  return (await Promise.all(found.map((path) => (basename(path) === '.git' ? gitControls(path) : [path])))).flat()
}

/** A writable folder without the closed ones. One above them is opened entry by entry, as git's folder must stay open. */
function around(path: string, closed: readonly string[]): string[] {
  if (isWithin(closed, path)) return []
  if (!closed.some((folder) => isInside(path, folder))) return [path]
  return namesIn(path)
    .map((name) => join(path, name))
    .filter((entry) => !lstatSync(entry, { throwIfNoEntry: false })?.isSymbolicLink())
    .flatMap((entry) => around(entry, closed))
}

async function writeLimits(policy: Policy, settings: Settings): Promise<Pick<Limits, 'writable' | 'readOnly'>> {
  if (policy.mode === 'plan') return { writable: [], readOnly: [] }
  const { working, rules, disk } = policy
  const outside = (patterns: PathPattern[]) =>
    patterns.filter(({ roots }) => !policy.blockWritesOutside && !roots.every(({ base }) => isWithin(working, base)))
  const [allowed, byAllowRule, exceptions, byDenyRule, denied] = await Promise.all([
    expand(configured(policy, settings, 'allowWrite')),
    expand(outside(patternsOf(rules, 'allow', 'write'))),
    expand(outside(patternsOf(rules, 'allow', 'write', true))),
    expand(patternsOf(rules, 'deny', 'write')),
    expand(configured(policy, settings, 'denyWrite')),
  ])
  // What lies in another writable folder is covered already, and a command could have swapped it for a link.
  const all = [...working, ...allowed, ...byAllowRule]
  const isOutermost = (path: string) => !all.some((other) => other !== path && isInside(other, path))
  const fence = fenceOf(policy)
  const isInWorktree = (path: string) => !!fence && isInside(fence.worktree, path)
  const fenced = (path: string) =>
    fence && !isInWorktree(path) ? around(path, [...fence.closed, policy.latigoHome]) : [path]
  const extra = [
    ...(policy.blockWritesOutside ? [] : allowed.filter(isOutermost).map((path) => disk.realPath(path))),
    ...byAllowRule.filter(isOutermost),
  ].flatMap(fenced)
  const open = working.flatMap(fenced)
  const gitFolders = unique(working.flatMap(gitFolderOf))
  const writable = unique([...extra, ...gitFolders.filter((path) => !isWithin(open, path)), ...open]).filter(
    (path) => !isDenied(policy, 'read', path),
  )

  const found = await Promise.all([
    ...working.map((folder) => protectedIn(folder, PROTECTED_DEPTH)),
    ...extra.map((folder) => protectedIn(folder, 1)),
  ])
  const isOpened = (path: string) => allowed.includes(path) && !SETTINGS.includes(basename(path))
  // Only its own worktrees may be written inside Latigo's home, so one of them as a working folder stays writable.
  const own = [policy.latigoHome, ...policy.configuration].filter(
    (path) => isWithin(writable, path) || extra.some((each) => isInside(path, each) && !isInWorktree(each)),
  )
  const readOnly = [
    ...found.flat().filter((path) => !isOpened(path)),
    ...(await Promise.all(gitFolders.map(gitControls))).flat(),
    // The checkout's own branch and index, which a commit in a worktree has no need of.
    ...(fence ? ['HEAD', 'index'].map((name) => join(fence.closed[0], '.git', name)).filter(existsSync) : []),
    ...working.flatMap((folder) => SETTINGS.map((name) => join(folder, name))),
    // `--settings` with JSON is a source, but no file.
    ...own.filter((path) => basename(path) !== '--settings' || existsSync(path)),
    ...exceptions.filter((path) => !isWithin(working, path)),
    ...byDenyRule.filter((path) => isDenied(policy, 'write', path)),
    ...denied,
  ]
  return { writable, readOnly: unique(readOnly) }
}

function networkLimits({ rules }: Policy, settings: Settings): Limits['network'] {
  const domains = (behavior: Behavior) =>
    rules.flatMap(({ scope, behavior: its }) => (its === behavior && scope.kind === 'domain' ? scope.pattern : []))
  const denied = [...settings.list('sandbox.network.deniedDomains'), ...domains('deny')]
  // The proxy knows only a leading `*.`. Any other wildcard in a denial removes each allowance that it might overlap.
  const unknown = denied.filter((pattern) => /.\*|^\*[^.:]/.test(pattern))
  const isClear = (entry: string) =>
    unknown.every((pattern) => !entry.includes('*') && !matchesDomain(pattern, entry.replace(/:\d+$/, '')))
  return {
    allowedDomains: [...settings.list('sandbox.network.allowedDomains'), ...domains('allow')].filter(isClear),
    deniedDomains: denied,
    allowUnixSockets: settings.list('sandbox.network.allowUnixSockets'),
    allowAllUnixSockets: settings.get('sandbox.network.allowAllUnixSockets') ?? false,
    allowLocalBinding: settings.get('sandbox.network.allowLocalBinding') ?? false,
  }
}

export async function limitsOf(policy: Policy, settings: Settings): Promise<Limits> {
  const [reads, writes] = await Promise.all([readLimits(policy, settings), writeLimits(policy, settings)])
  return { ...reads, ...writes, network: networkLimits(policy, settings) }
}
