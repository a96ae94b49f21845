/** Whether to ask for trust in a folder, and what to show with the question. */
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { placesOf } from '../../config/mcp/places'
import { peekSettings } from '../../config/settings/peek'
import type { SettingsRequest } from '../../config/settings/sources'
import { trustRoot, verdictOn } from '../../config/trust'
import { openDisk } from '../../host/disk'
import type { ShownSetting } from '../configure'

export interface TrustQuestion {
  folder: string
  /** What trust would apply. */
  settings: ShownSetting[]
}

function isUndecided(request: SettingsRequest): boolean {
  try {
    return verdictOn(request) === undefined
  } catch {
    return false // No answer could be stored, and the session says why.
  }
}

function gitConfiguration(cwd: string, folder: string): ShownSetting[] {
  const asks = (isTrusted: boolean) => openDisk(cwd, () => isTrusted).gitMayRunCode(cwd)
  if (!asks(false) || asks(true)) return []
  const value = 'it could name programs, which git status and the like would run unasked'
  return [{ key: 'git configuration', value, layer: 'project', file: join(folder, '.git'), status: 'skipped' }]
}

async function mcpServers(request: SettingsRequest): Promise<ShownSetting[]> {
  if (!placesOf(request).some(({ scope, file }) => scope === 'project' && existsSync(file))) return []
  const { projectServers } = await import('../../config/mcp/project')
  return projectServers(request).map((server) => ({ ...server, layer: 'project', status: 'skipped' }))
}

/** Undefined if the user has answered before, or if no answer would change anything. */
export async function trustQuestion(request: SettingsRequest): Promise<TrustQuestion | undefined> {
  if (!isUndecided(request)) return undefined
  const { cwd, env } = request
  const folder = trustRoot(cwd, env)
  // The verdict is stored for the root, which has project settings of its own.
  const found = await Promise.all([...new Set([folder, cwd])].map((each) => peekSettings({ ...request, cwd: each })))
  const skipped = found.flatMap(({ settings }) => settings.skipped)
  const others = [...(await mcpServers(request)), ...gitConfiguration(cwd, folder)]
  if (skipped.length + others.length === 0) return undefined

  const { showSkipped } = await import('../configure')
  const settings = new Map(skipped.map(showSkipped).map((each) => [JSON.stringify(each), each]))
  return { folder, settings: [...settings.values(), ...others] }
}
