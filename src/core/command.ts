/** A slash command, as a surface sees it. */
import type { Entry } from './entry'

export interface CommandInfo {
  /** Without the slash. The first is the usual one. */
  names: readonly string[]
  /** One short line, in lower case. */
  summary: string
  /** How its argument is written, as in `[model]` or `<folder>`. Angle brackets mean that it needs one. */
  argument?: string
  /** It also answers to `skill:NAME`, which is the way to it if one of Latigo's own commands has its name. */
  isSkill?: true
  /** The command that takes its place, for a use that is no prompt. */
  instead?(argument: string): CommandInfo | InstantCommand | undefined
}

export const SKILL_PREFIX = 'skill:'

export const answersTo = ({ names, isSkill }: CommandInfo, typed: string): boolean =>
  names.some((name) => [name, isSkill && SKILL_PREFIX + name].includes(typed.normalize()))

/** What a surface can offer when a command's argument is not complete. The pick is the whole new argument. */
export interface Offer {
  title: string
  /** Shown under the title. */
  about?: string
  options: {
    label: string
    detail?: string
    argument: string
    isCurrent?: boolean
    /** The user types the rest of the argument, and this says what it is. */
    asks?: string
  }[]
}

/** Another agent's conversation, oldest first. */
export interface Conversed {
  title: string
  entries: Entry[]
}

/** Needs nothing of a turn, so a surface can run it in the middle of one. A `UserError` is its failure. */
export interface InstantCommand extends CommandInfo {
  answer(argument: string, signal: AbortSignal): string | Promise<string>
  /** Asked first, with whatever was typed or picked so far. Undefined means that `answer` can take the argument. */
  offer?(argument: string): Offer | undefined | Promise<Offer | undefined>
  /** What the argument names, if that is a conversation. A surface that can draw one shows it in place of the answer. */
  conversation?(argument: string): Promise<Conversed | undefined>
  /** The answer is a model's, in Markdown, and takes a while. */
  asksModel?: true
  /** With an argument it changes settings, rights or files, which no prompt may: a script's prompt can be a stranger's text. */
  needsUser?: true
}

export const usedWith = (command: CommandInfo, argument: string): CommandInfo | InstantCommand =>
  command.instead?.(argument) ?? command
