import { mkdirSync } from 'node:fs'
import { dirname } from 'node:path'
import { type Command, Option } from 'commander'
import { UserError } from '../../core/errors'
import type { Manager } from '../../gateway/service'
import { writeAtomically } from '../../host/write-file'
import type { Output } from '../printer'

/** `check` throws for flags that the daemon would refuse. */
export function addInstall(gateway: Command, { out }: Output, check: (flags: string[]) => void): void {
  gateway
    .command('install')
    .description('write a unit that keeps the gateway running in this folder')
    .argument('[flags...]', 'for the gateway, after --')
    .addOption(
      new Option('--for <manager>', 'the service manager')
        .choices(['systemd', 'launchd'])
        .default(process.platform === 'darwin' ? 'launchd' : 'systemd'),
    )
    .action(async (flags: string[], options: { for: Manager }) => {
      if (Object.keys(gateway.opts()).some((name) => gateway.getOptionValueSource(name) === 'cli'))
        throw new UserError("Put the gateway's flags after --, as in: latigo gateway install -- --model sonnet")
      check(flags)
      const { unitFor } = await import('../../gateway/service')
      const { path, text, start } = unitFor(options.for, { env: process.env, cwd: process.cwd(), flags })
      mkdirSync(dirname(path), { recursive: true })
      writeAtomically(path, text)
      out(`Wrote ${path}\nIt holds no key: store one with latigo auth login. Then start it:\n  ${start.join('\n  ')}\n`)
    })
}
