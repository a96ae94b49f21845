import { expect } from 'bun:test'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { alive, type Scenario, until } from '../../support/scenario'
import { worktrees } from '../../worktrees/helpers'
import { addTask, boardSays, gitTest, repository, taskOf } from '../helpers'
import { ALL, bash, fileOn, first, startWorker, workOnce, write } from './helpers'

const HANG = bash('echo half > half.txt; echo $$ > ~/pid; sleep 600')

async function hanging(s: Scenario, args: string[] = []) {
  const id = await addTask(s, 'Hang')
  const worker = startWorker(s, [ALL, ...args])
  const file = join(s.home, 'pid')
  const pid = await until(() => existsSync(file) && Number(readFileSync(file, 'utf8')), 30_000)
  return { id, worker, pid }
}

gitTest('SIGTERM releases the task, and the next attempt carries on from its work', async () => {
  const s = await repository({ script: [HANG, first({ text: 'Finished.' })] })
  const { id, worker, pid } = await hanging(s)
  worker.kill()
  expect((await worker.done).code).toBe(0)
  expect(alive(pid)).toBe(false)
  expect((await taskOf(s, id)).state).toBe('ready')
  await workOnce(s, [ALL])
  const task = await taskOf(s, id)
  expect(task).toMatchObject({ state: 'done', attempts: 2 })
  expect(fileOn(s, task.branch, 'half.txt')).toBe('half')
})

gitTest('a cancellation stops the agent and its processes, and keeps its work', async () => {
  const s = await repository({ script: [HANG] })
  const { id, worker, pid } = await hanging(s, ['--once'])
  await boardSays(s, ['cancel', id])
  expect((await worker.done).stdout).toContain(`${id} dropped`)
  expect(alive(pid)).toBe(false)
  expect(fileOn(s, `worktree-task-${id}-1`, 'half.txt')).toBe('half')
})

gitTest('a worker that was frozen past its lease stops, and its result does not count', async () => {
  const s = await repository({ script: [HANG, first(write('whole.txt', 'whole')), { text: 'Done.' }] })
  const { id, worker, pid } = await hanging(s, ['--once', '--lease', '8'])
  worker.kill('SIGSTOP')
  await workOnce(s, [ALL])
  worker.kill('SIGCONT')
  expect((await worker.done).stdout).toContain(`${id} dropped`)
  expect(alive(pid)).toBe(false)
  expect(await taskOf(s, id)).toMatchObject({
    state: 'done',
    attempts: 2,
    work: { receipt: { filesChanged: ['whole.txt'] } },
  })
})

gitTest("a killed worker's files are committed by the next, which removes its worktree", async () => {
  const s = await repository({ script: [HANG, first({ text: 'Done.' })] })
  const { id, worker, pid } = await hanging(s, ['--lease', '8'])
  worker.kill('SIGKILL')
  await until(() => !alive(pid))
  await workOnce(s, [ALL])
  expect((await taskOf(s, id)).state).toBe('done')
  expect(fileOn(s, `worktree-task-${id}-1`, 'half.txt')).toBe('half')
  expect(worktrees(s)).toEqual([])
})

gitTest('an attempt that makes no progress fails, and is tried again', async () => {
  const s = await repository({ script: [bash('sleep 600'), first({ text: 'Done.' })] })
  const id = await addTask(s, 'Hang')
  await workOnce(s, [ALL, '--stall', '8'])
  expect(await taskOf(s, id)).toMatchObject({ state: 'done', attempts: 2 })
  expect(s.requests[1].text).toContain('no progress for')
})
