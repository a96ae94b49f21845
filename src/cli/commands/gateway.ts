import { type Command, InvalidArgumentError } from 'commander'
import { addSessionOptions, newProgram } from '../flags'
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
export function addDaemon(program: Command): Command {
  const command = program
    .command('gateway')
    .description('stay on, with a web page, chat channels and schedules')
    .option('--port <number>', 'listen here; 0 takes any free port', port)
    .action(() => {})
  return addSessionOptions(command, SHARED)
}

export function addGateway(program: Command, context: Context): void {
  const command = addDaemon(program)
  for (const add of [addAccess, addMemory, addPair]) add(command, context)
  addInstall(command, context, (flags) => addDaemon(newProgram(context)).parse(flags, { from: 'user' }))
}
