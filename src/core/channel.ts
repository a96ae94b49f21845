/** What a chat service's adapter is given, and what it does. A plugin's adapter has the same shape. */
import type { JsonObject } from './content'

export interface Place {
  chat: string
  thread?: string | undefined
}

export interface Sender {
  /** The service's immutable id, and never a name that someone else could take. */
  id: string
  /** Only for showing. */
  name: string
}

export interface Attachment {
  name: string
  /** As the service reports it, if it does. */
  size?: number | undefined
  /** Called only once the sender has been let in. It rejects past `limit` bytes. */
  fetch(limit: number): Promise<Uint8Array>
}

export interface Incoming extends Place {
  /** Unique in its chat, and the same when the service sends the message again. */
  id: string
  sender: Sender
  /** Outside a direct message: the id by which the settings list this place. */
  group?: string | undefined
  /** Whether it names the bot, or answers it. */
  mentionsBot: boolean
  /** Without that mention. */
  text: string
  /** The sender passes on another's words. They are then data, even from an owner. */
  isForwarded?: boolean
  attachments?: Attachment[]
}

export interface Outgoing {
  /** The same on a retry, for a service that drops repeats. */
  key: string
  /** Markdown that `fits`. It must notify nobody. */
  text: string
  /** `value` is ASCII, of at most 64 bytes. */
  buttons?: { label: string; value: string }[]
}

export interface ChannelHost {
  /** The account's settings that are not Latigo's own. */
  options: JsonObject
  /** The groups that the settings list, for a service on which the bot must join them. */
  groups?: readonly string[]
  /** Resolves once the message is on disk or refused. Only then may the service be told that it arrived. */
  receive(message: Incoming): Promise<void>
  /** For a pressed button. It resolves to what the presser should be told. */
  press(sender: Sender, value: string): Promise<string>
  /** A poll or a ping has come back. Without these, the adapter is rebuilt. */
  beat(): void
  /** The connection is lost for good. The adapter is stopped and rebuilt. */
  fail(error: unknown): void
  /** Tells the owner of trouble that the connection outlives. */
  warn?(text: string): void
}

export interface Channel {
  /** Whether this Markdown makes one message, once it is rendered for the service. */
  fits(text: string): boolean
  /** The least time between two messages or edits in a chat. */
  paceMs(place: Place): number
  /** Resolves to the service's id for the message. */
  send(place: Place, message: Outgoing): Promise<string>
  /** With this, replies stream. Buttons that are not given are removed. */
  edit?(place: Place, id: string, message: Outgoing): Promise<void>
  sendFile?(place: Place, file: { key: string; name: string; bytes: Uint8Array }): Promise<string>
  stop(): Promise<void> | void
}

/** Resolves once it is connected. */
export type Adapter = (host: ChannelHost) => Promise<Channel>

/** Fields that an error may carry when sending fails. Without them, it is tried again after a growing wait. */
export interface SendFailure {
  /** The same message would be refused again. */
  isPermanent?: boolean
  retryAfterMs?: number | undefined
}

export const sendFailure = (message: string, fields: SendFailure): Error => Object.assign(new Error(message), fields)
