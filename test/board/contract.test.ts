// One contract, on both stores. After it comes what only a server can do wrong.
import { Database } from 'bun:sqlite'
import { afterAll, describe, expect, test } from 'bun:test'
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { type AddressInfo, createServer } from 'node:net'
import { join } from 'node:path'
import pg from 'pg'
import { BOARD_LIMITS, type Board, MOST_FAILURES, type NewTask, type Work } from '../../src/core/board'
import { UserError } from '../../src/core/errors'
import { NOTHING_DONE } from '../../src/core/receipt'
import { openBoard, repositoryAt } from '../../src/jobs/board'
import { boardOver } from '../../src/jobs/board/board'
import { openPostgres } from '../../src/jobs/board/postgres'
import { openSqlite } from '../../src/jobs/board/sqlite'
import { afterThisTest } from '../support/setup'
import { needs, scratchFolder, until } from '../support/system'
import { INITDB, startPostgres } from './postgres'

const SLOW = 120_000
let started: ReturnType<typeof startPostgres> | undefined
const server = () => (started ??= startPostgres())
afterAll(async () => (await started)?.remove())

const id = (n: number) => n.toString(16).padStart(8, '0')
const task = (n: number, after: number[] = [], more: Partial<NewTask> = {}): NewTask => ({
  ...{ id: id(n), prompt: `Task ${n}`, origin: 'owner', base: 'base', after: after.map(id) },
  ...more,
})
const range = (length: number) => Array.from({ length }, (_, index) => index + 1)
const work: Work = {
  branch: 'b',
  commit: 'c',
  start: 's',
  summary: 'Did it',
  receipt: NOTHING_DONE,
  changedTests: [],
  diff: '+x',
}
const DONE = { as: 'done', work } as const
const FAILED = { as: 'failed', reason: 'The check failed.', mayRetry: false } as const
const question: any = { tool: 'Bash', input: { command: 'make' }, cwd: '/w' }
const piece = (name: string, offset: number, text: string) => ({ name, offset, bytes: Buffer.from(text) })

async function open(env: Record<string, string>): Promise<Board> {
  const board = await openBoard(env)
  afterThisTest(board.close)
  return board
}

const take = async (board: Board, seconds = 600) => (await board.claim('repo', 'w', seconds))!
const states = async (board: Board) => (await board.list()).map(({ state }) => state).join(' ')

/** The message of the `UserError` that it must reject with. */
async function refusal(pending: Promise<unknown>): Promise<string> {
  const error = await pending.then(
    () => 'It was accepted.',
    (error) => error,
  )
  expect(error).toBeInstanceOf(UserError)
  return error.message
}

const STORES = {
  SQLite: {
    test,
    env: async () => ({ LATIGO_HOME: scratchFolder() }),
    backend: async (env: any) => openSqlite(join(env.LATIGO_HOME, 'board/board.db')),
    async makeNewer(env: any) {
      using db = new Database(join(env.LATIGO_HOME, 'board/board.db'))
      db.run('PRAGMA user_version = 99')
    },
  },
  PostgreSQL: {
    test: needs(INITDB),
    env: async () => ({ LATIGO_DATABASE_URL: await (await server()).newDatabase() }),
    backend: (env: any) => openPostgres(env.LATIGO_DATABASE_URL, 'URL'),
    makeNewer: async (env: any) =>
      (await server()).query(env.LATIGO_DATABASE_URL, 'UPDATE latigo.version SET version = 99'),
  },
}

