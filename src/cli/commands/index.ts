/** Every subcommand, in one program. */
import type { Command } from 'commander'
import { newProgram } from '../flags'
import type { Output } from '../printer'
import { addAcp } from './acp'
import { addAuth } from './auth'
import { addBackground } from './background'
import { addBoard } from './board'
import { addCompletions } from './completions'
import { addCron } from './cron'
import { addDoctor } from './doctor'
import { addPermissions } from './explain'
import { addGateway } from './gateway'
import { addMcp } from './mcp'
import { addModels } from './models'
import { addPlugin } from './plugin'
import { addSessions } from './sessions'
import { addConfig } from './settings'
import { addTrust } from './trust'
import { addUndo } from './undo'
import { addUsage } from './usage'
import { addWorker } from './worker'

export interface Context extends Output {
  managedFolders: readonly string[]
  /** Makes the exit code 1, for a command that has already said why. */
  fail(): void
}

export function commandProgram(context: Context): Command {
  const program = newProgram(context)
  for (const add of [
    addAcp,
    addAuth,
    addBackground,
    addBoard,
    addCompletions,
    addConfig,
    addCron,
    addDoctor,
    addGateway,
    addMcp,
    addModels,
    addPermissions,
    addPlugin,
    addSessions,
    addTrust,
    addUndo,
    addUsage,
    addWorker,
  ])
    add(program, context)
  return program
}

export async function runCommand(args: string[], output: Output, managedFolders: readonly string[]): Promise<number> {
  let code = 0
  const fail = () => {
    code = 1
  }
  await commandProgram({ ...output, managedFolders, fail }).parseAsync(args, { from: 'user' })
  return code
}
