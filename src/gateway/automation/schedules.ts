/** Cron jobs in the daemon. */
import { count } from '../../core/text'
import type { Gateway, Part } from '../ports'
import { webhookCarrier } from './carrier'
import { cronOutfitter } from './cron-desk'
import { scheduleRoutes } from './routes'
import { openTimetable } from './timetable'

export async function startSchedules(gateway: Gateway): Promise<Part> {
  const timetable = await openTimetable(gateway.store)
  gateway.routes.push(...scheduleRoutes(gateway, timetable))
  gateway.outfitters.push(cronOutfitter(gateway, timetable))
  gateway.carriers.set('webhook', webhookCarrier(gateway))
  return {
    tick: () => gateway.pool.isDraining() || timetable.orderDue(Date.now()),
    health: () => [{ part: 'schedules', isWell: true, detail: count(timetable.all().length, 'job') }],
  }
}
