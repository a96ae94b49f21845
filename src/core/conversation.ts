/** A conversation as it stands, and the changes to it that need no log. */
import type { Checkpoint } from './change'
import type { ToolCall } from './content'
import { type Epoch, errorResult, type Message, type Snapshot, type ToolResult } from './entry'
import type { Todo } from './tool'

export interface OpenCall {
  call: ToolCall
  started: boolean
  /** Its turn ended without it, on purpose. */
  isDeferred?: boolean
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
  /** The ids of messages that no compaction may touch. */
  pinned: Set<string>
  /** The paths that calls named last, the newest last. */
  recentFiles: Set<string>
  /** The server's count of the tokens in the first `messages`, while those stay as they were sent. */
  measured: { tokens: number; messages: number; time: string } | undefined
  /** The request's size after the last compaction. */
  compactedTo: number
  /** Goes up with each prompt and each change to a file. */
  revision: number
}

/** Thinking is signed over all that came before it, so none survives a change to the prefix. */
export const withoutThinking = <M extends Message>(message: M): M =>
  message.kind === 'assistant'
    ? { ...message, parts: message.parts.flatMap(({ replay: _, ...part }) => (part.type === 'thinking' ? [] : [part])) }
    : message

/** The conversation as it would be with only these messages. Each gets an id, by which it can be pinned. */
export const snapshotOf = (conversation: Conversation, messages: readonly Message[]): Snapshot => ({
  epoch: conversation.epoch,
  messages: messages.map((message) => ({ id: crypto.randomUUID(), ...message })),
  notices: Object.fromEntries(conversation.notices),
  todos: conversation.todos,
  cwd: conversation.cwd,
  pinned: [...conversation.pinned],
  recentFiles: [...conversation.recentFiles],
})

/** The result for a call that will never finish. Nothing is run again on the model's behalf. */
export const abandon = ({ call, started }: OpenCall): ToolResult =>
  errorResult(
    call.id,
    started
      ? 'This call was interrupted while it ran, so its effects are unknown. Check the current state before you repeat it.'
      : 'This call was not run: the turn was interrupted first.',
  )
