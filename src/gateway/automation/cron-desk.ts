/** The Cron tools in a conversation. A job's agent, standing and address are the conversation's, never the model's choice. */

import { isDeepStrictEqual } from 'node:util'
import { UserError } from '../../core/errors'
import { loadCronTools } from '../../runtime'
import { authorize, nameOf } from '../access'
import { withTools } from '../additions'
import { CHAT, tokensHeardIn } from '../channels/chats'
import type { Conversation } from '../conversations'
import { tokensIn } from '../http/credentials'
import type { Gateway, Outfitter } from '../ports'
import { agentFor, routedPeople } from '../routing'
import { pausesIn } from './runs'
import { type CronJob, type JobTerms, nameFor, type Timetable } from './timetable'

const MOST_FOR_OTHERS = 10

/** A person or a group is the same in another thread, and after `/new`. */
function makerOf({ purpose, session }: Conversation): NonNullable<JobTerms['maker']> {
  if (purpose?.kind !== CHAT) return { session }
  const { service, account, person = '', group } = purpose
  const place = { service: String(service), account: String(account), id: String(person) }
  return group ? { ...place, group: String(group) } : place
}

/** A job is its maker's message, sent later, so it goes only while that message would. */
export function refuseLostStanding(gateway: Gateway, { terms: { agent, maker, tokens, isOwners } }: CronJob): void {
  const { store, config } = gateway
  const revoked = tokens?.find((name) => !tokensIn(store).some((token) => token.name === name))
  if (revoked) throw new UserError(`The token ${revoked} wrote in the conversation that made it, and has been revoked.`)
  if (!maker || 'session' in maker) return
  const ruling = authorize(gateway, { kind: 'person', ...maker }, { to: 'chat', group: maker.group })
  const who = maker.group ? `The group ${maker.group}` : nameOf(maker)
  const people = maker.group ? routedPeople(config) : [maker.id]
  const isRouted = people.some((id) => agentFor(config, { ...maker, id }, maker.group) === agent)
  if (!ruling.isAllowed || !isRouted) throw new UserError(`${who} made it, and may no longer write to the agent.`)
  if (isOwners && !ruling.isOwner) throw new UserError(`${who} made it as an owner, and is one no longer.`)
}

export const cronOutfitter =
  ({ store, bus }: Gateway, timetable: Timetable): Outfitter =>
  async (options, conversation) => {
    const { agent, cwd, isOwners, isUnattended, replyTo, purpose } = conversation
    if (isUnattended && purpose?.kind !== 'cron') return options
    const maker = makerOf(conversation)
    const isVisible = ({ id, terms }: CronJob) =>
      isUnattended ? id === purpose?.job : terms.agent === agent && (isOwners || isDeepStrictEqual(terms.maker, maker))
    const visible = () => timetable.all().filter((job) => job.next !== null && isVisible(job))
    const announce = () => bus.tell({ type: 'changed', list: 'schedules' })

    const tools = (await loadCronTools()).cronTools({
      // The owner can delete anyone's job. A run can only end its own, as in "stop once the build is green".
      asksTo: { create: !isUnattended, delete: isOwners && !isUnattended },
      about: `It lasts until it is deleted. Each run is a new conversation with nobody to ask, and its answer goes to ${replyTo ? 'this chat' : "the job's history"}.`,
      add(wish) {
        if (isUnattended) throw new UserError('A run that started by itself cannot schedule more work.')
        if (!isOwners && visible().length >= MOST_FOR_OTHERS)
          throw new UserError(`This chat has ${MOST_FOR_OTHERS} jobs already. Delete one first.`)
        const tokens = tokensHeardIn(store, conversation.session)
        // A token can begin any number of conversations.
        const others = timetable.all().filter(({ next, terms }) => next !== null && !terms.isOwners)
        const isFull = (name: string) =>
          others.filter(({ terms }) => terms.tokens?.includes(name)).length >= MOST_FOR_OTHERS
        if (!isOwners && tokens.some(isFull))
          throw new UserError(`This token has ${MOST_FOR_OTHERS} jobs already. Delete one first.`)
        const terms = { name: nameFor(wish.prompt), agent, cwd, isOwners, maker, tokens, deliverTo: replyTo }
        const job = timetable.add(wish, terms, Date.now())
        announce()
        return job
      },
      list: () => visible().map((job) => ({ ...job, isPaused: pausesIn(store).has(job.id) })),
      remove(id) {
        timetable.remove(id)
        announce()
      },
    })
    return withTools(options, { deferredTools: () => tools })
  }
