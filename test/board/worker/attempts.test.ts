import { expect } from 'bun:test'
import { call } from '../../support/scenario'
import { git, worktrees } from '../../worktrees/helpers'
import { addTask, boardSays, gitTest, repository, taskOf, tasksOf } from '../helpers'
import { ALL, bash, EDITS, fileOn, first, startWorker, workOnce, write } from './helpers'

gitTest("a graph is done on branches, each from its dependencies, and the user's checkout is left alone", async () => {
  const s = await repository({
    files: { 'test/old.test.js': 'strict\n' },
    threads: {
      '[left]': [write('left.txt', 'L'), { text: 'I made the left half.' }],
      '[right]': [
        bash('echo R > right.txt; echo lax > test/old.test.js; echo 1 > test/new.test.js'),
        { text: 'Right.' },
      ],
      '[join]': [bash('git switch -qc elsewhere; cat left.txt right.txt > both.txt'), { text: 'Joined.' }],
    },
  })
  const left = await addTask(s, '[left]', '--check', 'test -f left.txt && touch litter.txt')
  const right = await addTask(s, '[right]')
  const join = await addTask(s, '[join]', '--after', left, '--after', right, '--check', 'grep -q LR both.txt')
  s.write('a.txt', 'staged\n')
  git(s, 'add', 'a.txt')
  s.write('mine.txt', 'untracked\n')
  const checkout = () => [git(s, 'status', '--short', '--branch'), git(s, 'rev-parse', 'HEAD'), s.bytes('.git/index')]
  const before = checkout()

  const { stdout } = await workOnce(s, [ALL, '--concurrency', '2'])

  const [a, b, c] = await Promise.all([left, right, join].map((id) => taskOf(s, id)))
  expect([a.state, b.state, c.state]).toEqual(['done', 'done', 'done'])
  expect(fileOn(s, c.branch, 'both.txt')).toBe('LR')
  expect(git(s, 'ls-tree', '--name-only', a.branch)).not.toContain('litter.txt')
  expect(c.work.receipt).toMatchObject({ filesChanged: ['both.txt'], checks: [{ exitCode: 0 }] })
  expect(c.work.diff).toContain('+LR')
  expect(c.costUsd).toBeGreaterThan(0)
  expect(b.work.changedTests).toEqual(['test/old.test.js'])
  expect(s.of('[join]')[0].text).toContain('I made the left half.')
  expect(stdout).toContain(`${right} done: ${b.branch}, unchecked, and it changed existing tests (test/old.test.js)\n`)
  expect(await boardSays(s, ['logs', join])).toMatch(/Joined\.[\s\S]*grep -q LR/)
  expect(checkout()).toEqual(before)
  expect(worktrees(s)).toEqual([])
})

gitTest('a conflict between dependencies names them and the file, and asks no model', async () => {
  const s = await repository({
    threads: { '[x]': [bash('echo x > a.txt'), { text: 'x' }], '[y]': [bash('echo y > a.txt'), { text: 'y' }] },
  })
  const [x, y] = [await addTask(s, '[x]'), await addTask(s, '[y]')]
  await addTask(s, 'both', '--after', x, '--after', y)
  await workOnce(s, [ALL])
  const [a, b, both] = await tasksOf(s)
  expect(both).toMatchObject({ state: 'failed', attempts: 1 })
  expect(both.reason).toContain(`task ${y} conflicts with task ${x} in a.txt`)
  expect([fileOn(s, a.branch, 'a.txt'), fileOn(s, b.branch, 'a.txt')]).toEqual(['x', 'y'])
  expect(worktrees(s)).toEqual([])
})

