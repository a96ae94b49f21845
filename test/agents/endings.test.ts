// Limits hold across wakes, and a run that ends leaves nothing going.
import { expect, test } from 'bun:test'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { createTasks } from '../../src/core/tasks'
import { bash, DONE, write } from '../approvals/host'
import { scenario, until } from '../support/scenario'
import { BEHIND, hooks, mail, mate, OK } from '../teams/helpers'
import { ALLOWED, lastResult, workflow } from '../workflows/helpers'
import { gitTest, ISOLATED, repository } from '../worktrees/helpers'
import { agent, childRecords, deferred, firstResult } from './helpers'

const ALL = '--dangerously-skip-permissions'
const JSON_OUT = ['--output-format', 'json']

/** The lead thanks its teammate for each report. */
const thanking = () =>
  scenario({
    script: [
      { calls: [mate('ann', BEHIND)] },
      ({ userText, results }) =>
        [userText, ...results.map(({ text }) => text)].join().includes('has ended')
          ? { calls: [mail('ann', 'thanks')], repeat: true }
          : { text: 'waiting', repeat: true },
    ],
    threads: { '[ann]': [{ text: 'you are welcome', repeat: true }] },
  })

test('--max-turns counts the steps of every turn that news starts', async () => {
  const s = await thanking()
  const run = await s.run(['-p', 'go', '--max-turns', '6', ...JSON_OUT])
  expect(run.json.subtype).toBe('error_max_turns')
  expect(s.of()).toHaveLength(6)
})

test('with no limit set, a lead and a teammate that thank each other stop', async () => {
  const s = await thanking()
  expect((await s.run(['-p', 'go'])).code).toBe(0)
  expect(s.of('[ann]')).toHaveLength(101)
  expect(s.of().at(-1)?.text).toContain('written to 100 times')
}, 60_000)

test('a run that has reached its limit stops its background work, and reports what that changed', async () => {
  const s = await scenario({
    script: [
      { calls: [agent('[slow]', BEHIND), deferred('Monitor', { description: 'wait', command: 'sleep 600' })] },
      () => until(() => existsSync(s.path('began'))).then(() => ({ calls: [bash('true')] })),
    ],
    threads: { '[slow]': [{ calls: [bash('touch began; sleep 600')] }] },
  })
  const run = await s.run(['-p', 'go', ALL, '--max-turns', '2', ...JSON_OUT])
  expect(run.json).toMatchObject({ subtype: 'error_max_turns', receipt: { files_changed: ['began'] } })
  expect(childRecords(s)[0].status).toBe('stopped')
})

test("after SIGINT, a child's check that an earlier turn reported is in the receipt once", async () => {
  const s = await scenario({
    files: { 'package.json': '{"scripts":{"test":"true"}}' },
    script: [{ calls: [agent('[child]', BEHIND)] }, () => until(() => s.of('[child]').length === 2).then(() => OK)],
    threads: {
      '[child]': [
        { calls: [bash('npm test')] },
        () => until(() => s.logEntries().some(({ kind }) => kind === 'turn_end')).then(() => ({ calls: [write('a')] })),
        { text: 'x', stall: true },
      ],
    },
  })
  const run = s.start(['-p', 'go', ALL, ...JSON_OUT])
  await until(() => s.of('[child]').length === 3)
  run.kill('SIGINT')
  expect((await run.done).json.receipt).toEqual({
    files_changed: ['a'],
    checks: [{ command: 'npm test', exit_code: 0 }],
    edited_after_last_check: true,
  })
})

gitTest("a check in a child's worktree vouches for the files there, and for none of its parent's", async () => {
  async function isEditedAfterCheck(ownCalls: ReturnType<typeof write>[]): Promise<boolean> {
    const s = await repository({
      files: { 'package.json': '{"scripts":{"test":"true"}}' },
      script: [{ calls: [...ownCalls, agent('[child]', ISOLATED)] }, DONE],
      threads: { '[child]': [{ calls: [write('theirs'), bash('npm test')] }, OK] },
    })
    return (await s.run(['-p', 'go', ALL, ...JSON_OUT])).json.receipt.edited_after_last_check
  }
  expect([await isEditedAfterCheck([]), await isEditedAfterCheck([write('mine')])]).toEqual([false, true])
})

