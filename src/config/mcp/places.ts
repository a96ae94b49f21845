/** The files that can declare MCP servers. */
import { dirname, join } from 'node:path'
import type { Env } from '../../core/env'
import { latigoHome } from '../../host/app'
import { mainCheckout } from '../../host/git'
import { claudeStateFile } from '../claude-state'
import { realHome, type Scope, type SettingsRequest } from '../settings/sources'
import { trustRoot } from '../trust'

export interface Place {
  scope: Scope | 'managed'
  file: string
  /** The keys that lead to the object which holds `mcpServers`. */
  path: string[]
}

const ownState = (env: Env) => join(latigoHome(env), 'mcp.json')

const downTo = (cwd: string, root: string): string[] => (cwd === root ? [cwd] : [...downTo(dirname(cwd), root), cwd])

/** Where Latigo writes. */
export function ownPlace(scope: Scope, { cwd, env }: SettingsRequest): Place {
  if (scope === 'project') return { scope, file: join(trustRoot(cwd, env), '.latigo/mcp.json'), path: [] }
  return { scope, file: ownState(env), path: scope === 'user' ? [] : ['projects', mainCheckout(cwd) ?? cwd] }
}

/** Lowest first. At each scope, Latigo's comes after Claude Code's. */
export function placesOf({ cwd, env, managedFolders, settingSources }: SettingsRequest): Place[] {
  const personal = [claudeStateFile(env), ownState(env)]
  const folders = downTo(cwd, trustRoot(cwd, env))
  const projects = [...new Set([mainCheckout(cwd) ?? cwd, ...folders])]
  const places: Place[] = [
    ...personal.map((file): Place => ({ scope: 'user', file, path: [] })),
    ...folders
      .flatMap((folder) => [join(folder, '.mcp.json'), join(folder, '.latigo/mcp.json')])
      // In the home folder, that one is the user's.
      .filter((file) => file !== ownState(env) && file !== join(realHome(env), '.latigo/mcp.json'))
      .map((file): Place => ({ scope: 'project', file, path: [] })),
    ...personal.flatMap((file) => projects.map((key): Place => ({ scope: 'local', file, path: ['projects', key] }))),
  ]
  return [
    ...places.filter(({ scope }) => settingSources?.includes(scope) ?? true),
    ...managedFolders.map((folder): Place => ({ scope: 'managed', file: join(folder, 'managed-mcp.json'), path: [] })),
  ]
}
