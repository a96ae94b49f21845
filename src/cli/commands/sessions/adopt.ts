import type { Command } from 'commander'
import { escaped } from '../../../core/inert'
import { count } from '../../../core/text'
import { loadAdopt } from '../../../runtime'
import { permissionRequest } from '../../options'
import { jsonLine } from '../format'
import type { Context } from '../index'

export function addAdopt(sessions: Command, { out, managedFolders }: Context): void {
  sessions
    .command('adopt')
    .description('after moving a folder, bring its sessions to the new path')
    .argument('[old path or id]', 'without it, list the folders that are gone')
    .option('--json', 'print that list as JSON')
    .action(async (key: string | undefined, { json }: { json?: true }) => {
      const { env, cwd } = permissionRequest({}, managedFolders)
      const { adoptSessions, lostFolders } = await loadAdopt()
      if (key !== undefined) return out(`Moved ${count(adoptSessions(env, cwd, key), 'session')} to this folder.\n`)
      const lost = lostFolders(env)
      if (json) return out(jsonLine(lost))
      if (lost.length === 0) return out('Every folder that has sessions is still in its place.\n')
      const lines = lost.map(({ folder, sessions }) => `  ${escaped(folder)} (${count(sessions, 'session')})\n`)
      out(`These folders are gone:\n${lines.join('')}If one of them moved here: latigo sessions adopt OLD_PATH\n`)
    })
}
