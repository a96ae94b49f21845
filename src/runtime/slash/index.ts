/** The commands that belong to no extension. */
import type { SlashCommand } from './command'
import { compactionCommands } from './compaction'
import { contextCommand } from './context'
import { costCommand } from './cost'
import { explainCommand } from './explain'
import { initCommand } from './init'
import { instantCommands } from './instant'
import { memoryCommand } from './memory'
import type { Workings } from './workings'

export function builtInCommands(workings: Workings): SlashCommand[] {
  const { log, brief, gate, instructions } = workings
  return [
    ...compactionCommands(log, brief),
    contextCommand(workings),
    costCommand(workings),
    explainCommand,
    initCommand,
    memoryCommand(gate.policy, instructions.instructionFiles),
    ...instantCommands(workings),
  ]
}