for (const [name, store] of Object.entries(STORES))
  describe(name, () => {
    const promise = (title: string, body: (board: Board, env: any) => Promise<void>) =>
      store.test(
        title,
        async () => {
          const env = await store.env()
          await body(await open(env), env)
        },
        SLOW,
      )

    promise('a task goes from added to done, and frees its dependant', async (board) => {
      const delegation = { agent: 'Explore', restrictions: '{}' }
      await board.add('repo', [
        task(3, [2, 1], { check: 'make', budgetUsd: 0.1, parent: id(9), delegation }),
        task(1),
        task(2),
      ])
      await board.add('other', [task(0xabc00000)])
      expect(await board.get(id(3))).toMatchObject({
        ...{ state: 'blocked', reason: `It waits for ${id(2)}, ${id(1)}.`, check: 'make', budgetUsd: 0.1, delegation },
        ...{ after: [id(2), id(1)], parent: id(9), attempts: 0, branch: null, work: null, asked: null, costUsd: 0 },
      })
      const [first, second] = [await take(board), await take(board)]
      expect(await take(board)).toBeUndefined()
      expect(await board.heartbeat(first.lease, { costUsd: 0.25, branch: 'early' })).toBe(true)
      expect(await board.get(id(1))).toMatchObject({ state: 'running', worker: 'w', branch: 'early', costUsd: 0.25 })
      for (const { lease } of [first, second, first]) expect(await board.settle(lease, DONE)).toBe(true)
      expect((await take(board)).dependencies).toMatchObject([
        { id: id(2), work },
        { id: id(1), work, branch: 'b' },
      ])
      expect(await board.list({ repo: 'repo', states: ['done'] })).toMatchObject([
        { work: { diff: '' } },
        { id: id(2) },
      ])
      expect(await board.counts('repo')).toMatchObject({ done: 2, running: 1, ready: 0 })
      const events = await board.events({ task: id(1) })
      expect(events.map(({ state, attempt }) => `${state} ${attempt}`)).toEqual(['ready 0', 'running 1', 'done 1'])
      expect(await board.events({ task: id(1), after: events[1].seq })).toEqual([events[2]])
      expect(await board.events({ repo: 'other' })).toMatchObject([
        { task: 'abc00000', time: expect.stringMatching(/Z$/) },
      ])
      expect((await board.get('abc'))?.repo).toBe('other')
      for (const none of ['', '%', 'f', '\0']) expect(await board.get(none)).toBeUndefined()
      expect(await refusal(board.get('0'))).toContain('Several tasks')
    })

    promise('the highest priority goes first, and of equals the oldest, whenever it became ready', async (board) => {
      await board.add('repo', [
        task(100, [20]),
        ...range(20)
          .reverse()
          .map((n) => task(n)),
        task(102, [], { priority: -1 }),
      ])
      await board.add('repo', [task(103, [], { priority: 5 })])
      const order = []
      for (let claim = await take(board); claim; claim = await take(board)) {
        order.push(claim.task.id)
        await board.settle(claim.lease, DONE)
      }
      expect(order).toEqual([103, 20, 100, ...range(19).reverse(), 102].map(id))
    })

    promise('bad input is named, and nothing of it is added', async (board) => {
      await board.add('repo', [task(1), task(2, [1])])
      await board.add('other', [task(9)])
      const path = (...tasks: number[]) => tasks.map(id).join(' → ')
      for (const [tasks, words] of [
        [[task(4, [5]), task(5, [6]), task(6, [4])], path(4, 5, 6, 4)],
        [[task(4, [4])], path(4, 4)],
        [[task(4, [77])], `no task "${id(77)}"`],
        [[task(4, [9])], 'another repository'],
        [[task(1)], 'already'],
        [[task(3)], 'Two tasks'],
        [[task(4, [], { id: 'x' })], 'eight hex'],
        [[task(4, [], { prompt: ' ' })], 'needs a prompt'],
        [[task(4, [], { prompt: 'x'.repeat(BOARD_LIMITS.promptCharacters + 1) })], 'limit is 200,000'],
        [[task(4, [], { priority: 2 ** 31 })], 'priority'],
        [[task(4, [], { budgetUsd: Number.NaN })], 'budget'],
        [range(BOARD_LIMITS.tasksAtOnce).map((n) => task(n + 10)), 'limit is 10,000'],
      ] as [NewTask[], string][])
        expect(await refusal(board.add('repo', [task(3), ...tasks]))).toContain(words)
      expect(await refusal(board.depend(id(1), [id(2)]))).toContain(path(1, 2, 1))
      expect(await refusal(board.retry(id(1)))).toContain('is ready')
      expect(await refusal(board.cancel(id(77)))).toContain('no task')
      expect(await states(board)).toBe('ready blocked ready')
      expect((await take(board)).task).toMatchObject({ id: id(1), after: [] })
      expect(await take(board)).toBeUndefined()
    })

    promise('a failure or a cancellation blocks all below it with the reason, until a retry', async (board) => {
      await board.add('repo', [task(1), task(2, [1]), task(3, [2])])
      await board.settle((await take(board)).lease, FAILED)
      await board.add('repo', [task(4, [3])])
      const reasons = async () => (await board.list({ states: ['blocked'] })).map(({ reason }) => reason)
      expect(await reasons()).toEqual(Array(3).fill(`It depends on ${id(1)}, which failed.`))
      expect(await refusal(board.depend(id(1), []))).toContain('is failed')
      await board.cancel(id(2))
      await board.retry(id(1), { budgetUsd: 3 })
      expect(await reasons()).toEqual(Array(2).fill(`It depends on ${id(2)}, which was cancelled.`))
      await board.retry(id(2))
      expect(await reasons()).toEqual([1, 2, 3].map((n) => `It waits for ${id(n)}.`))
      const again = await take(board)
      expect(again.task).toMatchObject({ attempts: 2, budgetUsd: 3, reason: FAILED.reason })
      await board.settle(again.lease, DONE)
      await board.depend(id(2), [id(1)])
      expect(await states(board)).toBe('done ready blocked blocked')
    })

    promise('failures are bounded, a release is none, and a retry counts anew', async (board) => {
      await board.add('repo', [task(1)])
      for (const _ of range(2)) {
        await board.settle((await take(board)).lease, { as: 'released', reason: 'Stopping.' })
        for (const _ of range(MOST_FAILURES))
          await board.settle((await take(board)).lease, { ...FAILED, mayRetry: true })
        expect(await states(board)).toBe('failed')
        await board.retry(id(1))
      }
    })

    promise('a lease that runs out is taken back, and its holder can change nothing but the cost', async (board) => {
      await board.add('repo', [task(1), task(2), task(3, [1])])
      const [stale, patient] = [await take(board, 1), await take(board)]
      await until(() => board.reap('repo').then(async () => (await states(board)) === 'ready running blocked'), 30_000)
      expect((await board.get(id(1)))?.reason).toBe('The lease of worker w ran out.')
      const fresh = await take(board)
      expect(fresh.lease.attempt).toBe(2)
      for (const lease of [stale.lease, { ...stale.lease, attempt: 2 }, { ...patient.lease, task: id(1) }]) {
        expect(await board.heartbeat(lease, { costUsd: 1, branch: 'stale', pieces: [piece('log', 0, 'x')] })).toBe(
          false,
        )
        expect(await board.settle(lease, DONE)).toBe(false)
        expect(await refusal(board.add('repo', [task(4)], lease))).toContain('no longer holds')
        expect(await refusal(board.depend(id(3), [id(2)], lease))).toContain('no longer holds')
      }
      await board.heartbeat(fresh.lease, { costUsd: 2 })
      expect(await board.get(id(1))).toMatchObject({ state: 'running', branch: null, work: null, costUsd: 3 })
      expect((await board.transcript(id(1), 1)).size).toBe(0)
      await board.cancel(id(1))
      expect(await board.settle(fresh.lease, DONE)).toBe(false)
      expect(await states(board)).toBe('cancelled running blocked')
    })

    promise('a heartbeat keeps a lease that is older than one which ran out', async (board) => {
      await board.add('repo', [task(1), task(2)])
      const [kept] = [await take(board, 4), await take(board, 4)]
      await until(async () => {
        expect(await board.heartbeat(kept.lease, { costUsd: 0 })).toBe(true)
        await board.reap('repo')
        return (await states(board)) === 'running ready'
      }, 30_000)
    })

    promise('a question parks the task, and its answer goes on with the same attempt', async (board) => {
      await board.add('repo', [task(1)])
      const first = await take(board)
      await board.add('repo', [task(2, [], { priority: -1 })], first.lease)
      await board.settle(first.lease, { as: 'waiting', work, question })
      const { asked } = (await board.get(id(1)))!
      const yes = { verdict: 'allow', by: 'me' } as const
      expect(await refusal(board.answer(id(1), 'older', yes))).toContain('another question')
      await board.answer(id(1), asked!.id, yes)
      expect(await refusal(board.answer(id(1), asked!.id, yes))).toContain('no question')
      const resumed = await take(board)
      expect(resumed).toMatchObject({
        lease: { attempt: 1 },
        task: { asked: { question, answer: yes } },
        dependencies: [],
      })
      expect(await board.settle(first.lease, DONE)).toBe(false)
      await board.settle(resumed.lease, DONE)
      expect(await states(board)).toBe('blocked ready')
    })

    promise(
      'a task that was split has another attempt, on top of its parts, even if they finished first',
      async (board) => {
        await board.add('repo', [task(1)])
        const { lease } = await take(board)
        expect(await refusal(board.add('repo', [task(2, [1])], lease))).toContain('cycle')
        await board.add('repo', [task(2)], lease)
        await board.settle((await take(board)).lease, DONE)
        await board.settle(lease, DONE)
        const last = await take(board)
        expect(last).toMatchObject({ lease: { task: id(1), attempt: 2 }, dependencies: [{ id: id(2) }] })
        await board.settle(last.lease, DONE)
        expect(await states(board)).toBe('done done')
      },
    )

    promise('a transcript grows by pieces, which may repeat or overlap', async (board) => {
      await board.add('repo', [task(1)])
      const { lease } = await take(board)
      const send = (...pieces: any[]) => board.heartbeat(lease, { costUsd: 0, pieces })
      await send(piece('log', 0, 'ab'), piece('blobs/x', 0, '\0\xff'), piece('log', 2, 'c'))
      await send(piece('log', 0, 'ab'), piece('log', 2, 'cde'))
      expect(await refusal(send(piece('log', 5, 'f'), piece('log', 9, 'gap')))).toContain('has 6 bytes')
      for (const name of ['../x', '/x', '']) expect(await refusal(send(piece(name, 0, 'x')))).toContain('cannot have')
      const huge = { name: 'big', offset: 0, bytes: new Uint8Array(BOARD_LIMITS.transcriptBytes - 1) }
      expect(await refusal(send(huge))).toContain('limit is 200,000,000')
      const files = [...(await board.transcript(id(1), 1))].map(([name, bytes]) => [
        name,
        Buffer.from(bytes).toString(),
      ])
      expect(Object.fromEntries(files)).toEqual({ log: 'abcde', 'blobs/x': '\0\xff' })
    })

    promise('odd text is kept whole in what was asked and done, and replaced in names and reasons', async (board) => {
      const [odd, plain] = ["a\0b\ud800c😀'?$1\\", "a\uFFFDb\uFFFDc😀'?$1\\"]
      await board.add(odd, [task(1, [], { prompt: odd, check: odd })])
      const { lease } = (await board.claim(odd, odd, 600))!
      await board.settle(lease, { ...FAILED, reason: odd, work: { ...work, summary: odd, diff: odd } })
      expect(await board.get(id(1))).toMatchObject({
        ...{ prompt: odd, check: odd, work: { summary: odd, diff: odd } },
        ...{ repo: plain, worker: plain, reason: plain },
      })
    })

    promise('a chain of 10,000 is added, blocked, mended and kept from closing', async (board) => {
      await board.add(
        'repo',
        range(10_000)
          .reverse()
          .map((n) => task(n, n > 1 ? [n - 1] : [])),
      )
      expect(await refusal(board.depend(id(1), [id(10_000)]))).toContain('(9981 more)')
      await board.cancel(id(1))
      expect((await board.get(id(10_000)))?.reason).toContain(`${id(1)}, which was cancelled`)
      await board.retry(id(1))
      expect((await board.get(id(10_000)))?.reason).toBe(`It waits for ${id(9999)}.`)
      expect(await board.events({})).toHaveLength(1000)
    })

    promise(
      'two parents that end at once free their child, and two edges at once make no cycle',
      async (board, env) => {
        const other = await open(env)
        for (const n of range(10).map((round) => round * 10)) {
          await board.add(`${n}`, [task(n), task(n + 1), task(n + 2, [n, n + 1]), task(n + 3), task(n + 4)])
          const [a, b] = await Promise.all([board, other].map((each) => each.claim(`${n}`, 'w', 600)))
          await Promise.all([board.settle(a!.lease, DONE), other.settle(b!.lease, DONE)])
          expect((await board.get(id(n + 2)))?.state).toBe('ready')
          const edges = [board.depend(id(n + 3), [id(n + 4)]), other.depend(id(n + 4), [id(n + 3)])]
          expect((await Promise.allSettled(edges)).map(({ status }) => status).sort()).toEqual([
            'fulfilled',
            'rejected',
          ])
        }
      },
    )

    promise('a claim that ends between the fetch and the commit loses nothing', async (board, env) => {
      await board.add('repo', [task(1)])
      const backend = await store.backend(env)
      const dying = boardOver({
        ...backend,
        write: () =>
          backend.write(async ({ queue }) => Promise.reject(new UserError(`Took ${await queue.take('repo', 600)}`))),
      })
      afterThisTest(dying.close)
      expect(await refusal(take(dying))).toMatch(/^Took [\da-f-]{36}$/)
      expect((await take(board)).lease).toMatchObject({ task: id(1), attempt: 1 })
    })

    promise('a newer format is refused', async (_, env) => {
      await store.makeNewer(env)
      expect(await refusal(openBoard(env))).toContain('format version 99')
    })

    store.test(
      'processes that start at once make one schema, and each task goes to one of them',
      async () => {
        const env = await store.env()
        const racers = range(4).map((n) => {
          const child = spawn(process.execPath, [join(import.meta.dir, 'contract-racer.ts'), `racer${n}`, '120'], {
            env: { ...env, HOME: scratchFolder() },
          })
          afterThisTest(() => void child.kill('SIGKILL'))
          const racer = { child, output: '', closed: once(child, 'close') }
          for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (racer.output += text))
          return racer
        })
        const allSay = (word: string) =>
          until(() => racers.every(({ output, child }) => output.includes(word) || child.exitCode !== null), 60_000)
        await allSay('loaded')
        for (const { child } of racers) child.stdin.write('go')
        await allSay('open')
        const board = await open(env)
        await board.add(
          'repo',
          range(120).map((n) => task(n, n > 20 ? [n - 20, n - 19] : [])),
        )
        const codes = await Promise.all(racers.map(async ({ closed }) => (await closed)[0]))
        const lines = racers.flatMap(({ output }) =>
          output
            .trim()
            .split('\n')
            .filter((line) => !/^(loaded|open)$/.test(line)),
        )
        expect(lines.sort()).toEqual(range(120).map((n) => `${id(n)} true true`))
        expect(codes).toEqual([0, 0, 0, 0])
      },
      SLOW,
    )
  })

