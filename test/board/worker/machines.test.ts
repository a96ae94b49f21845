// Two machines: a home and a clone each, a bare remote, and PostgreSQL.
import { expect } from 'bun:test'
import { existsSync, mkdirSync, readFileSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { alive, call, needs, until } from '../../support/scenario'
import { afterThisTest } from '../../support/setup'
import { git } from '../../worktrees/helpers'
import { addTask, boardSays, repository, taskOf } from '../helpers'
import { INITDB, startPostgres } from '../postgres'
import { ALL, bash, EDITS, first, startWorker, workOnce, write } from './helpers'

const machinesTest = (name: string, body: () => Promise<void>) => needs(INITDB)(name, body, 120_000)

async function machines(options: Parameters<typeof repository>[0]) {
  const [s, postgres] = await Promise.all([repository(options), startPostgres()])
  afterThisTest(postgres.remove)
  s.env.LATIGO_DATABASE_URL = postgres.url
  const [remote, clone, home] = ['remote.git', 'clone', 'home2'].map((name) => s.path(`../${name}`))
  git(s, 'init', '-q', '--bare', '-b', 'main', remote)
  git(s, 'remote', 'add', 'origin', remote)
  git(s, 'push', '-q', 'origin', 'main')
  git(s, 'clone', '-q', remote, clone)
  mkdirSync(home)
  const pushed = (branch: string, path: string) => git(s, '-C', remote, 'show', `${branch}:${path}`).trim()
  return { s, postgres, remote, pushed, other: { cwd: clone, env: { HOME: home } } }
}

machinesTest('another machine goes on with the very call that waited, at its own path', async () => {
  const { s, other, pushed, postgres } = await machines({
    files: { 'sub/b.txt': 'old\n' },
    script: [
      { calls: [call('Read', { file_path: 'sub/b.txt' }), call('Bash', { command: 'cd sub' })] },
      ({ text }) => {
        const folder = /Working directory: (.*)/.exec(text)![1]
        return {
          calls: [
            call('Write', { file_path: `${folder}/sub/b.txt`, content: 'new' }),
            call('Bash', { command: `env > env.txt; cp b.txt ${folder}/copy.txt` }),
          ],
        }
      },
      { text: 'Over.' },
    ],
    threads: { '[next]': [{ text: 'Nothing to do.' }] },
  })
  const id = await addTask(s, 'Move about', '--check', 'grep new copy.txt')
  const next = await addTask(s, '[next]', '--after', id, '--check', 'grep new copy.txt')
  await workOnce(s, [])
  await boardSays(s, ['answer', id, 'allow'])
  await workOnce(s, [], other)
  expect((await taskOf(s, id)).asked.question.tool).toBe('Bash')
  await boardSays(s, ['answer', id, 'allow'])
  await workOnce(s, [])

  const task = await taskOf(s, id)
  expect(task).toMatchObject({ state: 'done', attempts: 1 })
  expect(pushed(task.branch, 'copy.txt')).toBe('new')
  expect(pushed(task.branch, 'sub/env.txt')).not.toContain(postgres.password)
  expect(pushed((await taskOf(s, next)).branch, 'sub/b.txt')).toBe('new')
})

machinesTest('a remote that cannot be reached releases the task, and loses no work', async () => {
  const { s, other, remote, pushed } = await machines({
    script: [write('kept.txt', 'kept'), { text: 'Done.' }, first({ text: 'It was done already.' })],
  })
  const id = await addTask(s, 'Write')
  renameSync(remote, `${remote}.away`)
  const run = await startWorker(s, ['--once', ...EDITS], other).done
  expect(run).toMatchObject({ code: 1, stderr: expect.stringContaining('Cannot push to the remote origin') })
  expect((await taskOf(s, id)).state).toBe('ready')
  renameSync(`${remote}.away`, remote)
  await workOnce(s, EDITS, other)
  expect(pushed((await taskOf(s, id)).branch, 'kept.txt')).toBe('kept')
})

machinesTest('without the database a worker stops its agent, and it carries on when that is back', async () => {
  const { s, postgres } = await machines({ script: [bash('echo $$ > ~/pid; sleep 600'), first({ text: 'Done.' })] })
  const id = await addTask(s, 'Hang')
  const worker = startWorker(s, ['--once', ALL, '--lease', '10'])
  const file = join(s.home, 'pid')
  const pid = await until(() => existsSync(file) && Number(readFileSync(file, 'utf8')), 30_000)
  await postgres.stop()
  await until(() => !alive(pid), 30_000)
  await postgres.start()
  const { code, stdout } = await worker.done
  expect(code).toBe(0)
  expect(stdout).toMatch(/does not answer[\s\S]*answers again/)
  expect(stdout).not.toContain(postgres.password)
  expect(await taskOf(s, id)).toMatchObject({ state: 'done', attempts: 2 })
})
