/** One session's part in its team: it takes mail to its own agents, and settles what they leave behind. */
import { existsSync } from 'node:fs'
import { asMessage, asNotice, dropLogged, markHanded, unread } from '../../agents/team/mail'
import {
  type Address,
  addressOf,
  isTeammate,
  LEAD,
  type Member,
  nameIn,
  rightsOf,
  sessionIn,
} from '../../agents/team/members'
import { attend, newlyDead, ring } from '../../agents/team/presence'
import { openStore, type Store } from '../../agents/team/store'
import { numbered, release } from '../../agents/team/tasks'
import { notice } from '../../core/entry'
import { messageOf } from '../../core/errors'
import { withoutRepeats } from '../../core/event'
import { count } from '../../core/text'
import { digest } from '../../host/digest'
import { type ChildRecord, childPlace } from '../../session/children'
import { entriesBackward } from '../../session/read'
import type { Children } from '../agents/ports'
import type { Host } from '../extensions/ports'

export interface Home {
  name: string
  folder: string
  /** With other sessions. */
  isShared: boolean
}

export interface Team {
  name: string
  lead: Host
  store: Store
  /** This session's part of an address. */
  tag: string
  /** How much each has written since it was last given direction. */
  sent: Map<string, number>
  /** By name. A name that was given again belongs to the newer agent. */
  mates(): Map<string, ChildRecord>
  member(host: Host): Member
  /** A transaction in which the dead hold nothing. */
  atomically<Result>(work: () => Result): Result
  /** The same, but nothing of it is kept. */
  rehearse<Result>(work: () => Result): Result
  /** Takes its stored mail to an agent, and says when that will be read. It never rejects. */
  deliver(reader: Address, callId?: string): Promise<string>
  /** Wakes the lead, if it has mail. */
  collect(): void
  /** For a teammate whose run has ended. */
  settle(name: string): void
  close(): void
}

export function openTeam(lead: Host, children: Children, home: Home): Team {
  using held = new DisposableStack()
  const store = held.adopt(openStore(home.folder), ({ close }) => close())
  const tag = digest(lead.place.id).slice(0, 8)
  const own = addressOf(LEAD, tag)
  const warn = withoutRepeats(lead.warn)
  const mates = () => new Map(children.list().flatMap((each) => (isTeammate(each) ? [[each.name ?? '', each]] : [])))

  /** For what no call is waiting on. */
  function orWarn(work: () => unknown): void {
    try {
      work()
    } catch (error) {
      warn(messageOf(error))
    }
  }

  /** The logs of every agent that has had the name. */
  function* logOf(name: string) {
    for (const { id } of children.list().filter((each) => each.name === name)) {
      const { log } = childPlace(lead.place, id)
      if (existsSync(log)) yield* entriesBackward(log)
    }
  }

  function tellLead(tell: Host['wake']): void {
    const letters = unread(store, own)
    if (letters.length > 0) markHanded(store, letters, true)
    for (const letter of letters) tell(asNotice(letter))
  }
  const collect = () => orWarn(() => tellLead(lead.wake))

  async function tellMate(reader: Address, callId?: string): Promise<string> {
    const letters = unread(store, reader)
    if (letters.length === 0) return 'has it.'
    markHanded(store, letters, true)
    try {
      const { wasRunning } = await children.deliver(nameIn(reader), letters.map(asMessage), callId)
      return wasRunning ? 'will read it at its next step.' : 'goes on in the background. The lead is told when it ends.'
    } catch (error) {
      markHanded(store, letters, false)
      throw error
    }
  }

  async function deliver(reader: Address, callId?: string): Promise<string> {
    try {
      if (sessionIn(reader) !== tag) ring(store, sessionIn(reader))
      else if (reader === own) tellLead(lead.wake)
      else return await tellMate(reader, callId)
      return reader === own ? 'will read it at its next step.' : 'has it in its mailbox.'
    } catch (error) {
      return `has it in its mailbox, unread. ${messageOf(error)}`
    }
  }

  /** Returns the mail that was handed to it and is not in its log. */
  function settle(name: string) {
    const address = addressOf(name, tag)
    const status = mates().get(name)?.status
    const isGone = status === 'failed' || status === 'stopped'
    const ids = isGone ? store.atomically(() => release(store, (owner) => owner === address)) : []
    if (ids.length > 0) lead.notify(notice('tasks', `${name} did not finish, so nobody holds ${numbered(ids)} now.`))
    return dropLogged(store, address, () => logOf(name))
  }

  /** No teammate is woken here: resuming a session must not spend by itself. */
  function recover(): void {
    markHanded(store, dropLogged(store, own, lead.log.everything), false)
    tellLead(lead.notify)
    for (const name of mates().keys()) {
      markHanded(store, settle(name), false)
      const { length } = unread(store, addressOf(name, tag))
      const news = `${name} has ${count(length, 'unread message')}. It reads its mail when you next write to it.`
      if (length > 0) lead.notify(notice('mail', news))
    }
  }

  const withoutTheDead =
    <Result>(work: () => Result) =>
    () => {
      const dead = newlyDead(store, tag)
      if (dead.length > 0) release(store, (owner) => dead.includes(sessionIn(owner)))
      return work()
    }

  if (home.isShared) {
    const onDeaf = (error: unknown) =>
      warn(`Mail from other sessions will be read only during a turn: ${messageOf(error)}`)
    held.defer(attend(store, tag, lead.options.cwd, { onRing: collect, onDeaf }))
  }
  recover()
  held.defer(() => void dropLogged(store, own, lead.log.everything))
  const kept = held.move()

  return {
    name: home.name,
    lead,
    store,
    tag,
    sent: new Map(),
    mates,
    member: ({ self, definition }) => ({ address: addressOf(self?.name ?? LEAD, tag), rights: rightsOf(definition) }),
    atomically: (work) => store.atomically(withoutTheDead(work)),
    rehearse: (work) => store.rehearse(withoutTheDead(work)),
    deliver,
    collect,
    settle: (name) => orWarn(() => settle(name)),
    close: () => orWarn(() => kept.dispose()),
  }
}
