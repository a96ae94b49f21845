/** What each part of the gateway is given, and what it gives back. */
import type { Env } from '../core/env'
import type { SessionOptions } from '../runtime'
import type { Roster } from './access'
import type { Approvals } from './approvals'
import type { Conversation, Conversations } from './conversations'
import type { Inbox } from './inbox'
import type { Bus } from './news'
import type { Letter, Outbox } from './outbox'
import type { Pool } from './pool'
import type { HookReceiver, Route } from './route'

export interface Health {
  part: string
  isWell: boolean
  detail: string
}

/** Sends the parts of a letter that have no receipt yet, and reports each id as it comes. */
export type Carrier = (letter: Letter, onReceipt: (id: string) => void) => Promise<void>

/** Adds tools, words or limits to a session that is about to open. */
export type Outfitter = (
  options: SessionOptions,
  conversation: Conversation,
) => SessionOptions | Promise<SessionOptions>

export interface Gateway extends Roster {
  /** With the secrets, so it is not for sessions. */
  env: Env
  /** What the command line asks of every session. Its folder is the main agent's, unless the settings name one. */
  base: SessionOptions
  bus: Bus
  inbox: Inbox
  outbox: Outbox
  approvals: Approvals
  conversations: Conversations
  pool: Pool
  /** Parts add to these as they start. A carrier's key is `webhook` or `account NAME`. */
  carriers: Map<string, Carrier>
  outfitters: Outfitter[]
  routes: Route[]
  receiveHook?: HookReceiver
  health(): Health[]
  /** For standard output. */
  say(line: string): void
  /** For standard error. */
  warn(message: string): void
  /** Tells the owner: on standard error, on the page, and in their private chats. */
  alert(text: string): void
  /** For work that nobody awaits. What it throws is reported, and the gateway goes on. */
  guard(work: () => unknown): Promise<void>
}

export interface Part {
  /** About once a second, and at the start. Other processes write to the database too. */
  tick?(): void
  health?(): Health[]
  /** At a shutdown, these three are called for all parts in turn. First: start no more work. */
  drain?(): Promise<void> | void
  /** The sessions are closed. What is left gets a few seconds. */
  finish?(): Promise<void>
  stop?(): Promise<void> | void
}