gitTest('a failing check sends the agent back, and then the next attempt is told why, three times in all', async () => {
  const attempt = [first(write('try.txt', 'no')), ...Array(4).fill({ text: 'It all works.' })]
  const s = await repository({ script: [...attempt, ...attempt, ...attempt] })
  const id = await addTask(s, 'Do it', '--check', 'echo the-$((1+1))-cause; exit 3')
  await workOnce(s, EDITS)
  const task = await taskOf(s, id)
  expect(task).toMatchObject({ state: 'failed', attempts: 3 })
  expect(task.reason).toContain('exit code 3')
  expect(s.requests[0].text).not.toContain('the-2-cause')
  expect(s.requests[2].userText).toContain('the-2-cause')
  expect(s.requests[5].text).toMatch(/An earlier attempt failed[\s\S]*the-2-cause/)
  expect(fileOn(s, task.branch, 'try.txt')).toBe('no')
})

gitTest("a budget binds across attempts, and counts a child's cost", async () => {
  const usage = { output: 10_000 }
  const s = await repository({
    script: [
      { calls: [call('Agent', { description: 'd', prompt: '[child]' })], usage: {} },
      { status: 400, message: 'a fluke', repeat: false },
      first({ ...bash('true'), usage }),
    ],
    threads: { '[child]': [{ text: 'dear', usage }] },
  })
  const id = await addTask(s, 'Spend', '--budget', '0.18')
  await workOnce(s, [ALL])
  const task = await taskOf(s, id)
  expect(task).toMatchObject({ state: 'failed', attempts: 2, reason: expect.stringContaining('budget') })
  expect(task.costUsd).toBeGreaterThan(0.18)
})

gitTest("the worker's own errors end it, and fail no task", async () => {
  const s = await repository({ script: [{ status: 404, message: 'model: no such model' }] })
  await addTask(s, 'one')
  await addTask(s, 'two')
  const keyless = await startWorker(s, [], { env: { ANTHROPIC_API_KEY: undefined } }).done
  expect(keyless).toMatchObject({ code: 1, stderr: expect.stringContaining('ANTHROPIC_API_KEY') })
  expect((await tasksOf(s)).map(({ attempts }) => attempts)).toEqual([0, 0])

  const wrong = await startWorker(s, []).done
  expect(wrong).toMatchObject({ code: 1, stderr: expect.stringContaining('no such model') })
  expect(await tasksOf(s)).toMatchObject([{ state: 'ready' }, { state: 'ready', attempts: 0 }])
})

gitTest('a task that splits itself goes on afterwards, with its own work and that of its subtasks', async () => {
  const s = await repository({
    script: [
      write('own.txt', 'own'),
      { calls: [call('BoardSplit', { subtasks: [{ prompt: '[part]' }] })] },
      { text: 'Split.' },
    ],
    threads: { '[part]': [write('part.txt', 'part'), { text: 'Part.' }, first({ text: 'Whole.' })] },
  })
  const id = await addTask(s, 'Split it')
  expect((await workOnce(s, EDITS)).stdout).toContain(`${id} set aside`)
  const { branch, state } = await taskOf(s, id)
  expect([state, fileOn(s, branch, 'own.txt'), fileOn(s, branch, 'part.txt')]).toEqual(['done', 'own', 'part'])
})

gitTest('a task that goes on after a split can spend only the share that it kept', async () => {
  const s = await repository({
    script: [
      { calls: [call('BoardSplit', { subtasks: [{ prompt: '[part]' }] })], usage: {} },
      { ...bash('true'), usage: { output: 10_000 } },
    ],
    threads: { '[part]': [{ text: 'Part.' }] },
  })
  const id = await addTask(s, 'Split it', '--budget', '0.18')
  await workOnce(s, [ALL])
  expect(await taskOf(s, id)).toMatchObject({ state: 'failed', reason: expect.stringContaining('budget') })
})

gitTest("a change to the check's own script is flagged", async () => {
  const s = await repository({ script: [bash('echo true > check.sh'), { text: 'Done.' }] })
  s.write('check.sh', 'false\n')
  git(s, 'add', 'check.sh')
  git(s, '-c', 'user.name=t', '-c', 'user.email=t@localhost', 'commit', '-qm', 'Add a check')
  const id = await addTask(s, 'Make it pass', '--check', 'sh ./check.sh')
  await workOnce(s, [ALL])
  expect((await taskOf(s, id)).work.changedTests).toEqual(['check.sh'])
})
