import { expect } from 'bun:test'
import { openBoard } from '../../../src/jobs/board'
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

gitTest("an agent's task is not the owner's word: its check meets the rules, and its restrictions hold", async () => {
  const s = await repository({
    threads: { '[asks]': [write('a.txt', 'new'), { text: 'a' }], '[denied]': [{ text: 'b' }] },
  })
  const common = { origin: 'agent' as const, base: git(s, 'rev-parse', 'HEAD').trim() }
  const [asks, denied, check] = ['aaaaaaaa', 'bbbbbbbb', `perl -e 'exit 0'`]
  const delegation = { restrictions: JSON.stringify({ permissions: { deny: ['Edit(/a.txt)'] } }) }
  const board = await openBoard(s.env)
  await board.add(s.repo, [
    { ...common, id: asks, prompt: '[asks]', check, delegation },
    { ...common, id: denied, prompt: '[denied]', check: 'touch ran' },
  ])
  await board.close()
  const rules = [...EDITS, '--disallowedTools', 'Bash(touch *)']
  await workOnce(s, rules)
  expect(await taskOf(s, denied)).toMatchObject({ state: 'failed', reason: expect.stringContaining('deny') })
  expect(await taskOf(s, asks)).toMatchObject({ state: 'waiting', asked: { question: { input: { command: check } } } })
  expect(s.of('[asks]')[0].text).toContain('The user did not write this task')
  expect(s.of('[asks]')[1].results[0].text).toContain('Edit(/a.txt)')

  await boardSays(s, ['answer', asks, 'allow'])
  await workOnce(s, rules)
  expect(await taskOf(s, asks)).toMatchObject({ state: 'done', work: { receipt: { checks: [{ exitCode: 0 }] } } })
})
