/** Takes what the user sent: a command runs, and anything else goes to the model with its attachments. */
import { textOf } from '../core/content'
import { type Notice, withoutNoticeTags } from '../core/entry'
import type { Blobs } from '../core/tool'
import type { Driver } from './driver'
import type { Gate } from './gate'
import type { Ticket } from './inbox'
import { typedText, userMessage } from './input'
import type { Instructions } from './instructions'
import type { Session } from './session'
import { findCommand, perform, type SlashCommand } from './slash/command'

interface Parts {
  blobs: Blobs
  gate: Gate
  driver: Driver
  slashCommands(): readonly SlashCommand[]
  instructions: Instructions
  keepInHistory(text: string): void
  warn(message: string): void
}

export function prompter(parts: Parts): Session['prompt'] {
  const { blobs, gate, driver, slashCommands, instructions, warn } = parts
  return async (input, { startsTurn = true, uuid, origin = 'owner', ...how } = {}) => {
    const isLiteral = how.isLiteral || origin !== 'owner'
    const message = { ...(await userMessage(input, blobs)), origin, ...(uuid && { uuid }) }
    // The model takes a notice for Latigo's own word.
    if (origin !== 'owner')
      message.content = message.content.map((part) =>
        part.type === 'text' ? { ...part, text: withoutNoticeTags(part.text) } : part,
      )
    const text = textOf(message.content)
    if (origin === 'owner') parts.keepInHistory(text)
    const { command, argument = '' } = (!isLiteral && findCommand(slashCommands(), text)) || {}
    if (command && !('expand' in command))
      return driver.perform(text.trim(), (turn) => perform(command, argument, turn))

    let sent: { ticket?: Ticket } | undefined
    // A turn can start before its ticket is back.
    const isTaken = () => !!sent && !sent.ticket?.isWaiting() && !sent.ticket?.wasRefused()
    let expanded: Notice[]
    try {
      expanded = command ? [await command.expand(argument, { prompt: text, isTaken })].flat() : []
    } catch (error) {
      // It fails as any other command does, and the session goes on.
      return driver.perform(text.trim(), () => {
        throw error
      })
    }

    const typed = isLiteral ? '' : typedText(input)
    const attached = typed.includes('@')
      ? await (await import('./attach')).attach(typed, { cwd: gate.folder(), policy: gate.policy(), blobs, warn })
      : undefined
    const lead = attached ? [...instructions.noticesFor(attached.paths), ...attached.notices] : []
    message.content.push(...(attached?.images ?? []))
    sent = {}
    const ticket = driver.prompt([...lead, ...expanded, message], startsTurn)
    sent.ticket = ticket
    return {
      ...ticket,
      withdraw() {
        const isWithdrawn = ticket.withdraw()
        if (isWithdrawn) sent = undefined
        return isWithdrawn
      },
    }
  }
}
