import { expect, test } from 'bun:test'
import { existsSync, readFileSync } from 'node:fs'
import { childRecords, deferred, firstResult } from '../agents/helpers'
import { ALL } from '../agents/kinds-helpers'
import { alive, call, scenario, until } from '../support/scenario'
import { gitTest, repository } from '../worktrees/helpers'
import { DONE, guest, heard, invite, touches, visit } from './helpers'

const WAITING = { text: 'waiting' }
const send = (moves: object[]) => deferred('SendMessage', { to: 'kid', message: JSON.stringify(moves) })

test('it has a log and a report, and what it changed, asked or not, is in the receipt and can be undone', async () => {
  const moves = [
    { say: 'looking', ...touches('edit', 'a.txt'), write: 'a.txt' },
    { call: { kind: 'execute', rawInput: { command: 'make b' } }, write: 'b.txt' },
    { say: 'all ' },
    { say: 'done', cost: 1.5 },
  ]
  const { s, run, report, result } = await visit(moves, { args: [ALL], files: { 'a.txt': 'old' } })
  expect(heard(s, 'prompt')).toEqual([`You are toy.\n\n${JSON.stringify(moves)}`])
  expect(report).toMatch(/^all done\n\n\[.*a\.txt.*b\.txt/s)
  expect(result.modelUsage['acp/toy'].costUSD).toBe(1.5)
  expect(run.stderr).not.toContain('acp')
  const [record] = childRecords(s)
  expect(record).toMatchObject({ status: 'completed', guest: { session: 'one' } })
  expect(readFileSync(record.log, 'utf8')).toMatch(/looking.*its output.*make b.*did not ask/s)
  expect(alive(heard(s, 'pid')[0])).toBe(false)

  expect((await s.run(['undo', '--yes'], { model: false })).code).toBe(0)
  expect([s.read('a.txt'), existsSync(s.path('b.txt'))]).toEqual(['old', false])
})

test('its frames are those of any child, and a cost that it does not report is unknown', async () => {
  const s = await scenario({ script: [{ calls: [guest([touches('read', 'a'), { say: 'hi' }])] }, DONE] })
  invite(s)
  const { stdout } = await s.run(['-p', 'go', ALL, '--output-format', 'stream-json', '--verbose'])
  expect(stdout).toMatch(/task_started.*"name":"Read".*task_notification/s)
  expect(s.logEntries().findLast(({ model }) => model === 'acp/toy').cost).toBeNull()
})

test.each([
  ['is missing', { command: 'no-such-program' }, [], /code 127\. Install the program.*no-such-program/s],
  [
    'hangs',
    { command: 'echo $$ > pid; echo Sign in; exec sleep 600', env: { LATIGO_ACP_START_MS: '3000' } },
    [],
    /had not started a session.*Sign in/s,
  ],
  ['prints garbage', { command: 'echo $$ > pid; exec yes garbage' }, [], /over 100 lines.*garbage/s],
  ['never ends a line', { command: 'echo $$ > pid; exec cat /dev/zero' }, [], /a message of over 10/],
  [
    'nests too deeply',
    { command: `echo $$ > pid; echo '${'['.repeat(300)}${']'.repeat(300)}'; exec sleep 600` },
    [],
    /a message that is nested over 200 levels/,
  ],
  ['floods its errors', { command: 'echo $$ > pid; exec yes >&2' }, [], /printed over 100/],
  ['floods its reply', {}, [{ floods: true }], /said over 1,000,000 characters/],
  ['is signed out', { trait: 'signed-out' }, [], /Sign in with the program itself/],
  ['gives up', {}, [{ say: 'half', stop: 'refusal' }], /^half.*reason "refusal"/s],
  ['makes too many calls', { more: 'maxTurns: 2' }, [touches('read', 'a'), touches('read', 'b')], /max-turns 2/],
  [
    'dies',
    {},
    [touches('read', 'a'), { say: 'half', write: 'made', dies: 'out of luck' }],
    /^half.*code 3.*out of luck.*Read.*made/s,
  ],
])('a program that %s gives a report with the cause, and leaves no process', async (_, options, moves, cause) => {
  const { s, report } = await visit(moves, { ...options, args: [ALL] })
  expect(report).toMatch(cause)
  expect(s.requests[1].results[0].isError).toBe(true)
  expect([...heard(s, 'pid'), ...(existsSync(s.path('pid')) ? [Number(s.read('pid'))] : [])].filter(alive)).toEqual([])
})

test('TaskStop ends one that ignores it, with what that has started', async () => {
  const s = await scenario({
    script: [
      { calls: [guest([{ say: 'so far', isDeaf: true }], { run_in_background: true })] },
      () => until(() => heard(s, 'sleeper')[0]).then(() => ({ calls: [call('TaskStop', { task_id: 'kid' })] })),
      DONE,
    ],
  })
  invite(s)
  await s.run(['-p', 'go', ALL])
  expect(firstResult(s.requests[2])).toMatch(/was stopped.*so far/s)
  await until(() => ![...heard(s, 'pid'), ...heard(s, 'sleeper')].some(alive))
})

test('a kill leaves no process, and its changes are found afterwards', async () => {
  const s = await scenario({
    files: { 'a.txt': 'old' },
    script: [{ calls: [guest([{ write: 'a.txt', isDeaf: true }])] }],
  })
  invite(s)
  const run = s.start(['-p', 'go', ALL])
  await until(() => heard(s, 'sleeper')[0])
  run.kill('SIGKILL')
  await run.done
  await until(() => ![...heard(s, 'pid'), ...heard(s, 'sleeper')].some(alive))

  s.script([DONE])
  await s.run(['-p', 'again', '-c'])
  expect(s.logEntries().find(({ kind }) => kind === 'changes')).toMatchObject({
    uncertain: 'crash',
    files: [{ path: 'a.txt' }],
  })
})

test.each([
  ['resumes', /words:\nsecond\n/, ['one'], 3],
  ['loads', /words:\nsecond\n/, ['one'], 3],
  ['plain', /cannot resume a session/, [], 1],
])('a message to one that has ended, and %s', async (trait, report, resumed, cost) => {
  const s = await scenario({
    script: [
      { calls: [guest([{ say: 'first', cost: 1 }])] },
      { calls: [send([{ say: 'second', cost: 3 }])] },
      () => {
        s.write('go-on', '')
        return WAITING
      },
      DONE,
    ],
  })
  // The second start waits, so that its report comes after the parent's next request.
  invite(s, { command: `test -e ../heard && until test -e go-on; do sleep 0.01; done; ./toy ${trait}` })
  await s.run(['-p', 'go', ALL])
  expect(s.requests[3].text).toMatch(report)
  expect(s.requests[3].text).not.toContain('replayed')
  expect(heard(s, 'resumed')).toEqual(resumed)
  const charges = s.logEntries().filter(({ model }) => model === 'acp/toy')
  expect(charges.reduce((sum, each) => sum + each.cost, 0)).toBe(cost)
})

test('a message to one that is running is its next prompt', async () => {
  const s = await scenario({
    script: [
      { calls: [guest([{ until: 'go-on' }, { say: 'first' }], { run_in_background: true })] },
      () => until(() => heard(s, 'prompt')[0]).then(() => ({ calls: [send([{ say: 'second' }])] })),
      () => {
        s.write('go-on', '')
        return WAITING
      },
      DONE,
    ],
  })
  invite(s)
  await s.run(['-p', 'go', ALL])
  expect(s.requests[3].text).toContain('words:\nsecond\n')
  expect(heard(s, 'pid')).toHaveLength(1)
})

test("a SubagentStop hook's objection is its next prompt", async () => {
  const command = `test -e ../objected && exit 0; touch ../objected; printf 'More:\\n[{"say":"better"}]' >&2; exit 2`
  const hooks = { SubagentStop: [{ hooks: [{ type: 'command', command }] }] }
  const { s, report } = await visit([{ say: 'first' }], { args: [ALL, '--settings', JSON.stringify({ hooks })] })
  expect(report).toStartWith('better')
  expect([heard(s, 'prompt').length, heard(s, 'pid').length]).toEqual([2, 1])
})

gitTest('it can have a worktree', async () => {
  const s = await repository({
    script: [{ calls: [guest([{ write: 'made', say: 'over' }], { isolation: 'worktree' })] }, DONE],
  })
  invite(s, { command: s.path('toy') })
  await s.run(['-p', 'go', ALL])
  const [{ worktree }] = childRecords(s)
  expect(heard(s, 'cwd')).toEqual([worktree.path])
  expect([existsSync(`${worktree.path}/made`), existsSync(s.path('made'))]).toEqual([true, false])
})