test('stopping all tasks stops one that began meanwhile', async () => {
  const tasks = createTasks()
  function keep(id: string, whileStopping = () => {}): void {
    const { promise: done, resolve } = Promise.withResolvers<string>()
    function stop(): Promise<string> {
      whileStopping()
      resolve(id)
      return done
    }
    tasks.keep({ id, type: 'local_agent', description: id, done, stop })
  }
  keep('first', () => keep('second'))
  expect(await tasks.stopAll()).toEqual(['first', 'second'])
})

test('a TeammateIdle hook that says not to continue ends the teammate', async () => {
  const s = await scenario({ script: [{ calls: [mate('ann')] }, DONE], threads: { '[ann]': [OK] } })
  await s.run(['-p', 'go', ...hooks({ TeammateIdle: `echo '{"continue":false,"stopReason":"enough"}'` })])
  expect(s.of('[ann]')).toHaveLength(1)
  expect(firstResult(s.of()[1])).toContain('TeammateIdle hook stopped it: enough')
})

test('after a restart, a name that was given again belongs to the newest child', async () => {
  const keys = ['[1]', '[2]', '[3]', '[4]', '[5]', '[6]']
  const s = await scenario({
    script: [...keys.map((key) => ({ calls: [agent(key, { name: 'ann' })] })), DONE],
    threads: Object.fromEntries(keys.map((key) => [key, [{ text: 'ok', repeat: true }]])),
  })
  await s.run(['-p', 'go'])
  s.script([{ calls: [mail('ann', 'more')] }, { text: 'done', repeat: true }])
  await s.run(['-p', 'again', '-c'])
  expect(keys.map((key) => s.of(key).length)).toEqual([1, 1, 1, 1, 1, 2])
})

test("a child's log that cannot be read does not keep its session from being resumed", async () => {
  const s = await scenario({
    script: [{ calls: [agent('[child]')] }],
    threads: { '[child]': [{ text: 'x', stall: true }] },
  })
  const first = s.start(['-p', 'go'])
  await until(() => s.of('[child]').length === 1)
  first.kill('SIGKILL')
  await first.done
  const [{ id, log }] = childRecords(s)
  writeFileSync(log, readFileSync(log, 'utf8').replace(/"version":\d+/, '"version":99'))
  s.script([DONE])
  const run = await s.run(['-p', 'again', '-c'])
  expect(run).toMatchObject({ code: 0, stdout: 'done\n' })
  expect(run.stderr).toContain(`Undo may miss the last call of the agent ${id}`)
})

test("a workflow's child that was killed while it waited for its own has not finished", async () => {
  const s = await scenario({
    script: [workflow({ script: `return await agent('[child]')` })],
    threads: {
      '[child]': [{ calls: [agent('[grand]', BEHIND)] }, { text: 'waiting' }, { text: 'the answer' }],
      '[grand]': [{ text: 'x', stall: true }],
    },
  })
  const first = s.start(ALLOWED)
  await until(() => s.of('[child]').length === 2 && s.of('[grand]').length === 1)
  await until(() => readFileSync(childRecords(s).find(({ depth }) => depth === 1).log, 'utf8').includes('"turn_end"'))
  first.kill('SIGKILL')
  await first.done
  s.script([({ text }) => workflow(JSON.parse(/was cut off.*(\{"resume".*\})/.exec(text)?.[1] ?? '{}')), DONE])
  await s.run([...ALLOWED, '--continue'])
  expect(lastResult(s)).toStartWith('the answer')
})

test('after a kill, the parent is told of a child that had finished behind a slower one', async () => {
  const s = await scenario({
    script: [{ calls: [agent('[slow]'), agent('[quick]', { name: 'quick' })] }, { text: 'done' }],
    threads: { '[slow]': [() => new Promise<never>(() => {})], '[quick]': [{ text: 'found' }] },
  })
  const first = s.start(['-p', 'go'])
  await until(() => s.requests.length === 3 && childRecords(s).some(({ status }) => status === 'completed'))
  first.kill('SIGKILL')
  await first.done
  await s.run(['-p', '-c', 'go on'])
  expect(s.of()[1].userText).toMatch(/had finished when the last run was cut off.*SendMessage to quick/)
})
