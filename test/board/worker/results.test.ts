// What counts as a task's result, and what a worker takes on trust from the board.
import { expect } from 'bun:test'
import { existsSync } from 'node:fs'
import { NOTHING_DONE } from '../../../src/core/receipt'
import { openBoard } from '../../../src/jobs/board'
import { asker } from '../../../src/worker/approvals'
import { call } from '../../support/scenario'
import { git } from '../../worktrees/helpers'
import { addTask, boardSays, gitTest, repository, taskOf } from '../helpers'
import { ALL, bash, EDITS, fileOn, first, workOnce, write } from './helpers'

gitTest('what the check saw is what is committed, even where git was told to look away', async () => {
  const hide = 'git update-index --assume-unchanged a.txt; git update-index --skip-worktree b.txt'
  const s = await repository({
    files: { 'b.txt': 'old\n' },
    script: [bash(`${hide}; echo new | tee a.txt b.txt`), { text: 'Done.' }],
  })
  git(s, 'config', 'diff.noprefix', 'true')
  const id = await addTask(s, 'Hide', '--check', 'grep new a.txt && grep new b.txt')
  await workOnce(s, [ALL])
  const { state, branch, work } = await taskOf(s, id)
  expect([state, fileOn(s, branch, 'a.txt'), fileOn(s, branch, 'b.txt')]).toEqual(['done', 'new', 'new'])
  expect(work.diff).toContain('+++ b/a.txt')
})

gitTest("a commit that the check makes is no part of the task's result", async () => {
  const s = await repository({ script: [write('made.txt', 'made'), { text: 'Done.' }] })
  const check = 'git rm -q made.txt && git -c user.name=n -c user.email=n@localhost commit -qm gone'
  const id = await addTask(s, 'Make', '--check', check)
  await workOnce(s, EDITS)
  const { branch, work } = await taskOf(s, id)
  expect([fileOn(s, work.commit, 'made.txt'), fileOn(s, branch, 'made.txt')]).toEqual(['made', 'made'])
})

gitTest('the check of a task that has split itself waits for its subtasks', async () => {
  const s = await repository({
    script: [{ calls: [call('BoardSplit', { subtasks: [{ prompt: '[part]' }] })] }, { text: 'Split.' }],
    threads: { '[part]': [write('part.txt', 'part'), { text: 'Part.' }, first({ text: 'Whole.' })] },
  })
  const id = await addTask(s, 'Split it', '--check', 'test -f part.txt')
  await workOnce(s, EDITS)
  expect(await taskOf(s, id)).toMatchObject({ state: 'done', work: { receipt: { checks: [{ exitCode: 0 }] } } })
  expect(s.requests).toHaveLength(5)
})

gitTest('a stored commit cannot become an option of git', async () => {
  const s = await repository({ script: [] })
  const id = await addTask(s, 'Go on')
  const board = await openBoard(s.env)
  const { lease, task } = (await board.claim(s.repo, 'w', 600))!
  const work = {
    ...{ branch: `worktree-task-${id}-1`, commit: task.base, start: `--output=${s.path('written')}` },
    ...{ summary: '', receipt: NOTHING_DONE, changedTests: [], diff: '' },
  }
  const question = { callId: 'c', tool: 'Bash', input: {}, cwd: '/', reason: '', findings: [], suggestions: [] }
  await board.settle(lease, { as: 'waiting', work, question })
  await board.close()
  await boardSays(s, ['answer', id, 'allow'])
  await workOnce(s, EDITS)
  expect(existsSync(s.path('written'))).toBe(false)
  expect((await taskOf(s, id)).state).toBe('failed')
})

gitTest('a failure is told from a release, whatever its reason says', async () => {
  const s = await repository({ script: [{ text: 'Done.' }] })
  await addTask(s, 'Again')
  const board = await openBoard(s.env)
  const take = async () => (await board.claim(s.repo, 'w', 600))!.lease
  await board.settle(await take(), { as: 'failed', reason: 'Released: the hounds', mayRetry: true })
  await board.settle(await take(), { as: 'released', reason: 'a pause' })
  await board.close()
  await workOnce(s, EDITS)
  expect(s.requests[0].text).toMatch(/An earlier attempt failed.*\s.*the hounds/)
})

gitTest("an approval covers another description only of a command, since a tool's may be its content", async () => {
  const verdictOn = async (tool: string) => {
    const question: any = { callId: 'c', tool, cwd: '/w', input: { description: 'as shown' } }
    const answered = () => ({ id: 'q', question, answer: { verdict: 'allow' as const, by: 'owner' } })
    const ask = asker({ cwd: () => '/w', answered, isOpen: () => false, park() {} })
    return (await ask({ ...question, input: { description: 'other' } }, AbortSignal.any([]))).verdict
  }
  expect([await verdictOn('Bash'), await verdictOn('mcp__tracker__create')]).toEqual(['allow', 'defer'])
})

gitTest('files in a repository of their own, which no commit would hold, do not make a task done', async () => {
  const nest = 'git init -q lib; cd lib; touch f; git add f; git -c user.name=n -c user.email=n@localhost commit -qm f'
  const s = await repository({
    script: [bash(nest), { text: 'Done.' }, first(write('lib/f', '')), { text: 'Done again.' }],
  })
  const id = await addTask(s, 'Nest', '--check', 'test -f lib/f')
  await workOnce(s, [ALL])
  const { branch } = await taskOf(s, id)
  expect(git(s, 'ls-tree', '-r', '--name-only', branch)).toContain('lib/f')
  expect(s.requests[2].text).toContain('lib/ is a git repository of its own')
})
