/** The Cron tools in a conversation. A job's agent, standing and address are the conversation's, never the model's choice. */
import { UserError } from '../../core/errors'
import { loadCronTools } from '../../runtime'
import type { Conversation } from '../conversations'
import type { Gateway, Outfitter } from '../ports'
import { pausesIn } from './runs'
import { type CronJob, nameFor, type Timetable } from './timetable'

const MOST_FOR_OTHERS = 10

/** A chat is the same after `/new`. */
const makerOf = ({ replyTo, session }: Conversation): string =>
  replyTo && 'chat' in replyTo ? `${replyTo.account}:${replyTo.chat}` : session

export const cronOutfitter =
  ({ store, bus }: Gateway, timetable: Timetable): Outfitter =>
  async (options, conversation) => {
    const { agent, cwd, isOwners, isUnattended, replyTo, purpose } = conversation
    if (isUnattended && purpose?.kind !== 'cron') return options
    const maker = makerOf(conversation)
    const isVisible = ({ id, terms }: CronJob) =>
      isUnattended ? id === purpose?.job : terms.agent === agent && (isOwners || terms.maker === maker)
    const visible = () => timetable.all().filter((job) => job.next !== null && isVisible(job))
    const announce = () => bus.tell({ type: 'changed', list: 'schedules' })

    const tools = (await loadCronTools()).cronTools({
      // A run may end its own job, as in "stop once the build is green".
      isLasting: !isUnattended,
      about: `It lasts until it is deleted. Each run is a new conversation with nobody to ask, and its answer goes to ${replyTo ? 'this chat' : "the job's history"}.`,
      add(wish) {
        if (isUnattended) throw new UserError('A run that started by itself cannot schedule more work.')
        if (!isOwners && visible().length >= MOST_FOR_OTHERS)
          throw new UserError(`This chat has ${MOST_FOR_OTHERS} jobs already. Delete one first.`)
        const terms = { name: nameFor(wish.prompt), agent, cwd, isOwners, maker, deliverTo: replyTo }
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
    return { ...options, toolSources: [...(options.toolSources ?? []), { deferredTools: () => tools }] }
  }
