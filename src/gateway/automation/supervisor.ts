/** Starts the runs that are ordered, each in a conversation of its own, and watches their spending and their silence. */
import { messageOf, UserError } from '../../core/errors'
import type { Event } from '../../core/event'
import { isCharge } from '../../core/ledger'
import { INTERRUPTED } from '../inbox'
import { workspaceOf } from '../outfit'
import type { Gateway, Outfitter, Part } from '../ports'
import { charge, exhaustion, forgetEarlierDays } from './budget'
import { endingOf, endRun } from './endings'
import { pausesIn, type Run, runsWhere } from './runs'

/** So that a morning's missed jobs leave the pool room for people. */
const MOST_AT_ONCE = 8

/** These come by the clock, whether or not anything is happening. */
const isSignOfLife = (event: Event): boolean =>
  event.kind === 'agent_event' ? isSignOfLife(event.event) : !['progress', 'waiting'].includes(event.kind)

export function startSupervisor(gateway: Gateway): Part {
  const { store, bus, pool, inbox, conversations, config, guard } = gateway
  /** When each running run was last heard from, by its session. */
  const heard = new Map<string, number>()
  const runIn = (session: string): Run | undefined => runsWhere(store, 'session = ? AND ended IS NULL', session)[0]
  const open = () => runsWhere(store, 'rowid IN (SELECT min(rowid) FROM runs WHERE ended IS NULL GROUP BY source)')
  /** Later, since a transaction or the session's own event may be under way. */
  const endSession = (session: string) => setImmediate(guard, () => pool.end(session))

  /** One transaction makes the run a mail, which the inbox sees through any crash. */
  function begin({ id, order }: Run, now: number): void {
    const { agent, isOwners, purpose, origin, prompt, cwd = workspaceOf(gateway, agent) } = order
    store.atomically(() => {
      // Another process may have deleted it just now.
      const sql = "UPDATE runs SET status = 'running', session = ?, started = ? WHERE id = ? RETURNING id"
      const session = crypto.randomUUID()
      if (store.query(sql, session, now, id).length === 0) return
      conversations.begin({ session, agent, cwd, isOwners, isUnattended: true, purpose })
      inbox.accept({ session, origin, text: prompt, key: `run/${id}` })
      forgetEarlierDays(store, now)
    })
    bus.tell({ type: 'changed', list: 'schedules' })
  }

  /** False if it did not start. */
  function consider(run: Run, now: number): boolean {
    const text = exhaustion(gateway, run.order, now)
    if (!text) {
      try {
        begin(run, now)
        return true
      } catch (error) {
        endRun(gateway, run, { status: 'failed', text: messageOf(error), isLasting: error instanceof UserError }, now)
      }
    } else if (!run.order.isOnlyChance) endRun(gateway, run, { status: 'skipped', text }, now)
    else if (run.text !== text) {
      store.query('UPDATE runs SET text = ? WHERE id = ?', text, run.id)
      gateway.alert(`A run of ${run.order.title} waits for tomorrow. ${text}`)
    }
    return false
  }

  function checkSilence(run: Run, session: string, now: number): void {
    // While it waits for a place in the pool, it is not silent.
    if (!heard.has(session) || !pool.peek(session)) heard.set(session, now)
    const { inactivitySeconds } = config.automation
    if (now - (heard.get(session) ?? now) <= inactivitySeconds * 1000) return
    store.atomically(() => {
      endRun(gateway, run, { status: 'timed_out', text: `Nothing happened for ${inactivitySeconds} s.` }, now)
      // Or a crash just here would bring the turn back, with no run to watch it.
      inbox.settle(inbox.openIn(session), INTERRUPTED)
    })
    heard.delete(session)
    endSession(session)
  }

  bus.listen((news) => {
    if (news.type === 'settled') {
      const { session } = news.mail
      const run = runIn(session)
      // Someone may have written to its session meanwhile.
      if (run?.order.origin !== news.mail.origin) return
      endRun(gateway, run, endingOf(news.result), Date.now())
      heard.delete(session)
      endSession(session)
    }
    if (news.type !== 'event' || !heard.has(news.session)) return
    const { session, event } = news
    if (isSignOfLife(event)) heard.set(session, Date.now())
    if (event.kind === 'assistant' || event.kind === 'usage') {
      const run = runIn(session)
      if (run && isCharge(event)) charge(store, run, event)
    }
    // Its jobs and children would keep it open.
    if (event.kind === 'turn_end' && event.outcome.reason !== 'completed' && !pool.isDraining()) endSession(session)
  })

  const withinBudget: Outfitter = (options, { session }) => {
    const run = runIn(session)
    if (!run) return options
    heard.set(session, Date.now())
    return {
      ...options,
      limits: { ...options.limits, sharedBudget: () => exhaustion(gateway, run.order, Date.now()) },
      onOpen(parts) {
        // A crash may have come between a reply and its charge.
        for (const entry of parts.log.everything()) if (isCharge(entry)) charge(store, run, entry)
        options.onOpen?.(parts)
      },
    }
  }
  gateway.outfitters.push(withinBudget)

  return {
    tick() {
      const [now, runs] = [Date.now(), open()]
      if (runs.length === 0 || pool.isDraining()) return
      const pauses = pausesIn(store)
      let room = MOST_AT_ONCE - runs.filter(({ session }) => session).length
      for (const run of runs) {
        if (run.session) checkSilence(run, run.session, now)
        else if (room > 0 && (run.order.isByHand || !pauses.has(run.source)) && consider(run, now)) room--
      }
    },
    health() {
      const runs = store.query<Run>('SELECT status FROM runs WHERE ended IS NULL')
      const running = runs.filter(({ status }) => status === 'running').length
      const broken = [...pausesIn(store)].flatMap(([source, reason]) => (reason ? source : []))
      const pauses = broken.length > 0 ? `; paused by a failure: ${broken.join(', ')}` : ''
      return [{ part: 'runs', isWell: !pauses, detail: `${running} running, ${runs.length - running} queued${pauses}` }]
    },
  }
}
