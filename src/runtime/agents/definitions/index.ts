/** The kinds of agent that a session has. */
import generalPurpose from '../../../agents/prompts/general-purpose.md' with { type: 'text' }
import type { AgentDefinition } from '../../../core/agent'
import { UserError } from '../../../core/errors'
import type { Site } from '../../extensions/ports'

export interface Definitions {
  all(): AgentDefinition[]
  /** Throws, and says what there is. */
  find(name: string): AgentDefinition
}

export function openDefinitions(_: Site): Definitions {
  const all = [{ name: 'general-purpose', description: 'Any task.', source: 'Latigo', prompt: generalPurpose }]
  return {
    all: () => all,
    find(wanted) {
      const found = all.find(({ name }) => name === wanted)
      if (found) return found
      throw new UserError(
        `There is no agent type "${wanted}". The types are: ${all.map(({ name }) => name).join(', ')}.`,
      )
    },
  }
}
