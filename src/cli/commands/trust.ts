import type { Command } from 'commander'
import { isOn } from '../../core/env'
import { escaped } from '../../core/inert'
import { loadConfigure, loadMcpAdmin, type ShownSetting } from '../../runtime'
import { permissionRequest } from '../options'
import type { Context } from './index'
import { settingLines } from './setting-lines'

export function addTrust(program: Command, { out, warn, managedFolders }: Context): void {
  program
    .command('trust')
    .description("let a folder's settings apply in full; in a repository, that is its root")
    .argument('[folder]', 'the folder', '.')
    .option('--revoke', 'stop trusting it, even if Claude Code does')
    .action(async (given: string, { revoke }: { revoke?: true }) => {
      const request = permissionRequest({}, managedFolders)
      const { folder, settings: own } = await (await loadConfigure()).setTrust(
        { folder: given, verdict: !revoke },
        request,
        warn,
      )
      const servers = (await loadMcpAdmin()).projectServers({ ...request, cwd: folder })
      const settings = [
        ...own,
        ...servers.map((each): ShownSetting => ({ ...each, layer: 'project', status: 'applied' })),
      ]
      out(`${escaped(folder)} is ${revoke ? 'not' : 'now'} trusted.\n`)
      if (settings.length > 0) out(`These ${revoke ? 'are skipped' : 'now apply'}:\n${settingLines(settings)}`)
      else if (!revoke) out('None of its settings needs that yet. Any that are added will apply.\n')
      if (revoke && isOn(request.env, 'LATIGO_TRUST')) warn('LATIGO_TRUST is on, and trusts every folder all the same.')
    })
}
