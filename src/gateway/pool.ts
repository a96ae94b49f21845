/** The sessions that are open. One opens when it has mail, and closes when it has been idle for a while. */
import { setTimeout as sleep } from 'node:timers/promises'
import { messageOf, UserError } from '../core/errors'
import type { Mask } from '../core/mask'
import type { Session } from '../runtime'
import type { Conversation } from './conversations'
import { INTERRUPTED } from './inbox'
import type { Gateway, Part } from './ports'
import { refuseMail } from './replies'
import { openRunner, type Runner } from './runner'

export interface Pool extends Part {
  /** Opens it if need be, as for an undo, and keeps it open until `work` has ended. */
  withSession<Result>(conversation: Conversation, work: (session: Session) => Promise<Result>): Promise<Result>
  /** Undefined if it is closed. */
  peek(session: string): Session | undefined
  /** It is there while the session closes too, for its last events. */
  maskOf(session: string): Mask | undefined
  isWorking(session: string): boolean
  /** Stops its turn and closes its mail, even mail that is still waiting for it to open. */
  interrupt(session: string): Promise<void>
  /** The same, and ends its jobs and children too. */
  end(session: string): Promise<void>
  isDraining(): boolean
}

interface Slot {
  opening: Promise<Runner>
  runner?: Runner
  /** What `withSession` has under way. */
  uses: Set<Promise<unknown>>
  /** It keeps its place until then, since its log is locked. */
  closing?: Promise<void>
}

/** `gateway` is asked for later, since it holds the pool. */
export function createPool(gatewayOf: () => Gateway): Pool {
  const slots = new Map<string, Slot>()
  let isDraining = false
  const runners = () =>
    [...slots].flatMap(([id, { runner, closing }]) => (runner && !closing ? [{ id, ...runner }] : []))

  const runnerOf = (session: string) => (slots.get(session)?.closing ? undefined : slots.get(session)?.runner)

  function slotFor(conversation: Conversation): Slot {
    const { session } = conversation
    const slot: Slot = slots.get(session) ?? {
      uses: new Set(),
      opening: openRunner(gatewayOf(), conversation).then(
        (runner) => (slot.runner = runner),
        (error) => {
          slots.delete(session)
          throw error
        },
      ),
    }
    slots.set(session, slot)
    return slot
  }

  async function close(session: string): Promise<void> {
    const slot = slots.get(session)
    if (!slot) return
    const closed = async () => {
      await Promise.allSettled(slot.uses)
      await (await slot.opening.catch(() => undefined))?.close()
    }
    slot.closing ??= gatewayOf()
      .guard(closed)
      .then(() => void slots.delete(session))
    await slot.closing
  }

  async function serve(conversation: Conversation): Promise<void> {
    const gateway = gatewayOf()
    const runner = await slotFor(conversation).opening.catch((error) => {
      const mails = gateway.inbox.openIn(conversation.session)
      const cause = `The session could not be opened. ${messageOf(error)}`
      refuseMail(
        gateway,
        conversation,
        mails,
        conversation.isOwners ? cause : 'The agent cannot answer now. Its owner has been told.',
      )
      gateway.alert(`${conversation.agent}, session ${conversation.session}: ${cause}`)
    })
    runner?.pump()
  }

  function dispatch(): void {
    const { inbox, conversations, config, guard } = gatewayOf()
    const busy = isDraining ? [] : inbox.busySessions()
    for (const { catchUp } of runners()) void guard(catchUp)
    let wanted = 0
    for (const session of busy) {
      const slot = slots.get(session)
      if (slot) void guard(() => slot.runner?.pump())
      else if (slots.size >= config.maxSessions) wanted++
      else {
        const conversation = conversations.get(session)
        if (conversation) void guard(() => serve(conversation))
      }
    }
    const now = Date.now()
    const unused = runners().filter(({ id }) => slots.get(id)?.uses.size === 0)
    const idle = unused.map(({ id, lastActive }) => ({ id, ms: now - lastActive() }))
    for (const { id, ms } of idle.filter(({ id, ms }) => ms > 0 && !busy.includes(id)).sort((a, b) => b.ms - a.ms))
      if (wanted-- > 0 || ms > config.idleSeconds * 1000) void close(id)
  }

  async function interrupt(session: string): Promise<void> {
    const { inbox, approvals } = gatewayOf()
    const runner = runnerOf(session)
    const unseen = inbox.openIn(session).filter((mail) => !runner?.holds(mail))
    inbox.settle(unseen, INTERRUPTED)
    if (runner) await runner.interrupt()
    else approvals.withdraw(session)
  }

  return {
    tick: dispatch,
    async withSession(conversation, work) {
      const closing = () => slots.get(conversation.session)?.closing
      while (closing()) await closing()
      if (isDraining) throw new UserError('The gateway is shutting down.')
      const { opening, uses } = slotFor(conversation)
      const use = opening.then(({ session }) => work(session))
      uses.add(use)
      return use.finally(() => uses.delete(use))
    },
    peek: (session) => runnerOf(session)?.session,
    maskOf: (session) => slots.get(session)?.runner?.session.mask,
    isWorking: (session) => !!slots.get(session)?.runner?.isWorking(),
    interrupt,
    async end(session) {
      await interrupt(session)
      await close(session)
    },
    isDraining: () => isDraining,
    health() {
      const working = runners().filter(({ isWorking }) => isWorking()).length
      const waiting = gatewayOf()
        .inbox.busySessions()
        .filter((session) => !slots.has(session)).length
      return [{ part: 'sessions', isWell: true, detail: `${slots.size} open, ${working} working, ${waiting} waiting` }]
    },
    async drain() {
      isDraining = true
      const { approvals, config } = gatewayOf()
      // An approval can take hours, and outlasts the restart.
      const isWorthWaiting = ({ id, isWorking }: Runner & { id: string }) =>
        isWorking() && !approvals.pending().some(({ session }) => session === id)
      const deadline = Date.now() + config.drainSeconds * 1000
      while (Date.now() < deadline && runners().some(isWorthWaiting)) await sleep(20)
      await Promise.all([...slots.keys()].map(close))
    },
  }
}
