import type { Command } from 'commander'
import { loadToolServer, openSession } from '../../runtime'
import { addOptions, type ExtensionFlags, type Flags, optionsNamed, permissionOptions, settingsOptions } from '../flags'
import { extensionRequest } from '../options'
import type { Context } from './index'

export function addServe(mcp: Command, { warn, managedFolders }: Context): void {
  const command = mcp
    .command('serve')
    .description("offer Latigo's tools to an MCP client on standard input and output, under your permissions")
  addOptions(command, ...permissionOptions(), ...settingsOptions(), ...optionsNamed(['--tools', '--plugin-dir']))

  command.action(async (flags: ExtensionFlags & Pick<Flags, 'tools'>) => {
    const [{ openToolServer }, { serve }] = await Promise.all([loadToolServer(), import('../tool-protocol')])
    const tools = flags.tools?.includes('default') ? undefined : flags.tools
    const server = await openToolServer(openSession, { ...extensionRequest(flags, managedFolders), tools }, warn)
    await serve(server, warn).finally(server.close)
  })
}
