import { expect } from 'bun:test'
import { agent, deferred, firstResult } from '../../agents/helpers'
import { startGateway } from '../../gateway/helpers'
import { call, until } from '../../support/scenario'
import { openTerminal } from '../../support/terminal'
import { approve } from '../../terminal/helpers'
import { ALL, git } from '../../worktrees/helpers'
import { gitTest, repository, tasksOf } from '../helpers'
import { question, standIn, work } from './stand-in'

const remote = (more: object = {}) => ({ calls: [agent('Mend it', { isolation: 'remote', ...more })] })
const DONE = { text: 'done' }

gitTest(
  "a remote child carries its parent's restrictions and budget, and brings back its cost and branch",
  async () => {
    const s = await repository({
      files: {
        'app/b.txt': '',
        '.claude/agents/far.md':
          '---\nname: far\ndescription: d\nisolation: remote\ndisallowedTools: WebFetch\n---\nWork.',
      },
      script: [{ calls: [agent('Mend it', { subagent_type: 'far' })] }, DONE],
    })
    const { store, take } = await standIn(s)
    const rules = { permissions: { ask: ['Bash(git push *)'], deny: ['Read(./private/key)'], allow: ['Bash(make *)'] } }
    const run = s.start(
      ['-p', 'go', ALL, '--max-budget-usd', '5', '--output-format', 'json', '--settings', JSON.stringify(rules)],
      { cwd: 'app' },
    )
    const { task, lease } = await take()
    expect(task).toMatchObject({
      prompt: 'Mend it',
      origin: 'agent',
      base: git(s, 'rev-parse', 'HEAD').trim(),
      delegation: { agent: 'far' },
    })
    expect(task.budgetUsd).toBeWithin(4, 5)
    expect(JSON.parse(task.delegation!.restrictions).permissions).toEqual({
      ask: ['Bash(git push *)'],
      deny: expect.arrayContaining(['Read(/app/private/key)', 'WebFetch']),
    })
    await store.heartbeat(lease, { costUsd: 2 })
    await store.settle(lease, { as: 'done', work: work() })
    expect(JSON.parse((await run.done).stdout).total_cost_usd).toBeWithin(2, 3)
    expect(firstResult(s.requests[1])).toMatch(/^All mended\..*Check passed: make test.*git merge latigo\/result/s)
  },
)

gitTest('sending one is refused in plan mode, and needs approval by default', async () => {
  for (const [args, reason] of [
    [['--permission-mode', 'plan', '--allowedTools', 'Agent'], 'plan mode changes nothing'],
    [[], '--allowedTools Agent would allow it'],
  ] as const) {
    const s = await repository({ script: [remote(), DONE] })
    await s.run(['-p', 'go', ...args])
    expect(firstResult(s.requests[1])).toContain(reason)
    expect(await tasksOf(s)).toEqual([])
  }
})

gitTest("its question goes to the parent's user, and Esc cancels its task", async () => {
  const s = await repository({ script: [remote()] })
  const { store, take } = await standIn(s)
  const t = openTerminal(s, ['--allowedTools', 'Agent'])
  await t.say('go')
  await store.settle((await take()).lease, { as: 'waiting', work: work(), question: question('make deploy') })
  await approve(t, 'make deploy')
  const { task } = await take()
  expect(task.asked?.answer?.verdict).toBe('allow')
  await t.press('escape')
  await until(async () => (await store.get(task.id))?.state === 'cancelled')
})

gitTest('it says when no worker takes it, and an interrupt cancels it', async () => {
  const s = await repository({ script: [remote()] })
  const run = s.start(['-p', 'go', ALL])
  await until(() => run.output.stderr.includes('No worker has taken'))
  run.kill('SIGINT')
  await run.done
  expect(await tasksOf(s)).toMatchObject([{ state: 'cancelled' }])
})

gitTest('in the background, TaskStop cancels it', async () => {
  const s = await repository()
  const { take } = await standIn(s)
  s.script([
    remote({ run_in_background: true, name: 'far' }),
    () => take().then(() => ({ calls: [call('TaskStop', { task_id: 'far' })] })),
    DONE,
  ])
  await s.run(['-p', 'go', ALL])
  expect(firstResult(s.requests[2])).toContain('was stopped')
  expect(await tasksOf(s)).toMatchObject([{ state: 'cancelled' }])
})

gitTest("a message starts from its last work, and the tree's budget ends it with its subtasks", async () => {
  const s = await repository({
    script: [
      remote({ name: 'far' }),
      { calls: [deferred('SendMessage', { to: 'far', message: 'And the docs' })] },
      DONE,
    ],
  })
  const { store, take, repo } = await standIn(s)
  const run = s.start(['-p', 'go', ALL, '--max-budget-usd', '5'])
  const first = await take()
  await store.settle(first.lease, { as: 'done', work: work() })
  const { task, lease } = await take()
  expect(task).toMatchObject({
    after: [first.task.id],
    prompt: expect.stringMatching(/Mend it.*Now do this.*And the docs/s),
  })
  await store.add(repo, [{ id: 'abcdef01', prompt: 'part', origin: 'agent', base: task.base, parent: task.id }], lease)
  await until(() => s.requests.length === 3)
  await store.heartbeat((await take()).lease, { costUsd: 6 })
  expect((await run.done).stdout).toContain('Reached the budget of $5')
  expect((await tasksOf(s)).map(({ state }) => state)).toEqual(['done', 'cancelled', 'cancelled'])
})

gitTest("the gateway's agents cannot send one", async () => {
  const s = await repository({ script: [remote(), DONE] })
  const gateway = await startGateway(s, { args: ['--allowedTools', 'Agent'] })
  await gateway.ask('go')
  expect(firstResult(s.requests[1])).toContain('this agent is confined')
})
