/** Settings, flags and the session's grants, as the one value that `decide()` takes. */

import { basename, dirname, join, resolve } from 'node:path'
import { isMemoryOn, memoryFolders } from '../../config/memory/folders'
import type { Settings } from '../../config/settings'
import { inForce } from '../../config/settings/precedence'
import { isFromProject, type SettingsRequest } from '../../config/settings/sources'
import type { Env } from '../../core/env'
import { UserError } from '../../core/errors'
import { once } from '../../core/memoize'
import { type Behavior, type Disk, modeNamed, type PathGuard, type UserMode } from '../../core/permission'
import { claudeHome, docsFolder, latigoHome, projectFolder, userHome } from '../../host/app'
import { gitRoot } from '../../host/git'
import { realPath } from '../../host/paths'
import type { Policy } from '../../permissions/policy'
import { secretPatterns } from '../../permissions/protected'
import { parseRules, type WrittenRule } from '../../permissions/rules/parse'
import { coveringCopies } from '../../permissions/worktree'
import { variablesOf } from '../environment'

export interface PermissionOptions extends SettingsRequest {
  allowedTools: string[]
  disallowedTools: string[]
  extraFolders: string[]
  permissionMode?: UserMode | undefined
  /** Lets the mode be switched to bypass later. */
  mayBypass?: boolean | undefined
  bare?: boolean | undefined
  /** No flag sets these two. They are for a program that holds the session. */
  guard?: PathGuard | undefined
  memoryFolder?: string | undefined
}

/** What the user has granted in this run. It is held in memory alone, so a resume starts without it. */
export interface Granted {
  rules: WrittenRule[]
  folders: string[]
}

/** Real paths. */
export interface SkillFiles {
  /** Files and folders that may be read unasked. */
  readable: readonly string[]
  /** They can grant rules, so they are protected as settings are, wherever a link has put them. */
  obeyed: readonly string[]
}

/** The origin of such rules. */
export const GRANTED = 'this session'

const PROTECTED_BY_NAME = /\/\.(claude|latigo)\/(skills|commands|plugins)(\/|$)/
const BEHAVIORS: Behavior[] = ['deny', 'ask', 'allow']
const DISABLED_BY = {
  bypassPermissions: 'permissions.disableBypassPermissionsMode',
  auto: 'permissions.disableAutoMode',
} as const

/** Why a mode cannot be used, if it cannot. */
export function modeObjection(mode: UserMode, settings: Settings): string | undefined {
  const [setting] = mode === 'bypassPermissions' || mode === 'auto' ? settings.all(DISABLED_BY[mode]) : []
  return setting && `The ${mode} mode is turned off by ${setting.key} in ${setting.source.file}.`
}

export function startingMode(
  { permissionMode }: PermissionOptions,
  settings: Settings,
  warn: (message: string) => void,
): UserMode {
  const mode = permissionMode ?? modeNamed(settings.get('permissions.defaultMode')) ?? 'default'
  const objection = modeObjection(mode, settings)
  if (objection && permissionMode) throw new UserError(objection)
  if (objection) warn(objection)
  return objection ? 'default' : mode
}

function writtenRules(
  { cwd, allowedTools, disallowedTools }: PermissionOptions,
  settings: Settings,
  granted: Granted,
  warn: (message: string) => void,
): WrittenRule[] {
  const fromFlag = (behavior: Behavior, origin: string, texts: string[]) =>
    texts.map((text) => ({ text, behavior, origin, anchor: cwd, layer: 'flag' }))
  const rules = [
    ...BEHAVIORS.flatMap((behavior) =>
      settings.all(`permissions.${behavior}`).map(({ value, source }) => ({
        text: value,
        behavior,
        origin: source.file,
        anchor: source.anchor,
        layer: source.layer,
      })),
    ),
    ...fromFlag('deny', '--disallowedTools', disallowedTools),
    ...fromFlag('allow', '--allowedTools', allowedTools),
    ...granted.rules.map((rule) => ({ ...rule, layer: 'session' })),
  ]
  if (!settings.get('allowManagedPermissionRulesOnly')) return rules
  const kept = rules.filter(({ behavior, layer }) => behavior !== 'allow' || layer === 'managed')
  if (kept.length < rules.length)
    warn('Managed settings set allowManagedPermissionRulesOnly, so your own allow rules do not apply.')
  return kept
}