describe('a database server', () => {
  const withServer = needs(INITDB)

  withServer(
    'its restart fails the calls in between, and loses nothing',
    async () => {
      const [env, db] = [await STORES.PostgreSQL.env(), await server()]
      const board = await open(env)
      await board.add('repo', [task(1), task(2, [1])])
      const { lease } = await take(board)
      const beats = Promise.allSettled(range(50).map(() => board.heartbeat(lease, { costUsd: 1 })))
      await db.stop()
      try {
        for (const beat of await beats) if (beat.status === 'rejected') expect(beat.reason).toBeInstanceOf(UserError)
        for (const call of [() => board.settle(lease, DONE), () => board.add('new', []), () => openBoard(env)]) {
          const message = await refusal(call())
          expect(message).toMatch(/^The database at 127.0.0.1:\d+\/board\d+ cannot be used/)
          expect(message).not.toContain(db.password)
        }
      } finally {
        await db.start()
      }
      expect(await board.settle(lease, DONE)).toBe(true)
      expect((await take(board)).task.id).toBe(id(2))
    },
    SLOW,
  )

  withServer(
    'a stalled writer is thrown out, and a silent server given up on',
    async () => {
      const silent = createServer().listen(0, '127.0.0.1')
      await once(silent, 'listening')
      afterThisTest(() => void silent.close())
      const url = `postgres://u:p@127.0.0.1:${(silent.address() as AddressInfo).port}/x`
      const givenUp = refusal(openBoard({ LATIGO_DATABASE_URL: url }))

      const env = await STORES.PostgreSQL.env()
      const board = await open(env)
      const stalled = new pg.Client(env.LATIGO_DATABASE_URL)
      const thrownOut = once(
        stalled.on('error', () => {}),
        'error',
      )
      await stalled.connect()
      await stalled.query(`BEGIN; SELECT pg_advisory_xact_lock(${0x6c617469})`)
      await board.add('repo', [task(1)])
      expect((await thrownOut)[0].code).toBe('57P01')
      expect(await givenUp).toContain('timeout')
    },
    SLOW,
  )

  withServer(
    'a ready task is a pg-boss job, which outlasts any backlog',
    async () => {
      const env = await STORES.PostgreSQL.env()
      await (await open(env)).add('repo', [task(1), task(2, [1])])
      const jobs = `SELECT tasks.id, job.state, keep_until > now() + interval '50 years' AS kept
                  FROM latigo_queue.job LEFT JOIN latigo.tasks ON tasks.job = job.id::text`
      expect(await (await server()).query(env.LATIGO_DATABASE_URL, jobs)).toEqual([
        { id: id(1), state: 'created', kept: true },
      ])
    },
    SLOW,
  )

  withServer(
    'a wrong address is explained without its password',
    async () => {
      const { url, password } = await server()
      for (const [wrong, words] of [
        [url.replace(password, 'hunter2'), 'password authentication failed'],
        ['postgres://localhost:1/hunter2@127.0.0.1/x', 'percent-encoded'],
        ['mysql://u:hunter2@127.0.0.1/x', 'must look like'],
        ['password=hunter2', 'must look like'],
      ]) {
        const message = await refusal(openBoard({ LATIGO_DATABASE_URL: wrong }))
        expect(message).toContain(words)
        expect(message).not.toContain('hunter2')
      }
    },
    SLOW,
  )
})

