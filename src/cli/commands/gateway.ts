import { type Command, InvalidArgumentError } from 'commander'
import { extensionOptions, mainOptions, newProgram, permissionOptions, settingsOptions } from '../flags'
import { addAccess } from './gateway-access'
import { addInstall } from './gateway-install'
import { addMemory } from './gateway-memory'
import { addPair } from './gateway-pair'
import type { Context } from './index'

const SHARED = ['--model', '--fallback-model', '--effort', '--verify', '--debug']

function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('It must be from 0 to 65535.')
  return Number(text)
}

/** `cli/gateway.ts` runs the daemon itself, since it must drain on a signal. */
export function addGateway(program: Command, context?: Context): Command {
  const command = program
    .command('gateway')
    .description('stay on, with a web page, chat channels and schedules')
    .option('--port <number>', 'listen here; 0 takes any free port', port)
    .action(() => {})
  const shared = mainOptions().filter(({ long = '' }) => SHARED.includes(long))
  for (const option of [...shared, ...permissionOptions(), ...settingsOptions(), ...extensionOptions()])
    command.addOption(option)
  if (context) addAccess(command, context)
  if (context) addMemory(command, context)
  if (context) addInstall(command, context, (flags) => addGateway(newProgram(context)).parse(flags, { from: 'user' }))
  if (context) addPair(command, context)
  return command
}
