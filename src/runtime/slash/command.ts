/** Slash commands live in the runtime, so that every surface has them. */
import { answersTo, type CommandInfo, type InstantCommand } from '../../core/command'
import type { Notice, Outcome } from '../../core/entry'
import { UserError } from '../../core/errors'
import type { Event } from '../../core/event'
import type { Turn } from '../../loop/ports'

/** Runs between turns, as a turn of its own. A string is its output, and a `UserError` its failure. */
export interface LocalCommand extends CommandInfo {
  run(argument: string, turn: Turn): string | Promise<string> | AsyncGenerator<Event, string | Outcome>
}

/** One use of a `PromptCommand`. */
export interface Invocation {
  /** As it was typed. */
  prompt: string
  /** Whether a turn has taken the prompt: not while it waits, and never if it is withdrawn. */
  isTaken(): boolean
}

/** Goes to the model as typed, behind notices that say what it asks for. A `UserError` stops it short of the model. */
export interface PromptCommand extends CommandInfo {
  expand(argument: string, invocation: Invocation): Notice | Promise<Notice[]>
  instead?(argument: string): LocalCommand | InstantCommand | undefined
}

export type SlashCommand = LocalCommand | InstantCommand | PromptCommand

/** Any other text that starts with a slash, such as a path, is a prompt. */
export function findCommand(
  commands: readonly SlashCommand[],
  text: string,
): { command: SlashCommand; argument: string } | undefined {
  const [start, name = ''] = /^\s*\/(\S+)/.exec(text) ?? []
  const command = commands.find((each) => answersTo(each, name))
  const argument = text.slice(start?.length).trim()
  return command && { command: ('expand' in command && command.instead?.(argument)) || command, argument }
}

export async function* perform(
  command: LocalCommand | InstantCommand,
  argument: string,
  turn: Turn,
): AsyncGenerator<Event, Outcome> {
  // Or "/new endpoint fails" would empty the conversation.
  if (argument && !command.argument)
    throw new UserError(`/${command.names[0]} takes no argument. If this was a prompt, start it with another word.`)
  if (argument && 'needsUser' in command)
    throw new UserError(
      `/${command.names[0]} takes an argument only in the terminal. A script has flags and commands for that: see latigo --help.`,
    )
  const started = 'run' in command ? command.run(argument, turn) : command.answer(argument, turn.signal)
  const result = typeof started === 'string' || started instanceof Promise ? await started : yield* started
  return typeof result === 'string' ? { reason: 'completed', output: result } : result
}
