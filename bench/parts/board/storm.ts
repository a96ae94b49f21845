/** Four machines finish a graph while workers are killed, one is frozen and the database restarts. */
import { randomInt, randomUUID } from 'node:crypto'
import { chmodSync, existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import type { Board, TaskEvent } from '../../../src/core/board'
import type { startPostgres } from '../../../test/board/postgres'
import type { Bench } from '../../part'
import { startModel } from '../../support/model'
import { put } from '../../support/workspace'
import { audit } from './audit'
import { chore, choreId, doChore, type Run } from './chores'
import { boardWith, type Machine, newMachine, newRemote, startWorker } from './site'

const MACHINES = 4
const QUIET_MS = 120_000
const LATEST_KILL_MS = 300

/** Freezes the next worker that pushes. It then holds a finished result, which the board has yet to hear of. */
const FREEZER = `#!/bin/sh
mv armed fired 2>/dev/null || exit 0
read -r old commit ref
# The push of a worker that has been killed does not count.
pid=$(cat "$GIT_PUSHER_PID_FILE") || exec mv fired armed
kill -STOP "$pid"
echo "$pid $commit $ref" > frozen.new && mv frozen.new frozen
`

/** A machine's worker, whichever process that now is. */
interface Post {
  worker: ReturnType<typeof startWorker>
  model: ReturnType<typeof startModel>
  kill(): void
  /** Starts it again if it ended for having been started while the database was down. Any other end is a fault. */
  revive(): void
}

/** Each waits for up to three of the thirty before it. */
const randomGraph = (size: number) =>
  Array.from({ length: size }, (_, at) => {
    const earlier = Array.from({ length: at < MACHINES ? 0 : randomInt(4) }, () => randomInt(Math.max(0, at - 30), at))
    return chore(choreId(at), [...new Set(earlier)].map(choreId))
  })

function frozenAt(remote: string) {
  if (!existsSync(join(remote, 'frozen'))) return undefined
  const text = readFileSync(join(remote, 'frozen'), 'utf8')
  const [, pid, commit = '', task = '', attempt] = /^(\d+) (\w+) \S+(\w{8})-(\d+)$/m.exec(text) ?? []
  return { pid: Number(pid), commit, task, attempt: Number(attempt) }
}

async function catchUp(board: Board, events: TaskEvent[]): Promise<void> {
  const news = await board.events({ after: events.at(-1)?.seq ?? 0 })
  events.push(...news)
  if (news.length > 0) await catchUp(board, events)
}

export async function weatherStorm(bench: Bench, postgres: Awaited<ReturnType<typeof startPostgres>>): Promise<void> {
  const [url, remote, graph] = [await postgres.newDatabase(), newRemote(bench), randomGraph(bench.tasks)]
  put(join(remote, 'hooks/post-receive'), FREEZER)
  chmodSync(join(remote, 'hooks/post-receive'), 0o755)
  await using desk = await boardWith(newMachine(bench, remote, url), graph)
  const { board, repo } = desk
  const runs: Run[] = []
  const events: TaskEvent[] = []
  const mishaps: Promise<void>[] = []
  let [requests, kills, isDown] = [0, 0, false]

  function post(machine: Machine): Post {
    const model = startModel((request) => {
      disturb(killSoon)
      return doChore(request, (id) => graph.find((task) => task.id === id)?.after ?? [], runs)
    })
    let pidFile = ''
    function start() {
      pidFile = join(machine.home, `pid-${randomUUID()}`)
      const env = { ...machine.env, GIT_PUSHER_PID_FILE: pidFile }
      const started = startWorker({ ...machine, env }, model.url, [
        '--concurrency',
        '2',
        '--lease',
        `${bench.leaseSeconds}`,
      ])
      put(pidFile, `${started.child.pid}`)
      return started
    }
    const self: Post = {
      worker: start(),
      model,
      kill() {
        rmSync(pidFile)
        self.worker.child.kill('SIGKILL')
        self.worker = start()
        kills++
      },
      revive() {
        const { child, output } = self.worker
        if (child.exitCode === null && !child.signalCode) return
        if (!output().startsWith('latigo: The database at'))
          throw new Error(`A worker ended by itself: ${output().slice(-1000)}`)
        self.worker = start()
      },
    }
    /** The delay lets it land in a command, a commit, a push or a write to the board. The frozen one must live to wake. */
    async function killSoon(): Promise<void> {
      await Bun.sleep(randomInt(LATEST_KILL_MS))
      while (existsSync(join(remote, 'fired')) && !frozenAt(remote)) await Bun.sleep(5)
      const candidates = [self, ...posts]
      candidates
        .find(({ worker }) => worker.child.exitCode === null && worker.child.pid !== frozenAt(remote)?.pid)
        ?.kill()
    }
    return self
  }

  /** By the count of requests, of which there are two for each task at least. So every mishap happens, at any speed. */
  function disturb(killSoon: () => Promise<void>): void {
    const isAt = (share: number) => requests === Math.ceil(share * 2 * graph.length)
    requests++
    if (isAt(0.25)) put(join(remote, 'armed'), '')
    if (isAt(0.6)) mishaps.push(outage())
    for (let kill = 1; kill <= bench.workerKills; kill++)
      if (isAt(kill / (bench.workerKills + 1))) mishaps.push(killSoon())
  }

  async function outage(): Promise<void> {
    isDown = true
    await postgres.stop()
    await Bun.sleep(bench.leaseSeconds * 200)
    await postgres.start()
    isDown = false
  }

  const machines = Array.from({ length: MACHINES }, () => newMachine(bench, remote, url))
  const startedAt = performance.now()
  const posts = machines.map(post)
  const said = () => posts.map(({ worker }) => worker.output().slice(-600)).join('\n--\n')
  let [newsAt, retries, hasWoken] = [startedAt, 0, false]

  /** Whether all is over. */
  async function watch(): Promise<boolean> {
    const seen = events.length
    await catchUp(board, events)
    if (events.length > seen) newsAt = performance.now()
    const frozen = frozenAt(remote)
    const sleeper = posts.find(({ worker }) => worker.child.pid === frozen?.pid)?.worker
    // It wakes as its task's next attempt begins, when only the fence can tell the two apart.
    if (frozen && !hasWoken && events.some(({ task, attempt }) => task === frozen.task && attempt > frozen.attempt)) {
      sleeper?.child.kill('SIGCONT')
      hasWoken = true
    }
    for (const { id, reason } of await board.list({ states: ['failed'] })) {
      if (!reason?.startsWith('The lease')) throw new Error(`Task ${id} failed: ${reason}`)
      await board.retry(id)
      retries++
    }
    const hasTried = new RegExp(`^${frozen?.task} (dropped|done)`, 'm').test(sleeper?.output() ?? '')
    return hasTried && (await board.counts(repo)).done === graph.length
  }

  try {
    for (let isOver = false; !isOver; await Bun.sleep(100)) {
      const wasDown = isDown
      isOver = await watch().catch((error) => (wasDown || isDown ? false : Promise.reject(error)))
      if (!isDown) for (const each of posts) each.revive()
      if (performance.now() - newsAt > QUIET_MS) throw new Error(`The board has stood still:\n${said()}`)
    }
  } finally {
    await Promise.allSettled(mishaps)
    for (const { worker } of posts) for (const signal of ['SIGCONT', 'SIGTERM'] as const) worker.child.kill(signal)
    await Promise.all(posts.map(({ worker, model }) => worker.child.exited.then(model.stop)))
  }
  const seconds = (performance.now() - startedAt) / 1000
  await Promise.all(mishaps)
  await catchUp(board, events)
  const stale = frozenAt(remote)
  if (!stale || kills !== bench.workerKills) throw new Error(`Only ${kills} workers were killed, or none was frozen.`)
  audit({ graph, tasks: await board.list(), events, runs, remote, stale })

  const note = (label: string, value: number) =>
    bench.note({ label: `Four workers: ${label}` }, bench.latigo.name, value)
  note('tasks done once, on top of their dependencies', graph.length)
  note('whole run, s', seconds)
  note('workers killed', kills)
  note(
    'leases that ran out',
    events.filter(({ state, reason }) => state !== 'running' && reason?.startsWith('The lease')).length - retries,
  )
  note('runs that the model finished and the board did not accept', runs.length - graph.length)
  note('tasks retried after losing three leases', retries)
}
