/** The WebSocket. Agents only add to the journal, so no reader can hold one up. */

import type { Socket, SocketHandler } from '../../host/serve'
import { checked } from '../checked'
import type { News } from '../news'
import type { Gateway } from '../ports'
import { discreetEvents, discreetMessage } from './discretion'
import type { Caller } from './door'
import { frameOf, openJournal, type Unnumbered, type Written } from './journal'
import { Refusal } from './refusal'
import { isAdmin, isOpenToTokens, mayEnter, ruling } from './rights'
import { EventsQuery, type Frame, SIGNED_OUT } from './shapes'

const MOST_UNSENT = 64 * 1024
const MOST_SOCKETS = 256
const [GOING_AWAY, NOT_TAKEN] = [1001, 1003]

interface Reader extends Caller {
  socket: Socket
  session: string | undefined
  /** The last frame that it has been sent, or spared. */
  seq: number
}

export interface Events {
  handlerFor(caller: Caller, query: object): SocketHandler
  /** Tells of a change to a session that its own events do not show. */
  changed(session: string): void
  /** Sends what is due, and closes the sockets whose credentials have ended. */
  flush(): void
  count(): number
  close(): void
}

export function openEvents(gateway: Gateway): Events {
  const [run, journal, readers] = [crypto.randomUUID(), openJournal(), new Set<Reader>()]
  const discreetEvent = discreetEvents(gateway)
  // Until a first socket, nobody can have anything to catch up with.
  let isWanted = false
  let isDue = false

  function greet(reader: Reader, isCaughtUp: boolean): void {
    if (!isCaughtUp) reader.seq = journal.last()
    reader.socket.send(JSON.stringify({ type: 'hello', seq: reader.seq, run, isCaughtUp } satisfies Frame))
  }

  function isFor({ who, session: chosen }: Reader, { session = '', needs }: Written): boolean {
    if (chosen && session && session !== chosen) return false
    return needs === 'entry' ? mayEnter(gateway, who, session) : ruling(gateway, who, needs).isAllowed
  }

  function dismiss(reader: Reader, code: number, reason: string): void {
    readers.delete(reader)
    reader.socket.close(code, reason)
  }

  function serve(reader: Reader): void {
    if (!reader.isValid()) dismiss(reader, SIGNED_OUT, 'The credential has ended.')
    while (readers.has(reader) && reader.seq < journal.last() && reader.socket.unsent() < MOST_UNSENT) {
      const next = journal.at(++reader.seq)
      const text = isAdmin(gateway, reader.who) ? next?.text : next?.discreet
      if (!next) greet(reader, false)
      else if (text && isFor(reader, next)) reader.socket.send(text)
    }
  }

  function flush(): void {
    isDue = false
    for (const reader of readers) serve(reader)
  }

  /** Later, since news can come from within a transaction. */
  function flushSoon(): void {
    if (!isDue) setImmediate(gateway.guard, flush)
    isDue = true
  }

  function publish(frame: Unnumbered, discreet: Unnumbered | undefined): void {
    if (!isWanted) return
    journal.add(frame, discreet)
    flushSoon()
  }

  function discreetFrame(news: News, frame: Unnumbered): Unnumbered | undefined {
    if (news.type === 'settled')
      return { type: 'settled', message: discreetMessage({ ...news.mail, state: 'done', result: news.result }) }
    if (news.type !== 'event') return frame
    const event = isOpenToTokens(gateway, news.session) ? discreetEvent(news.session, news.event) : undefined
    return event && { ...news, event }
  }

  gateway.bus.listen((news) => {
    const frame = frameOf(news)
    // Before a first socket too, which may open in the middle of a key.
    if (frame) publish(frame, discreetFrame(news, frame))
  })

  return {
    handlerFor(caller, query) {
      const { session, after, run: earlier } = checked(EventsQuery, query, 'The query')
      if ([...readers].filter(({ who }) => who.name === caller.who.name).length >= MOST_SOCKETS)
        throw new Refusal(429, `This token has ${MOST_SOCKETS} sockets open already.`)
      let reader: Reader
      return {
        open(socket) {
          isWanted = true
          reader = { ...caller, socket, session, seq: after ?? 0 }
          readers.add(reader)
          const isKept = after !== undefined && (after === journal.last() || !!journal.at(after + 1))
          greet(reader, earlier === run && isKept)
          flushSoon()
        },
        message: () => dismiss(reader, NOT_TAKEN, 'This socket only sends. Use the HTTP routes.'),
        drain: flushSoon,
        close: () => void readers.delete(reader),
      }
    },
    changed(session) {
      const frame = { type: 'changed', list: 'sessions', session } as const
      publish(frame, frame)
    },
    flush,
    count: () => readers.size,
    close() {
      flush()
      for (const reader of readers) dismiss(reader, GOING_AWAY, 'The gateway is stopping.')
    },
  }
}