needs('git')('a folder belongs to the board of its checkout, or of its remote if the board is shared', async () => {
  const root = scratchFolder()
  const env = { PATH: process.env.PATH, HOME: root }
  const shared = { ...env, LATIGO_DATABASE_URL: 'postgres://unused' }
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@localhost', ...args], {
      cwd: root,
      env,
      stdio: 'pipe',
    })
      .toString()
      .trim()
  git('init')
  expect(await refusal((await repositoryAt(root, env)).head())).toContain('no commit')
  git('commit', '--allow-empty', '-m', 'Start')
  git('worktree', 'add', 'linked')
  expect(await repositoryAt(join(root, 'linked'), env)).toMatchObject({ repo: root, root, remote: undefined })
  expect(await refusal(repositoryAt(root, shared))).toContain('git remote add')
  git('remote', 'add', 'origin', 'unset')
  for (const url of [
    'git@Example.com:a/b.git',
    'https://me:p@ss@example.com/a/b/',
    'ssh://git@example.com:22/a/b.git',
  ]) {
    git('remote', 'set-url', 'origin', url)
    expect(await repositoryAt(root, shared)).toMatchObject({ repo: 'example.com/a/b', remote: 'origin' })
  }
  const named = await repositoryAt(root, { ...shared, LATIGO_BOARD: 'ours' })
  expect(named.repo).toBe('ours')
  expect(await refusal(named.head())).toContain('push first')
  git('update-ref', 'refs/remotes/origin/main', 'HEAD')
  expect(await named.head()).toBe(git('rev-parse', 'HEAD'))
})
