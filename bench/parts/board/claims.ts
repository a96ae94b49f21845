/** The time of a claim from a long queue, beside taking a job from a bare queue in the same kind of database. */
import { Database } from 'bun:sqlite'
import { mkdtempSync } from 'node:fs'
import { join } from 'node:path'
import { PgBoss } from 'pg-boss'
import { BOARD_LIMITS } from '../../../src/core/board'
import { openBoard } from '../../../src/jobs/board'
import { type Bench, median } from '../../part'
import { chore, choreId } from './chores'

const MOST_CLAIMS = 200

interface BareQueue extends AsyncDisposable {
  take(): Promise<unknown>
}

async function bareBoss(url: string, priorities: number[]): Promise<BareQueue> {
  const boss = await new PgBoss({ connectionString: url, supervise: false, schedule: false }).start()
  await boss.createQueue('bare')
  await boss.insert(
    'bare',
    priorities.map((priority) => ({ priority })),
  )
  return { take: async () => (await boss.fetch('bare'))[0], [Symbol.asyncDispose]: () => boss.stop() }
}

function bareTable(file: string, priorities: number[]): BareQueue {
  const db = new Database(file)
  db.run(`PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
    CREATE TABLE jobs (priority INTEGER); CREATE INDEX best ON jobs (priority DESC)`)
  db.run('INSERT INTO jobs SELECT value FROM json_each(?)', [JSON.stringify(priorities)])
  const take = db.query(
    'DELETE FROM jobs WHERE rowid = (SELECT rowid FROM jobs ORDER BY priority DESC LIMIT 1) RETURNING 1',
  )
  return { take: async () => take.all()[0], [Symbol.asyncDispose]: async () => db.close() }
}

export async function timeClaims(bench: Bench, store: string, url: string | undefined): Promise<void> {
  const claims = Math.min(bench.queued, MOST_CLAIMS)
  // So many more that the last claim still finds the whole number queued.
  const tasks = Array.from({ length: bench.queued + claims }, (_, at) => ({
    ...chore(choreId(at)),
    origin: 'owner' as const,
    base: 'none',
    priority: at % 5,
  }))
  const home = mkdtempSync(join(bench.scratch, 'claims-'))
  await using stack = new AsyncDisposableStack()
  const board = stack.adopt(await openBoard({ LATIGO_HOME: home, LATIGO_DATABASE_URL: url }), ({ close }) => close())
  for (let at = 0; at < tasks.length; at += BOARD_LIMITS.tasksAtOnce)
    await board.add('bench', tasks.slice(at, at + BOARD_LIMITS.tasksAtOnce))
  const priorities = tasks.map(({ priority }) => priority)
  const bare = stack.use(url ? await bareBoss(url, priorities) : bareTable(join(home, 'bare.db'), priorities))

  const [ours, theirs]: [number[], number[]] = [[], []]
  for (const { id } of tasks.toSorted((a, b) => b.priority - a.priority).slice(0, claims)) {
    const startedAt = performance.now()
    const claim = await board.claim('bench', 'bench', 3600)
    const claimedAt = performance.now()
    if (!(await bare.take())) throw new Error('The bare queue gave no job.')
    theirs.push(performance.now() - claimedAt)
    ours.push(claimedAt - startedAt)
    if (claim?.task.id !== id) throw new Error(`A claim on ${store} gave ${claim?.task.id}, and ${id} was next.`)
  }
  const label = `${store}: a claim with ${bench.queued.toLocaleString('en-US')} queued`
  for (const [agent, times] of [
    [bench.latigo.name, ours],
    ['bare queue', theirs],
  ] as const) {
    bench.note({ label: `${label}, median ms`, under: 20 }, agent, median(times))
    bench.note(
      { label: `${label}, 95th percentile ms`, under: 20 },
      agent,
      times.sort((a, b) => a - b)[Math.floor(claims * 0.95)] ?? 0,
    )
  }
}
