/** All that the conversation and its dialogs need of a terminal. There are two kinds: inline, and plain. */
import type { CommandInfo } from '../core/command'
import { type Env, isOn } from '../core/env'
import { isBlank } from '../core/text'
import type { OpenTty } from '../host/tty'
import type { Preferences } from '../runtime'
import type { Draft } from './composer'
import type { Action } from './input/keymap'
import type { Drawing, Line } from './text/line'

export const wantsPlain = (env: Env): boolean => isOn(env, 'LATIGO_PLAIN') || env.TERM === 'dumb'

export interface Field {
  text?: string
  placeholder?: string
  isSecret?: boolean
  isRequired?: boolean
  /** Why the text cannot be taken, if it cannot. */
  check?(text: string): string | undefined
}

export const problemWith = (field: Field | undefined, text: string): string | undefined =>
  field?.isRequired && isBlank(text) ? 'Type something here first.' : field?.check?.(text)

export interface Option<Value> {
  label: string
  value: Value
  detail?: string | undefined
  /** Text that the user can type or change while the option is selected. */
  field?: Field | undefined
  /** Shown while it is selected. */
  preview?: Drawing | undefined
  /** A letter that picks it, in place of its number. */
  hotkey?: string
}

export interface Menu<Value> {
  title: string
  body?: Drawing | undefined
  options: readonly Option<Value>[]
  selected?: number
  /** A switch that applies to whichever option is picked, or `only` to one. */
  toggle?: { label: string; isOn: boolean; only?: Value } | undefined
  isMultiple?: boolean | undefined
  /** Gives the options for what the user types. */
  search?(query: string): Promise<Option<Value>[]>
  /** The user did not open it, and may be typing something else. This is what they are notified with. */
  summons?: string
  /** A slip of the hand can open it, so typing closes it and goes to the prompt. */
  yieldsToTyping?: true
  /** What Esc does, if that is more than to close it. */
  onCancel?: string
}

export const toggleFor = <Value>({ toggle }: Menu<Value>, option: Option<Value> | undefined): Menu<Value>['toggle'] =>
  toggle?.only === undefined || toggle.only === option?.value ? toggle : undefined

export interface Picked<Value> {
  value: Value
  /** All that were ticked, in a menu that `isMultiple`. */
  values: Value[]
  /** From the option's field. */
  text: string
  isOn: boolean
}

/** From the inline prompt, with its chips, or bare text. */
export type Message = Draft | string

export const fullText = (message: Message): string => (typeof message === 'string' ? message : message.text)

/** With its pastes as chips. Only here do `!` and `/` count, so that no paste can hide a command. */
export const typedText = (message: Message): string => (typeof message === 'string' ? message : message.shown)

/** What a display asks of the conversation. */
export interface Chat {
  commands(): readonly CommandInfo[]
  submit(message: Message): void
  isBusy(): boolean
  /** How many children and other tasks in the background an exit would stop. */
  taskCount(): number
  interrupt(): void
  /** Carries out a key's action, and returns whether it applied. */
  act(action: Action | 'rewind' | 'unqueue'): boolean
  /** What is going on, for above the prompt. */
  activity(width: number, height: number, hasDialog: boolean): Line[]
  footer(width: number): Line[]
}

export interface Display {
  /** Whether it draws the chat's `activity`. */
  hasLiveRows: boolean
  /** Adds to the scrollback, for good. */
  print(drawing: Drawing): void
  /** Undefined if it is cancelled, by the user or by `signal`. */
  choose<Value>(menu: Menu<Value>, signal?: AbortSignal): Promise<Picked<Value> | undefined>
  /** Shows something long, and resolves when the user has done with it. */
  page(drawing: Drawing): Promise<void>
  /** Lets the user change the text in their own editor. */
  edit(text: string): Promise<string>
  /** Puts a message back in the prompt. */
  refill(message: Message): void
  /** The agent has stopped, and waits for the user. */
  finished(message: string): void
  /** Writes an escape sequence that draws nothing. */
  signal(sequence: string): void
  /** Asks the terminal to put the text on the clipboard. */
  copy(text: string): void
  keyFor(action: Action): string
  /** Something live has changed. */
  redraw(): void
  /** What has been typed and not sent. */
  unsent(): string
  /** Leaves the terminal as it was found. */
  close(): Promise<void>
}

export interface Host {
  cwd: string
  /** Where the agent works: `cwd`, or the same place in its worktree. */
  folder(): string
  env: Env
  /** For the programs that the terminal starts. */
  childEnv(): Env
  /** Waits, while a session is being opened. */
  submit(message: Message): void
  chat(): Chat | undefined
  preferences(): Preferences
  exit(code?: number): void
  /** `exit` only lets go of the terminal, and the session goes on. */
  detaches?: true
  /** For a terminal that is not this process's own. */
  openTty?: OpenTty
}
