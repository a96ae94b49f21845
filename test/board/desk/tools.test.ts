import { expect } from 'bun:test'
import type { Board, Claim } from '../../../src/core/board'
import { boardTools } from '../../../src/tools/board'
import { addTask, gitTest, repository } from '../helpers'
import { standIn, work } from './stand-in'

function caller(store: Board, claim: Claim) {
  const tools = boardTools(store, claim).deferredTools()
  return async (name: string, input: any): Promise<any> => {
    const tool = tools.find((each) => each.name === name)!
    return tool.run(tool.validate(input), { signal: new AbortController().signal } as any)
  }
}

const subtasks = (count: number) => ({ subtasks: Array.from({ length: count }, () => ({ prompt: 'part' })) })

gitTest('subtasks share what is left of the budget, and are bounded in number and depth', async () => {
  const s = await repository()
  const id = await addTask(s, 'Large', '--budget', '10')
  const { store, take, repo } = await standIn(s)
  const claim = await take()
  const use = caller(store, claim)
  await store.heartbeat(claim.lease, { costUsd: 1 })
  await expect(use('BoardSplit', { subtasks: [{ prompt: 'a', after: [2] }] })).rejects.toThrow('the position 2')
  await expect(use('BoardSplit', { subtasks: [{ prompt: 'a', after: [1] }] })).rejects.toThrow(/cycle|itself/)
  const { ids } = (await use('BoardSplit', { subtasks: [{ prompt: 'a' }, { prompt: 'b', after: [1] }] })).details
  const rivals = await Promise.allSettled([use('BoardSplit', subtasks(5)), use('BoardSplit', subtasks(5))])
  expect(rivals.map(({ status }) => status)).toEqual(['fulfilled', 'rejected'])
  const [, ...made] = await store.list({ repo })
  expect(made.map(({ budgetUsd }) => budgetUsd)).toEqual([3, 3, 0.5, 0.5, 0.5, 0.5, 0.5])
  expect(made[1]).toMatchObject({ origin: 'agent', parent: id, after: [ids[0]], state: 'blocked' })
  await store.settle(claim.lease, { as: 'done', work: work() })
  expect((await store.get(id))?.state).toBe('blocked')

  for (const task of made.slice(1)) await store.cancel(task.id)
  await caller(store, await take())('BoardSplit', subtasks(1))
  await expect(caller(store, await take())('BoardSplit', subtasks(1))).rejects.toThrow('nested 2 deep')
})

gitTest('an agent changes only its own task and subtasks, and only while it holds the lease', async () => {
  const s = await repository()
  const [own, other] = [await addTask(s, 'Own'), await addTask(s, 'Other')]
  const { store, take, repo } = await standIn(s)
  const use = caller(store, await take())
  await store.add('another repository', [{ id: 'abcdef01', prompt: 'Foreign', origin: 'owner', base: 'a'.repeat(40) }])
  await expect(use('BoardDepend', { task: other, on: [own] })).rejects.toThrow('neither your task nor')
  await expect(use('BoardDepend', { on: ['abcdef01'] })).rejects.toThrow('no task abcdef01')
  const [part] = (await use('BoardSplit', subtasks(1))).details.ids
  await use('BoardDepend', { task: part, on: [other] })
  expect((await use('BoardList', {})).content.split('\n')).toEqual([
    `${part}  blocked  your subtask  after ${other}  part`,
    `${own}  running  your task  after ${part}  Own`,
    `${other}  ready  Other`,
  ])

  await store.cancel(own)
  await store.retry(own)
  await expect(use('BoardSplit', subtasks(1))).rejects.toThrow()
  await expect(use('BoardDepend', { on: [other] })).rejects.toThrow()
  expect((await store.list({ repo })).map(({ after }) => after)).toEqual([[part], [], [other]])
})
