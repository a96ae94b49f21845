/** Where the main agent works. The session itself, with its log, settings and trust, stays the checkout's. */
import { existsSync } from 'node:fs'
import type { Stay } from '../../agents/worktrees'
import { whereIs } from '../../agents/worktrees/words'
import type { Worktree } from '../../core/agent'
import { type Notice, standing } from '../../core/entry'
import { messageOf } from '../../core/errors'
import { count } from '../../core/text'
import { storedChildren } from '../../session/children'
import type { SessionPlace } from '../../session/place'
import type { Equipment, Host } from '../extensions/ports'
import { type Look, lookAround } from '../surroundings'
import { forgetChoice, storeChoice, storedChoice } from './stored'
import { worktreeTools } from './tools'

const MAX_REPORTED = 10

export interface Whereabouts {
  current(): { stay: Stay; isUsers: boolean } | undefined
  /** Without a name, it makes one up. */
  enter(name: string | undefined, isUsers: boolean): Promise<Stay>
  exit(): Promise<void>
}

export interface SessionWorktrees extends Equipment {
  worktree(): Worktree | undefined
  /** Enters the worktree that `--worktree` names, or that the resumed session was in. */
  start(source: SessionPlace | undefined): Promise<void>
  /** At its folder, once it has moved. */
  look(): Look | undefined
  /** Removes its worktree if that is untouched, and tells the user of each that is kept. */
  end(): Promise<void>
}

export function openWorktrees(host: Host): SessionWorktrees {
  const { options, place, gate, log, commands, warn } = host
  let now: { stay: Stay; isUsers: boolean; notice: Notice } | undefined
  let look: Look | undefined
  const left: Worktree[] = []

  async function lookAgain(): Promise<void> {
    look = lookAround(gate.folder(), options.env)
    await look.asked
  }

  const here: Whereabouts = {
    current: () => now,
    async enter(name, isUsers) {
      const { enter, stayNotice } = await import('./enter')
      const stay = await enter(host, name ?? crypto.randomUUID().slice(0, 8))
      storeChoice(place, { name: stay.name, isUsers })
      now = { stay, isUsers, notice: stayNotice(stay) }
      await lookAgain()
      return stay
    },
    async exit() {
      forgetChoice(place)
      if (now) left.push(now.stay.worktree)
      now?.stay.end()
      now = undefined
      await lookAgain()
    },
  }
  const tools = worktreeTools(host, here)
  const outside = standing('worktree', 'the worktree', 'You are no longer in a worktree.')

  async function leaveOwn(stay: Stay): Promise<void> {
    const { removeIfUntouched } = await import('../../agents/worktrees')
    const reason = commands.jobs.running().length > 0 ? 'a job may be writing to it' : await removeIfUntouched(stay)
    stay.end()
    if (!log.isStored()) forgetChoice(place)
    if (reason)
      warn(`The worktree ${whereIs(stay.worktree)}, is kept: ${reason}. To go back: latigo --worktree ${stay.name}`)
  }

  /** A child that was killed with Latigo never left its worktree. */
  async function clearAway({ path }: Worktree, id: string): Promise<void> {
    try {
      const [{ enter }, { removeIfUntouched }] = await Promise.all([
        import('./enter'),
        import('../../agents/worktrees'),
      ])
      const stay = await enter(host, `agent-${id}`)
      await removeIfUntouched(stay)
      stay.end()
    } catch (error) {
      warn(`The worktree ${path} could not be checked: ${messageOf(error)}`)
    }
  }

  return {
    deferredTools: () => tools,
    notices: () => (now ? [now.notice] : log.conversation.notices.has('worktree') ? [outside] : []),
    worktree: () => now?.stay.worktree,
    look: () => look,
    async start(source) {
      const { worktree: wish, stay } = options
      if (stay) {
        now = { stay, isUsers: true, notice: (await import('./enter')).stayNotice(stay) }
        return lookAgain()
      }
      const earlier = typeof wish === 'string' || !source ? undefined : storedChoice(source)
      if (wish === undefined && !earlier) return
      await here.enter(typeof wish === 'string' ? wish : earlier?.name, wish !== undefined || !!earlier?.isUsers)
    },
    async end() {
      const children = storedChildren(place)
      for (const { id, worktree } of children)
        if (worktree && !worktree.note && existsSync(worktree.path)) await clearAway(worktree, id)
      if (now && now.stay !== options.stay) await leaveOwn(now.stay)
      const all = [...left, ...children.flatMap(({ worktree }) => worktree ?? [])]
      const kept = [...new Map(all.map((each) => [each.path, each])).values()].filter(
        ({ path }) => path !== now?.stay.worktree.path && existsSync(path),
      )
      for (const each of kept.slice(0, MAX_REPORTED)) warn(`Kept the worktree ${whereIs(each)}.`)
      if (kept.length > MAX_REPORTED)
        warn(`Kept ${count(kept.length - MAX_REPORTED, 'more worktree')}. To see them: git worktree list`)
    },
    close: () => void (now?.stay === options.stay || now?.stay.end()),
  }
}
