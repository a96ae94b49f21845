/** The host's user messages, from their arrival until a turn takes them. */
import { isObject, type JsonObject } from '../../core/content'
import { UserError } from '../../core/errors'
import type { Input, Session, Ticket } from '../../runtime'

interface Message {
  frame: JsonObject
  input: Input
  uuid: string | undefined
  startsTurn: boolean
  /** None while it is held back for `priority: "later"`. */
  ticket?: Ticket | undefined
}

export interface Inbox {
  take(frame: JsonObject, where: string): Promise<void>
  /** Stops the turn. What was queued runs next, unless it is dropped. Resolves to its ids. */
  interrupt(dropsQueued: boolean): Promise<string[]>
  cancel(uuid: string): boolean
  /** Sends the next message that waits for an idle session. False if there is none. */
  release(): Promise<boolean>
  /** Echoes what has been taken since the last call. */
  catchUp(): void
}

function partOf(block: unknown, where: string): Input[number] {
  if (isObject(block) && block.type === 'text' && typeof block.text === 'string')
    return { type: 'text', text: block.text }
  if (isObject(block) && block.type === 'image' && isObject(block.source) && typeof block.source.data === 'string')
    return { type: 'image', bytes: Buffer.from(block.source.data, 'base64') }
  throw new UserError(`${where} has a block that is neither text nor a base64 image.`)
}

function inputOf({ message }: JsonObject, where: string): Input {
  const content = isObject(message) && message.content
  const blocks = typeof content === 'string' ? [{ type: 'text', text: content }] : content
  if (!Array.isArray(blocks)) throw new UserError(`${where} has no message.content.`)
  return blocks.map((block) => partOf(block, where))
}

interface Parts {
  session: Session
  isBusy(): boolean
  /** For `--replay-user-messages`. */
  echo: ((frame: JsonObject) => void) | undefined
  /** For a held message that turns out to be unusable. */
  refuse(error: unknown): void
}

export function openInbox({ session, isBusy, echo, refuse }: Parts): Inbox {
  const queued = new Set<Message>()

  function catchUp(): void {
    for (const message of queued) {
      const { ticket, startsTurn, frame, uuid } = message
      if (!ticket || (startsTurn && ticket.isWaiting())) continue
      queued.delete(message)
      echo?.({ type: 'user', message: frame.message, parent_tool_use_id: null, isReplay: true, uuid })
    }
  }

  async function send(message: Message): Promise<void> {
    const { input, startsTurn, uuid, frame } = message
    queued.delete(message)
    message.ticket = await session.prompt(input, { startsTurn, uuid, isLiteral: frame.client_composed === true })
    queued.add(message)
    catchUp()
  }

  function withdraw(message: Message): boolean {
    return (message.ticket?.withdraw() ?? true) && queued.delete(message)
  }

  /** An interrupt would leave the queued messages without a turn, and the host without their results. */
  async function stopTurn(then: (withdrawn: Message[]) => Message[]): Promise<Message[]> {
    const withdrawn = [...queued].filter(withdraw)
    session.interrupt()
    for (const message of then(withdrawn)) {
      if (message.ticket || message.frame.priority !== 'later') await send(message)
      else queued.add(message)
    }
    return withdrawn
  }

  return {
    async take(frame, where) {
      const uuid = typeof frame.uuid === 'string' && frame.uuid ? frame.uuid : echo && crypto.randomUUID()
      const message = { frame, input: inputOf(frame, where), uuid, startsTurn: frame.shouldQuery !== false }
      if (frame.priority === 'now' && isBusy()) await stopTurn((withdrawn) => [...withdrawn, message])
      else if (frame.priority === 'later' && isBusy()) queued.add(message)
      else await send(message)
    },
    interrupt: async (dropsQueued) =>
      (await stopTurn((withdrawn) => (dropsQueued ? [] : withdrawn))).flatMap(({ uuid }) => uuid ?? []),
    cancel: (uuid) => [...queued].some((message) => message.uuid === uuid && withdraw(message)),
    async release() {
      const next = [...queued].find(({ ticket }) => !ticket)
      if (next) await send(next).catch(refuse)
      return !!next
    },
    catchUp,
  }
}
