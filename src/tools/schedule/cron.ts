/** CronCreate, CronList and CronDelete, over whichever store of jobs the surface has. */
import * as z from 'zod/mini'
import type { Effect } from '../../core/permission'
import { oneLine } from '../../core/text'
import type { Tool } from '../../core/tool'
import type { Job, Wish } from '../../jobs/store'
import { defineTool, nonEmpty, optional } from '../define'
import description from './cron-create.md' with { type: 'text' }

export type ListedJob = Job & { isPaused?: boolean }

export interface CronDesk {
  /** What reaches beyond the session, and so needs permission. */
  asksTo?: { create: boolean; delete: boolean }
  /** For the model: what becomes of a job here. */
  about: string
  add(wish: Wish): Job | Promise<Job>
  /** Only these can be deleted. */
  list(): ListedJob[]
  remove(id: string): void
}

const SESSION: Effect[] = [{ kind: 'session' }]

export function jobLine({ id, cron, timeZone, isRecurring, next, prompt, isPaused }: ListedJob): string {
  const time = next && new Date(next).toLocaleString('sv-SE', { timeZone })
  const state = isPaused ? 'paused' : time ? `${isRecurring ? 'next' : 'once,'} at ${time} ${timeZone}` : 'done'
  return `${id}  ${cron}  ${state}  ${oneLine(prompt, 200)}`
}

export function cronTools(desk: CronDesk): Tool[] {
  const effectsOf = (act: 'create' | 'delete') => () => (desk.asksTo?.[act] ? [{ kind: 'schedule' as const }] : SESSION)
  return [
    defineTool({
      name: 'CronCreate',
      description,
      input: () => ({
        cron: nonEmpty().check(
          z.describe('Five fields, as in "30 9 * * 1-5"; or "@every 20m"; or one time, as in "2027-03-01T09:30"'),
        ),
        prompt: nonEmpty().check(z.describe('It must make sense without this conversation')),
        recurring: optional(z.boolean(), 'Default true. If false, it runs at the next match only'),
        time_zone: optional(nonEmpty(), "An IANA name. Default: this machine's"),
      }),
      effects: effectsOf('create'),
      async run({ cron, prompt, recurring, time_zone }) {
        const job = await desk.add({ cron, prompt, isRecurring: recurring, timeZone: time_zone })
        return { content: `Scheduled: ${jobLine(job)}\n${desk.about}`, details: { id: job.id } }
      },
    }),
    defineTool({
      name: 'CronList',
      description: 'Lists the scheduled prompts, with their ids.',
      input: () => ({}),
      effects: () => SESSION,
      run() {
        const listed = desk.list()
        const jobs = listed.map(({ id, cron, prompt, isRecurring }) => ({ id, cron, prompt, recurring: isRecurring }))
        return { content: listed.map(jobLine).join('\n') || 'Nothing is scheduled.', details: { jobs } }
      },
    }),
    defineTool({
      name: 'CronDelete',
      description: 'Deletes a scheduled prompt.',
      input: () => ({ id: nonEmpty() }),
      effects: effectsOf('delete'),
      run({ id }) {
        if (!desk.list().some((job) => job.id === id)) throw new Error(`There is no job ${id}. CronList has the ids.`)
        desk.remove(id)
        return { content: `Deleted ${id}.`, details: { id } }
      },
    }),
  ]
}
