import type { Command } from 'commander'
import type { Output } from '../printer'

export function addPair(gateway: Command, { out }: Pick<Output, 'out'>): void {
  gateway
    .command('pair')
    .description('list who has asked to write to the agent, or let one in')
    .argument('[code]', 'the code that they were given')
    .option('--revoke <account:id>', 'refuse a request, or end a pairing')
    .action(async (code: string | undefined, { revoke }: { revoke?: string }) => {
      const { pair } = await import('../../gateway/channels/pair-command')
      for (const line of pair(process.env, code, revoke)) out(`${line}\n`)
    })
}
