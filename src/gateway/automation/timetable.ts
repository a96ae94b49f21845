/** The gateway's cron jobs, as the routes, the tools and `latigo cron` change them. */
import { UserError } from '../../core/errors'
import { oneLine } from '../../core/text'
import type { Store } from '../../host/store'
import { type Job, loadJobs } from '../../runtime'
import { MAIN_AGENT } from '../configuration'
import type { Address } from '../outbox'
import { addressFrom } from './address'
import { type Order, openRunCount, orderRun, pause, pausesIn, unpause } from './runs'

export interface JobTerms {
  name: string
  agent: string
  isOwners: boolean
  /** The chat or session whose tool call made it. */
  maker?: string
  cwd?: string
  deliverTo?: Address | undefined
  dailyBudgetUsd?: number | undefined
}

export type CronJob = Job<JobTerms>

export const nameFor = (words: string): string => oneLine(words, 60)

export function refuseUnknownAgent({ agents }: { agents: object }, name: string): void {
  if (!Object.hasOwn(agents, name))
    throw new UserError(`There is no agent "${oneLine(name, 60)}". The agents are: ${Object.keys(agents).join(', ')}.`)
}

export interface OwnersWish {
  prompt: string
  name?: string | undefined
  agent?: string | undefined
  deliverTo?: string | undefined
  dailyBudgetUsd?: number | undefined
}

export function ownersTerms(config: Record<'agents' | 'channels', object>, wish: OwnersWish): JobTerms {
  const { agent = MAIN_AGENT, dailyBudgetUsd } = wish
  refuseUnknownAgent(config, agent)
  const name = nameFor(wish.name?.trim() || wish.prompt)
  return { name, agent, isOwners: true, deliverTo: addressFrom(config, wish.deliverTo), dailyBudgetUsd }
}

const orderFor = ({ id, prompt, isRecurring, terms: { name, maker, ...terms } }: CronJob, key: string): Order => ({
  ...terms,
  source: id,
  key,
  title: `the job "${name}"`,
  origin: 'schedule',
  prompt,
  purpose: { kind: 'cron', job: id },
  isOnlyChance: !isRecurring,
})

export type Timetable = Awaited<ReturnType<typeof openTimetable>>

export async function openTimetable(store: Store) {
  const jobs = (await loadJobs()).openJobs<JobTerms>(store)
  return {
    ...jobs,
    /** A job whose last run is still going stays due. */
    orderDue(now: number): void {
      const due = jobs.due(now)
      const pauses = due.length > 0 ? pausesIn(store) : undefined
      for (const job of due) {
        if (pauses?.has(job.id) || openRunCount(store, job.id) > 0) continue
        store.atomically(() => {
          if (jobs.get(job.id)) orderRun(store, orderFor(job, String(job.next)), now)
          jobs.advance(job, now)
        })
      }
    },
    runNow: (job: CronJob, now: number): string =>
      store.atomically(() => {
        if (openRunCount(store, job.id) > 0) throw new UserError(`The job ${job.id} is running or queued already.`)
        return orderRun(store, { ...orderFor(job, crypto.randomUUID()), isByHand: true }, now)
      }),
    pause: (source: string): void => pause(store, source, ''),
    /** A recurring job does not make up for the pause. */
    resume: (source: string, now: number): void =>
      store.atomically(() => {
        const job = jobs.get(source)
        if (job?.isRecurring && pausesIn(store).has(source)) jobs.advance(job, now)
        unpause(store, source)
      }),
    /** A run that is under way finishes. */
    remove: (id: string): void =>
      store.atomically(() => {
        jobs.remove(id)
        unpause(store, id)
        store.query("DELETE FROM runs WHERE source = ? AND status != 'running'", id)
      }),
  }
}
