import type { AssistantMessage, Notice, Outcome, ToolResult } from './entry'

/** One model call, and the results of its tool calls in the same order. */
export interface Step {
  reply: AssistantMessage
  results: ToolResult[]
}

/** Looks at a finished step. It may end the turn, or keep it going with a word to the model. */
export type StepCheck = (step: Step) => Outcome | Notice | undefined
