/** Where settings come from. */

import { existsSync, readdirSync, realpathSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import type { Env } from '../../core/env'
import { messageOf, UserError } from '../../core/errors'
import { claudeHome, latigoHome, userHome } from '../../host/app'
import { gitRoot, mainCheckout } from '../../host/git'

export type Layer = 'plugin' | 'user' | 'project' | 'local' | 'flag' | 'managed'

export interface Source {
  layer: Layer
  /** A file's path, or `--settings` for JSON on the command line. */
  file: string
  /** What its relative paths start from. */
  anchor: string
  text?: string
  /** Only its deny and ask rules count. */
  onlyRestricts?: true
}

export interface SettingsRequest {
  cwd: string
  env: Env
  /** Never from a variable, which whoever the policy binds could set. */
  managedFolders: readonly string[]
  /** `--settings`: a file, or its JSON. */
  settings?: string | undefined
  /** `--setting-sources`, if given. */
  settingSources?: readonly string[] | undefined
  trust?: boolean | undefined
  /** Restrictions as JSON, by the flag that brought them. */
  imposed?: Record<string, string> | undefined
  /** Keys that no file may set, the administrator's included. */
  ignoredSettings?: readonly string[] | undefined
}

export const isFromProject = ({ layer }: Source): boolean => layer === 'project' || layer === 'local'

export type Scope = 'user' | 'project' | 'local'

/** As a working directory would spell it. `HOME` often leads through a link. */
export const realHome = (env: Env): string => (existsSync(userHome(env)) ? realpathSync(userHome(env)) : userHome(env))

/** Latigo's own file at each scope. It never writes to Claude Code's. */
export function ownFile(scope: Scope, { cwd, env }: Pick<SettingsRequest, 'cwd' | 'env'>): string {
  if (scope === 'user') return join(latigoHome(env), 'settings.json')
  return scope === 'project'
    ? join(cwd, '.latigo/settings.json')
    : join(mainCheckout(cwd) ?? cwd, '.latigo/settings.local.json')
}

/** Policy that cannot be read must not pass for no policy. */
function dropInsOf(folder: string): string[] {
  try {
    return existsSync(folder) ? readdirSync(folder) : []
  } catch (error) {
    throw new UserError(`Cannot read the managed settings in ${folder}: ${messageOf(error)}`)
  }
}

/** Every file that could hold settings, lowest first. At each scope, Latigo's comes after Claude Code's. */
export function sourcesOf({ cwd, env, managedFolders, settings, settingSources }: SettingsRequest): Source[] {
  const inProject = (layer: Layer, folder: string, name: string): Source[] =>
    ['.claude', '.latigo'].map((home) => ({ layer, file: join(folder, home, name), anchor: folder }))
  const user = [claudeHome(env), latigoHome(env)].map(
    (home): Source => ({ layer: 'user', file: join(home, 'settings.json'), anchor: home }),
  )
  // In the home folder, the project's files are the user's.
  const project = inProject('project', cwd === realHome(env) ? userHome(env) : cwd, 'settings.json').filter(
    ({ file }) => !user.some((each) => each.file === file),
  )
  // Starting in a subfolder must not shed the repository's restrictions.
  const root = gitRoot(cwd) ?? cwd
  const above =
    root === cwd || root === realHome(env)
      ? []
      : inProject('project', root, 'settings.json').map((source): Source => ({ ...source, onlyRestricts: true }))
  const local = [...new Set([cwd, mainCheckout(cwd) ?? cwd])].flatMap((folder) =>
    inProject('local', folder, 'settings.local.json'),
  )

  const flag: Source[] = []
  if (settings?.trimStart().startsWith('{'))
    flag.push({ layer: 'flag', file: '--settings', anchor: cwd, text: settings })
  else if (settings !== undefined)
    flag.push({ layer: 'flag', file: resolve(cwd, settings), anchor: dirname(resolve(cwd, settings)) })

  const managed = managedFolders.flatMap((folder) => {
    const dropIns = dropInsOf(join(folder, 'managed-settings.d')).filter((name) => /^[^.].*\.json$/.test(name))
    const names = ['managed-settings.json', ...dropIns.sort().map((name) => `managed-settings.d/${name}`)]
    return names.map((name): Source => ({ layer: 'managed', file: join(folder, name), anchor: cwd }))
  })
  return [
    ...[...user, ...above, ...project, ...local].filter(({ layer }) => settingSources?.includes(layer) ?? true),
    ...flag,
    ...managed,
  ]
}