/** The checkout that a folder is in, and where Latigo keeps its worktrees. */
export function shelfOf(env: Env, folder: string, real = realPath): { checkout: string; shelf: string } {
  const checkout = gitRoot(folder) ?? folder
  return { checkout, shelf: real(join(latigoHome(env), 'worktrees', basename(projectFolder(env, checkout)))) }
}

function resolver({ cwd, env }: PermissionOptions, disk: Disk): (path: string, from?: string) => string {
  const expanded = (path: string) => path.replace(/^~(?=\/|$)/, () => userHome(env))
  return (path, from = cwd) => disk.realPath(resolve(from, expanded(path)))
}

/** Only for the start: a session goes on if such a folder is deleted. */
export function checkExtraFolders(options: PermissionOptions, disk: Disk): void {
  for (const folder of options.extraFolders.map((each) => resolver(options, disk)(each)))
    if (disk.kindOf(folder) !== 'folder') throw new UserError(`--add-dir: ${folder} is not a folder.`)
}

interface Inputs {
  options: PermissionOptions
  settings: Settings
  granted: Granted
  skillFiles: SkillFiles
  disk: Disk
  isTrusted(): boolean
  session: { folder: string; planFile: string }
}

export function buildPolicy(
  { options, settings, granted, skillFiles, disk, session, isTrusted }: Inputs,
  warn: (message: string) => void,
): Omit<Policy, 'mode'> {
  const { cwd, env } = options
  const home = userHome(env)
  const real = resolver(options, disk)
  const added = settings
    .all('permissions.additionalDirectories')
    .map(({ value, source }) => real(value, source.layer === 'user' ? cwd : source.anchor))
  const working = [
    ...new Set([...[cwd, ...options.extraFolders, ...granted.folders].map((folder) => real(folder)), ...added]),
  ]
  const context = { home, working, disk }
  const secrets = secretPatterns(latigoHome(env), claudeHome(env)).map(
    (pattern): WrittenRule => ({
      text: `Read(${pattern})`,
      behavior: 'deny',
      origin: "Latigo's list of key files",
      anchor: cwd,
    }),
  )
  const isOn = (key: Parameters<Settings['list']>[0]) => inForce(settings, key).at(-1)?.value === true
  // An untrusted folder may turn the sandbox on, but not so as to run its commands unasked.
  const isSandboxUsers = !!settings.all('sandbox.enabled').findLast(({ source }) => !isFromProject(source))?.value
  const flagFile = options.settings && !options.settings.trimStart().startsWith('{') ? [options.settings] : []
  const hasMemory = !options.bare && isMemoryOn(settings, variablesOf(env, settings))
  const ownMemory = options.memoryFolder ? { own: real(options.memoryFolder) } : {}
  const memory = hasMemory ? { ...memoryFolders({ cwd, env, real }, settings, warn), ...ownMemory } : undefined
  // A settings file can be a link to anywhere.
  const settingsFiles = [
    claudeHome(env),
    ...options.managedFolders,
    ...flagFile,
    ...new Set(settings.applied.map(({ source }) => source.file)),
  ].map((path) => real(path))
  const rules = parseRules(writtenRules(options, settings, granted, warn), context, warn)
  const copies = rules.some(({ scope }) => scope.kind === 'path') && shelfOf(env, cwd, real)
  return {
    rules: copies ? rules.map((rule) => coveringCopies(rule, copies.checkout, copies.shelf)) : rules,
    // Following their links takes a while, and the first request seldom needs them.
    secrets: once(() => parseRules(secrets, context, warn)),
    home,
    latigoHome: real(latigoHome(env)),
    working,
    readable: [
      real(session.folder),
      real(dirname(session.planFile)),
      ...(memory ? [memory.own, memory.claude] : []),
      ...skillFiles.readable,
      // For the guide, which can have no right that the main agent lacks.
      docsFolder(),
    ],
    memory,
    configuration: [...settingsFiles, ...skillFiles.obeyed.filter((path) => !PROTECTED_BY_NAME.test(path))],
    planFile: real(session.planFile),
    blockReadsOutside: isOn('permissions.blockReadsOutsideWorkingDirectories'),
    blockWritesOutside: isOn('permissions.blockWritesOutsideWorkingDirectories'),
    neverAsk: isOn('permissions.denyInsteadOfPrompting'),
    allowsSandboxed: !!settings.get('sandbox.autoAllowBashIfSandboxed') && (isSandboxUsers || isTrusted()),
    guard: options.guard,
    disk,
  }
}
