/** A guest is another program that works as a child, and is spoken to by the Agent Client Protocol. */
import type { AgentDefinition } from '../../core/agent'

export interface GuestCommand {
  /** A line of shell. */
  command: string
  /** The names of those that it gets besides the minimal environment. */
  variables: string[]
}

export interface Kind extends AgentDefinition {
  acp?: GuestCommand | undefined
}
