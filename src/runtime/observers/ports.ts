/** What an observer is given, and what it must do. */
import type { Env } from '../../core/env'
import type { Event } from '../../core/event'
import type { Mask } from '../../core/mask'
import type { Keyring } from '../models/keys'
import type { Session } from '../session'

export interface DebugChoice {
  /** Categories to keep, or with `!` to leave out. */
  filter?: string | undefined
  file?: string | undefined
}

/** What is known of a session once its settings are read. */
export interface Observed {
  /** With the variables from settings, which leave out those of a project that is not trusted. */
  env: Env
  mask: Mask
  lineup: { models: { keyring: Keyring } }
  place: { id: string }
  store: { isTrusted(): boolean }
}

/** Hears a session's events, and has no say in them. */
export interface Observer {
  name: string
  hear(event: Event): void
  opened?(session: Session): void
  /** Never rejects, and takes a bounded time. */
  flush?(): Promise<void>
  close(): void
}
