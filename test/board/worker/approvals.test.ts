import { expect } from 'bun:test'
import { call } from '../../support/scenario'
import { git, worktrees } from '../../worktrees/helpers'
import { addTask, boardSays, gitTest, repository, taskOf } from '../helpers'
import { ALL, bash, EDITS, fileOn, workOnce, write } from './helpers'

const COUNT = `perl -e 'print "x"' >> count.txt`

gitTest('a question parks the task, an approval is good for one call, and a denial binds any worker', async () => {
  const s = await repository({ script: [write('early.txt', 'early'), bash(COUNT), bash(COUNT), { text: 'Over.' }] })
  const id = await addTask(s, 'Count')
  expect((await workOnce(s, EDITS)).stdout).toContain(`${id} waiting`)
  const parked = await taskOf(s, id)
  expect(parked).toMatchObject({ state: 'waiting', asked: { question: { input: { command: COUNT } } } })
  expect(fileOn(s, parked.branch, 'early.txt')).toBe('early')
  expect(worktrees(s)).toEqual([])

  await boardSays(s, ['answer', id, 'allow'])
  await workOnce(s, EDITS)
  expect((await taskOf(s, id)).state).toBe('waiting')

  await boardSays(s, ['answer', id, 'deny', 'once is enough'])
  await workOnce(s, [ALL])
  const task = await taskOf(s, id)
  expect(task).toMatchObject({
    state: 'done',
    attempts: 1,
    work: { receipt: { filesChanged: ['count.txt', 'early.txt'] } },
  })
  expect(fileOn(s, task.branch, 'count.txt')).toBe('x')
  expect(s.requests[3].results[0].text).toContain('once is enough')
})

gitTest("a child's question parks the task too, and the answer is good for that call", async () => {
  const s = await repository({
    script: [{ calls: [call('Agent', { description: 'd', prompt: '[child]' })] }, bash(COUNT), { text: 'Over.' }],
    threads: { '[child]': [bash(COUNT)] },
  })
  const id = await addTask(s, 'Delegate')
  await workOnce(s, EDITS)
  expect((await taskOf(s, id)).asked.question).toMatchObject({ agent: {}, input: { command: COUNT } })
  await boardSays(s, ['answer', id, 'allow'])
  await workOnce(s, EDITS)
  expect(s.of()[1].userText).toContain('It is approved')
  expect(fileOn(s, (await taskOf(s, id)).branch, 'count.txt')).toBe('x')
})

gitTest("an agent's check meets the worker's rules, and its task is not the owner's word", async () => {
  const tasks = [
    { prompt: '[asks]', check: `perl -e 'exit 0'` },
    { prompt: '[denied]', check: 'touch ~/ran' },
  ]
  const s = await repository({
    script: [
      { calls: [call('Write', { file_path: 'own.txt', content: 'own' }), call('BoardSplit', { tasks })] },
      { text: 'Split.' },
    ],
    threads: { '[asks]': [{ text: 'a' }], '[denied]': [{ text: 'b' }] },
  })
  const parent = await addTask(s, 'Split it')
  const rules = [...EDITS, '--allowedTools', 'BoardSplit', '--disallowedTools', 'Bash(touch *)']
  expect((await workOnce(s, rules)).stdout).toContain(`${parent} set aside`)
  const [asks, denied] = await Promise.all((await taskOf(s, parent)).after.map((id: string) => taskOf(s, id)))
  expect(denied).toMatchObject({ state: 'failed', reason: expect.stringContaining('Bash(touch *)') })
  expect(asks).toMatchObject({ state: 'waiting', asked: { question: { input: { command: tasks[0].check } } } })
  expect(s.of('[asks]')[0].text).toContain('The user did not write this task')

  await boardSays(s, ['answer', asks.id, 'allow'])
  await workOnce(s, rules)
  expect(await taskOf(s, asks.id)).toMatchObject({ state: 'done', work: { receipt: { checks: [{ exitCode: 0 }] } } })
  expect(git(s, 'show', `worktree-task-${parent}-1:own.txt`)).toBe('own')
})
