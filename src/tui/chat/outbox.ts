/** Sends what the user typed, in order, and can take back what the agent has not yet seen. */
import type { Session, Ticket } from '../../runtime'
import { fullText, type Message, typedText } from '../display'

export interface Outbox {
  /** Rejects if the session refuses it. `words` are the part of it that is for the model, if not all is. */
  send(message: Message, words?: string): Promise<void>
  queued(): string[]
  /** Oldest first. */
  withdraw(): Message[]
}

export function createOutbox(session: Session): Outbox {
  let sent: { message: Message; ticket: Ticket }[] = []
  let previous: Promise<unknown> = Promise.resolve()

  async function deliver(message: Message, words?: string): Promise<void> {
    const text = words ?? fullText(message)
    const images = typeof message === 'string' ? [] : message.images
    const ticket = typedText(message).startsWith('!')
      ? session.runShell(text.slice(1).trim())
      : await session.prompt([{ type: 'text', text }, ...images.map((bytes) => ({ type: 'image' as const, bytes }))], {
          isLiteral: /^\s*\//.test(text) && (!!words || !/^\s*\//.test(typedText(message))),
        })
    sent.push({ message, ticket })
  }

  return {
    send(message, words) {
      // An image takes a while to admit, and a later message must not overtake it.
      const delivered = previous.then(() => deliver(message, words))
      previous = delivered.catch(() => {})
      return delivered
    },
    queued() {
      sent = sent.filter(({ ticket }) => ticket.isWaiting())
      return sent.map(({ message }) => typedText(message))
    },
    withdraw: () => sent.splice(0).flatMap(({ message, ticket }) => (ticket.withdraw() ? [message] : [])),
  }
}
