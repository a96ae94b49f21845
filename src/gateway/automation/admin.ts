/** What `latigo cron` does. It works on the database, so it needs neither the daemon nor its secrets. */

import * as z from 'zod/mini'
import type { Env } from '../../core/env'
import { UserError } from '../../core/errors'
import type { Wish } from '../../runtime'
import { checked } from '../checked'
import { MAIN_AGENT, writtenConfig } from '../configuration'
import { gatewayPath, isRunning, openDatabase } from '../database'
import { shownRun, shownSchedule } from './routes'
import { pausesIn, runsWhere } from './runs'
import { USUAL_BUDGET_USD } from './settings'
import { type CronJob, type OwnersWish, openTimetable, ownersTerms } from './timetable'

const names = z._default(z.record(z.string(), z.unknown()), {})
const OUTLINE = z.object({
  agents: names,
  channels: names,
  webhooks: names,
  heartbeats: names,
  automation: z.prefault(z.object({ dailyBudgetUsd: z._default(z.number(), USUAL_BUDGET_USD) }), {}),
})

function outlineOf(env: Env) {
  const outline = checked(OUTLINE, writtenConfig(env), gatewayPath(env, 'config.json'))
  return { ...outline, agents: { [MAIN_AGENT]: {}, ...outline.agents } }
}

export type CronAdmin = Awaited<ReturnType<typeof openCronAdmin>>

export async function openCronAdmin(env: Env) {
  const config = outlineOf(env)
  const store = openDatabase(env)
  const timetable = await openTimetable(store)
  const shown = (job: CronJob) => shownSchedule(store, job, config.automation.dailyBudgetUsd)

  function jobFor(id: string): CronJob {
    const found = timetable.all().filter((job) => job.id === id || job.terms.name === id)
    if (found.length > 1)
      throw new UserError(`Several jobs are named "${id}": ${found.map((job) => job.id).join(', ')}.`)
    if (!found[0]) throw new UserError(`There is no job "${id}". See: latigo cron list`)
    return found[0]
  }

  /** A job, or anything else that has runs. */
  function sourceFor(id: string): string {
    const set = [
      ...Object.keys(config.webhooks).map((name) => `hook:${name}`),
      ...Object.keys(config.heartbeats).map((agent) => `heartbeat:${agent}`),
      ...pausesIn(store).keys(),
    ]
    return set.includes(id) || runsWhere(store, 'source = ? LIMIT 1', id).length > 0 ? id : jobFor(id).id
  }

  return {
    isServed: isRunning(env),
    add: (wish: Wish & OwnersWish) => shown(timetable.add(wish, ownersTerms(config, wish), Date.now())),
    list: () => timetable.all().map(shown),
    otherPauses: () => [...pausesIn(store)].filter(([source]) => !timetable.get(source)),
    history(id: string | undefined, most: number) {
      const runs = runsWhere(store, "?1 IN ('', source) ORDER BY rowid DESC LIMIT ?2", id ? sourceFor(id) : '', most)
      return runs.map((run) => ({ ...shownRun(run), source: run.source }))
    },
    delete: (id: string) => timetable.remove(jobFor(id).id),
    run: (id: string) => void timetable.runNow(jobFor(id), Date.now()),
    pause: (id: string) => timetable.pause(sourceFor(id)),
    resume: (id: string) => timetable.resume(sourceFor(id), Date.now()),
    [Symbol.dispose]: store.close,
  }
}
