/** One open session: it gets its mail from the inbox, and its mail is closed when its work is over. */
import { readFileSync } from 'node:fs'
import { messageOf } from '../core/errors'
import type { Event } from '../core/event'
import { type Driver, type Input, openSession, type Session } from '../runtime'
import type { Conversation } from './conversations'
import type { Mail } from './inbox'
import { optionsFor } from './outfit'
import type { Gateway } from './ports'
import { recover } from './recovery'
import { causeFor, openReplies, refuseMail } from './replies'

const BLOCKED = 'A hook blocked that message, so the agent has not seen it.'

export interface Runner {
  session: Session
  /** Hands over the mail that is new. In a turn, it steers. */
  pump(): void
  /** Tries again to store what a failed write has left over. */
  catchUp(): void
  holds(mail: Mail): boolean
  isWorking(): boolean
  /** When it last had a turn, a job or a child. */
  lastActive(): number
  /** Stops the turn, and closes its mail. */
  interrupt(): Promise<void>
  /** Mail that is still open is taken up by the next runner. */
  close(): Promise<void>
}

const inputOf = ({ text, images }: Mail): Input => [
  { type: 'text', text },
  ...images.map((path) => ({ type: 'image' as const, bytes: readFileSync(path) })),
]

export async function openRunner(gateway: Gateway, conversation: Conversation): Promise<Runner> {
  const { inbox, approvals, bus } = gateway
  const { session: id, isUnattended } = conversation
  const replies = openReplies(gateway.outbox, conversation)
  const handed = new Map<string, Mail>()
  const refusals = new Map<Mail, () => boolean>()
  let driver: Driver | undefined
  let handing = Promise.resolve()
  let working: Promise<void> | undefined
  let lastActive = Date.now()
  let isResumed = false
  let isClosing = false
  let isUnsettled = false
  let interrupts = 0
  /** A turn has begun that no mail asked for, and has logged nothing yet. */
  let isUnasked = false

  /** The log keeps a reply as it came, and a chat must not get a key that the model has pieced together. */
  const reply = (event: Event) => replies.observe(event.kind === 'assistant' ? session.mask.value(event) : event)

  function coverUnasked(event: Event): void {
    if (event.kind === 'turn_start' || event.kind === 'turn_end')
      isUnasked = event.kind === 'turn_start' && handed.size === 0
    if (!isUnasked || !('parent' in event)) return
    isUnasked = false
    const mail = inbox.standIn(id, event.id)
    if (mail) handed.set(mail.id, mail)
  }

  function observe(event: Event): void {
    bus.tell({ type: 'event', session: id, event })
    void gateway.guard(() => coverUnasked(event))
    void gateway.guard(() => {
      if (event.kind === 'warning') gateway.warn(`Session ${id}: ${event.message}`)
      if (event.kind === 'turn_start') watch()
      // Nobody is at a keyboard to ask how it went.
      if (event.kind === 'job_end' && event.status !== 'stopped') driver?.prompt([], true)
      if (event.kind === 'assistant' && isResumed) inbox.noteResume(id, false)
      if (event.kind === 'assistant') isResumed = false
      reply(event)
    })
    if (isUnattended && event.kind === 'assistant')
      void gateway.guard(() => inbox.noteBackground(id, hasBackgroundWork()))
  }

  const options = await optionsFor(gateway, conversation)
  const session: Session = await openSession(
    {
      ...options,
      ask: isUnattended ? undefined : approvals.askerFor(id, () => session.cwd),
      onOpen(parts) {
        driver = parts.driver
        options.onOpen?.(parts)
      },
    },
    observe,
  )
  const hasBackgroundWork = () => session.tasks().length + session.status().jobs.length > 0

  function settle(): void {
    isUnsettled = true
    replies.flush()
    const result = replies.result()
    // A turn that went on without it has no word of the refusal.
    const blocked = [...handed.values()].filter(
      (mail) => result.outcome.reason !== 'hook_stopped' && refusals.get(mail)?.(),
    )
    gateway.store.atomically(() => {
      refuseMail(gateway, conversation, blocked, BLOCKED, 'hook_stopped')
      inbox.settle([...handed.values()], result)
      if (!hasBackgroundWork()) approvals.withdraw(id)
    })
    replies.reset()
    handed.clear()
    refusals.clear()
    isUnsettled = false
  }

  async function work(): Promise<void> {
    bus.tell({ type: 'activity', session: id, isWorking: true })
    try {
      for (let awaited: unknown; awaited !== handing || driver?.isBusy(); await session.idle()) {
        awaited = handing
        await awaited
      }
      // With nobody to read a later reply, the result is what comes last.
      if (!isClosing && !(isUnattended && hasBackgroundWork())) settle()
    } finally {
      working = undefined
      lastActive = Date.now()
      bus.tell({ type: 'activity', session: id, isWorking: false })
    }
  }

  function watch(): void {
    working ??= gateway.guard(work)
  }

  async function hand(mail: Mail): Promise<void> {
    try {
      const { wasRefused } = await session.prompt(inputOf(mail), { uuid: mail.id, origin: mail.origin })
      refusals.set(mail, wasRefused)
    } catch (error) {
      // Should the refusal fail too, the mail must not get the result of a turn that never saw it.
      handed.delete(mail.id)
      gateway.warn(`Session ${id}: ${messageOf(error)}`)
      refuseMail(gateway, conversation, [mail], causeFor(conversation, messageOf(error)))
    }
  }

  function pump(): void {
    // New mail would share the end of a turn that is over, or being stopped.
    if (isClosing || interrupts > 0 || isUnsettled) return
    for (const mail of inbox.openIn(id)) {
      if (handed.has(mail.id)) continue
      inbox.hand(mail)
      handed.set(mail.id, mail)
      handing = handing.then(() => gateway.guard(() => hand(mail)))
      watch()
    }
  }

  try {
    const { taken, resumption } = recover(gateway, conversation, session.history(), reply)
    for (const mail of taken) handed.set(mail.id, mail)
    isResumed = !!resumption
    if (resumption) driver?.prompt([resumption], true)
    if (taken.length > 0) watch()
  } catch (error) {
    session.close()
    throw error
  }
  return {
    session,
    pump,
    catchUp() {
      if (isUnsettled && !working) settle()
    },
    holds: (mail) => handed.has(mail.id),
    isWorking: () => !!working,
    lastActive: () => (working || isUnsettled || hasBackgroundWork() ? Date.now() : lastActive),
    async interrupt() {
      interrupts++
      try {
        await handing
        session.interrupt()
        await session.idle()
        settle()
      } finally {
        interrupts--
      }
    },
    async close() {
      isClosing = true
      try {
        await handing
        await session.end('other')
        await session.idle()
      } finally {
        session.close()
      }
    },
  }
}
