import type { Checkpoint } from './change'
import type { ToolCall } from './content'
import { type Epoch, errorResult, type Message, type ToolResult } from './entry'
import type { Todo } from './tool'

export interface OpenCall {
  call: ToolCall
  started: boolean
  /** Until what the call changed has been logged. */
  checkpoint?: Checkpoint | undefined
}

/** The fold of a session's log: everything that the next step needs to know. */
export interface Conversation {
  epoch: Epoch | undefined
  /** Always valid as a request: each call is followed by its one result, bar those still in `open`. */
  messages: Message[]
  open: OpenCall[]
  /** A reply has come, and its turn has not ended. */
  isMidTurn: boolean
  callIds: Set<string>
  /** The latest notice on each topic, so that an unchanged one is not sent again. */
  notices: Map<string, string>
  /** For each real path, a digest of the content that the model last saw. */
  seen: Map<string, string>
  todos: Todo[]
  /** Where the shell has moved to, if it has. */
  cwd: string | undefined
}

/** The result for a call that will never finish. Nothing is run again on the model's behalf. */
export const abandon = ({ call, started }: OpenCall): ToolResult =>
  errorResult(
    call.id,
    started
      ? 'This call was interrupted while it ran, so its effects are unknown. Check the current state before you repeat it.'
      : 'This call was not run: the turn was interrupted first.',
  )
