/** The queue of several machines: pg-boss, with one of its queues for each repository. */
import { PgBoss } from 'pg-boss'
import { digest } from '../../host/digest'
import type { Execute } from '../../host/postgres'
import type { Queue } from './ports'
import { storable } from './sql'

const SCHEMA = 'latigo_queue'
const DAY = 86_400

const QUEUE_OPTIONS = {
  // The board counts failures itself, and queues a new job.
  retryLimit: 0,
  // pg-boss's most. Its defaults would end a job after 15 minutes, and drop one that had waited for two weeks.
  expireInSeconds: 14 * DAY,
  retentionSeconds: 2 ** 31 - 1,
}

const queueOf = (repo: string) => `board-${digest(String(storable(repo))).slice(0, 32)}`

/**
 * pg-boss's calls cannot give a job its task's age, nor its taker's lease. So `put` and `take` each set one column of
 * its job table.
 */
function within(boss: PgBoss, executeSql: Execute): Queue {
  const options = { db: { executeSql } }
  return {
    async put(repo, jobs) {
      await boss.insert(
        queueOf(repo),
        jobs.map(({ id, priority }) => ({ id, priority })),
        options,
      )
      await executeSql(
        `UPDATE ${SCHEMA}.job SET created_on = to_timestamp(seq)
         FROM unnest($2::uuid[], $3::int[]) AS aged (job, seq) WHERE name = $1 AND id = aged.job`,
        [queueOf(repo), jobs.map(({ id }) => id), jobs.map(({ seq }) => seq)],
      )
    },
    async take(repo, leaseSeconds) {
      const [job] = await boss.fetch(queueOf(repo), options)
      if (!job) return undefined
      const values = [queueOf(repo), job.id, Math.ceil(leaseSeconds)]
      await executeSql(`UPDATE ${SCHEMA}.job SET heartbeat_seconds = $3 WHERE name = $1 AND id = $2`, values)
      return job.id
    },
    renew: async (repo, job) => (await boss.touch(queueOf(repo), job, options)).affected > 0,
    async remove(repo, jobs) {
      await boss.deleteJob(queueOf(repo), [...jobs], options)
    },
    async lapsed(repo, taken) {
      const { rows } = await executeSql(
        `SELECT id FROM ${SCHEMA}.job WHERE name = $1 AND id = ANY($2::uuid[]) AND state = 'active'`,
        [queueOf(repo), taken],
      )
      return [...new Set(taken).difference(new Set(rows.map(({ id }) => id)))]
    },
  }
}

/** `executeSql` is for what pg-boss does outside the board's transactions. */
export async function startBoss(executeSql: Execute) {
  const boss = new PgBoss({
    db: { executeSql },
    schema: SCHEMA,
    // Workers ask for supervision when they reap, so that a command which only looks does none.
    supervise: false,
    monitorIntervalSeconds: 1,
    schedule: false,
    registerInstance: false,
    reindex: false,
    monitorVacuum: false,
    openTelemetry: { enabled: false },
  })
  // These come from its timers, which try again. A call that fails rejects.
  boss.on('error', () => {})
  const stop = () => boss.stop({ graceful: false })
  try {
    await boss.start()
  } catch (error) {
    await stop()
    throw error
  }
  return {
    within: (execute: Execute) => within(boss, execute),
    prepare: (repo: string) => boss.createQueue(queueOf(repo), QUEUE_OPTIONS),
    supervise: (repo: string) => boss.supervise(queueOf(repo)),
    stop,
  }
}
