import type { Fact } from '../../core/entry'
import type { Policy } from '../../permissions/policy'
import type { Log } from '../../session/log'
import type { Instructions } from '../instructions'
import type { SlashCommand } from './command'
import { compactionCommands } from './compaction'
import { contextCommand } from './context'
import { costCommand } from './cost'
import { initCommand } from './init'
import { memoryCommand } from './memory'

interface Parts {
  log: Log
  brief(): Promise<Fact[]>
  policy(): Policy
  instructions: Instructions
}

export const builtInCommands = ({ log, brief, policy, instructions }: Parts): SlashCommand[] => [
  ...compactionCommands(log, brief),
  contextCommand(brief),
  costCommand(log),
  initCommand,
  memoryCommand(policy, instructions.instructionFiles),
]
