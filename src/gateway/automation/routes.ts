/** `/api/schedules`. */

import * as z from 'zod/mini'
import type { Store } from '../../host/store'
import { addressText } from '../outbox'
import type { Gateway } from '../ports'
import { type Route, route } from '../route'
import { historyOf, pausesIn, type Run } from './runs'
import { RUN, SCHEDULE, type ShownRun, type ShownSchedule, WISH } from './shapes'
import { type CronJob, ownersTerms, type Timetable } from './timetable'

const iso = (time: number | null) => (time === null ? null : new Date(time).toISOString())

export const shownRun = ({ id, session, status, delivery, costUsd, text, ...times }: Run): ShownRun => ({
  id,
  session,
  started: new Date(times.started ?? times.ordered).toISOString(),
  ended: iso(times.ended),
  status,
  delivery,
  costUsd,
  text,
})

export function shownSchedule(store: Store, job: CronJob, usualBudgetUsd: number): ShownSchedule {
  const { id, cron, timeZone, prompt } = job
  const { name, agent, isOwners, deliverTo, dailyBudgetUsd = usualBudgetUsd } = job.terms
  const problem = pausesIn(store).get(id)
  const isEnabled = problem === undefined
  return {
    ...{ id, name, cron, timeZone, prompt, agent, isOwners, isEnabled, dailyBudgetUsd },
    problem: problem || null,
    next: isEnabled ? iso(job.next) : null,
    // A webhook's path is often its secret.
    deliverTo: deliverTo ? addressText(deliverTo) : null,
    lastRun: historyOf(store, id, 1).map(shownRun)[0] ?? null,
  }
}

export function scheduleRoutes({ store, config, bus }: Gateway, timetable: Timetable): Route[] {
  const shown = (job: CronJob) => shownSchedule(store, job, config.automation.dailyBudgetUsd)
  function changed({ id }: CronJob, before?: ShownSchedule): ShownSchedule | undefined {
    bus.tell({ type: 'changed', list: 'schedules' })
    const job = timetable.get(id)
    return job ? shown(job) : before
  }
  const action = (method: Route['method'], path: string, summary: string, act: (job: CronJob) => unknown) =>
    route({
      method,
      path: `/schedules/:id${path}`,
      summary,
      needs: 'admin',
      reply: SCHEDULE,
      handle({ params: { id = '' } }) {
        const job = timetable.get(id)
        if (!job) return undefined
        const before = shown(job)
        act(job)
        return changed(job, before)
      },
    })

  return [
    route({
      method: 'GET',
      path: '/schedules',
      summary: 'List the cron jobs',
      needs: 'admin',
      reply: z.array(SCHEDULE),
      handle: () => timetable.all().map(shown),
    }),
    route({
      method: 'POST',
      path: '/schedules',
      summary: 'Add a cron job',
      needs: 'admin',
      body: WISH,
      reply: SCHEDULE,
      handle: ({ body }) => changed(timetable.add(body, ownersTerms(config, body), Date.now())),
    }),
    route({
      method: 'GET',
      path: '/schedules/:id/runs',
      summary: "List a job's runs, newest first",
      needs: 'admin',
      reply: z.array(RUN),
      handle: ({ params: { id = '' } }) => timetable.get(id) && historyOf(store, id).map(shownRun),
    }),
    action('POST', '/run', 'Run a job now', (job) => timetable.runNow(job, Date.now())),
    action('POST', '/pause', 'Pause a job', ({ id }) => timetable.pause(id)),
    action('POST', '/resume', 'Resume a job', ({ id }) => timetable.resume(id, Date.now())),
    action('DELETE', '', 'Delete a job and its history', ({ id }) => timetable.remove(id)),
  ]
}
