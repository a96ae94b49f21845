/** The gateway's cron jobs, as the routes, the tools and `latigo cron` change them. */

import { UserError } from '../../core/errors'
import { oneLine } from '../../core/text'
import type { Store } from '../../host/store'
import { type Job, loadJobs } from '../../runtime'
import type { Person } from '../access'
import { agentNamed, MAIN_AGENT } from '../configuration'
import type { Address } from '../outbox'
import { addressFrom } from './address'
import { type Order, openRunCount, orderRun, pause, pausesIn, unpause } from './runs'

export interface JobTerms {
  name: string
  agent: string
  isOwners: boolean
  /** Where a tool call made it: in a person's chat, in a group, or in a session of the API. */
  maker?: (Person & { group?: string }) | { session: string }
  /** The names of those that had written in that conversation. */
  tokens?: string[]
  cwd?: string
  deliverTo?: Address | undefined
  dailyBudgetUsd?: number | undefined
}

export type CronJob = Job<JobTerms>

export const nameFor = (words: string): string => oneLine(words, 60)

export interface OwnersWish {
  prompt: string
  name?: string | undefined
  agent?: string | undefined
  deliverTo?: string | undefined
  dailyBudgetUsd?: number | undefined
}

export function ownersTerms(
  config: Record<'agents' | 'channels', Record<string, unknown>>,
  wish: OwnersWish,
): JobTerms {
  const { agent = MAIN_AGENT, dailyBudgetUsd } = wish
  agentNamed(config, agent)
  const name = nameFor(wish.name?.trim() || wish.prompt)
  return { name, agent, isOwners: true, deliverTo: addressFrom(config, wish.deliverTo), dailyBudgetUsd }
}

export const titleOf = ({ terms }: CronJob): string => `the job "${terms.name}"`

function orderFor(job: CronJob, key: string): Order {
  const { id: source, prompt, isRecurring } = job
  const { name, maker, tokens, ...terms } = job.terms
  const purpose = { kind: 'cron', job: source }
  return { ...terms, source, key, title: titleOf(job), origin: 'schedule', prompt, purpose, isOnlyChance: !isRecurring }
}

export type Timetable = Awaited<ReturnType<typeof openTimetable>>

export async function openTimetable(store: Store) {
  const jobs = (await loadJobs()).openJobs<JobTerms>(store)
  return {
    ...jobs,
    /** A job whose last run is still going stays due. */
    due: (now: number): CronJob[] =>
      jobs.due(now).filter(({ id }) => !pausesIn(store).has(id) && openRunCount(store, id) === 0),
    fire: (job: CronJob, now: number): void =>
      store.atomically(() => {
        // Another process may have deleted it just now.
        if (jobs.get(job.id)) orderRun(store, orderFor(job, String(job.next)), now)
        jobs.advance(job, now)
      }),
    /** Jobs with no time left and no run since, and the runs of jobs that are gone. */
    forgetDoneBefore(time: number): void {
      const recent = 'SELECT source FROM runs WHERE ended IS NULL OR ended >= ?'
      store.query(
        `DELETE FROM jobs WHERE next IS NULL AND id NOT IN (${recent}) AND id NOT IN (SELECT source FROM pauses)`,
        time,
      )
      store.query(
        "DELETE FROM runs WHERE terms ->> '$.purpose.kind' = 'cron' AND ended IS NOT NULL AND source NOT IN (SELECT id FROM jobs)",
      )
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
