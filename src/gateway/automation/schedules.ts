/** Cron jobs in the daemon. */
import { messageOf } from '../../core/errors'
import { count } from '../../core/text'
import type { Gateway, Part } from '../ports'
import { webhookCarrier } from './carrier'
import { cronOutfitter, refuseLostStanding } from './cron-desk'
import { pauseAndTell } from './endings'
import { scheduleRoutes } from './routes'
import { type CronJob, openTimetable, titleOf } from './timetable'

const KEPT_MS = 30 * 86_400_000

export async function startSchedules(gateway: Gateway): Promise<Part> {
  const timetable = await openTimetable(gateway.store)
  gateway.routes.push(...scheduleRoutes(gateway, timetable))
  gateway.outfitters.push(cronOutfitter(gateway, timetable))
  gateway.carriers.set('webhook', webhookCarrier(gateway))

  /** One bad job must not hold up those behind it. */
  function fire(job: CronJob, now: number): void {
    try {
      refuseLostStanding(gateway, job)
      timetable.fire(job, now)
    } catch (error) {
      pauseAndTell(gateway, { source: job.id, title: titleOf(job) }, messageOf(error))
    }
  }

  return {
    tick() {
      const now = Date.now()
      const due = gateway.pool.isDraining() ? [] : timetable.due(now)
      for (const job of due) fire(job, now)
      if (due.length > 0) timetable.forgetDoneBefore(now - KEPT_MS)
    },
    health: () => [{ part: 'schedules', isWell: true, detail: count(timetable.all().length, 'job') }],
  }
}
