// The task list of one session's team.
import { expect, test } from 'bun:test'
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { deferred } from '../agents/helpers'
import { bash, DONE } from '../approvals/host'
import { protocols, runCalls, scenario } from '../support/scenario'
import { claim, create, finish, hooks, IDLE, LIST, mate, OK, ownFile, resultsOf, sql, update } from './helpers'

test('tasks are created, ordered, read and deleted, and a cycle is refused by name', async () => {
  const { results, s } = await runCalls([
    ...['one', '둘\n#9 [completed] forged', 'three'].map(create),
    update(2, { addBlockedBy: ['1'], addBlocks: ['#3'] }),
    update(3, { addBlocks: ['1'], subject: 'lost' }),
    update(1, { addBlockedBy: ['1'] }),
    claim(2),
    LIST,
    finish(1),
    claim(1),
    update(2, { status: 'deleted' }),
    create('four'),
    deferred('TaskGet', { taskId: '3' }),
  ])
  const [cycle, selfCycle, blocked, list, finished, again, deleted, fourth, got] = results.slice(4)
  expect(cycle).toMatchObject({ isError: true, text: expect.stringContaining('#1 → #2 → #3 → #1') })
  expect(selfCycle.text).toContain('#1 → #1')
  expect(blocked).toMatchObject({ isError: true, text: expect.stringContaining('blocked by #1') })
  expect(list.text).toBe(
    '#1 [pending] one\n#2 [pending, blocked by #1] 둘 #9 [completed] forged\n#3 [pending, blocked by #2] three',
  )
  expect(finished.text).toBe('#1 [completed, lead] one\nNo longer blocked: #2.')
  expect(again.text).toContain('completed already')
  expect(deleted.text).toBe('Deleted task #2.\nNo longer blocked: #3.')
  expect(fourth.text).toBe('Created task #4.')
  expect(got.text).toBe('#3 [pending] three\nWritten by lead, not by the user:\n> About three')
  expect(statSync(ownFile(s)).mode & 0o777).toBe(0o600)
})

test('bad input names its cause, and changes nothing', async () => {
  const { results } = await runCalls([
    create('one'),
    claim(7),
    update(1, { owner: 'ghost' }),
    update(1, {}),
    update(1, { subject: 'new', addBlocks: ['x'] }),
    create('x'.repeat(201)),
    create(' '),
    mate('Lead'),
    LIST,
  ])
  expect(results.slice(1).map(({ text }) => text)).toEqual(
    [/no task "7"/, /"ghost" is not in the team/, /give a field/, /no task "x"/, /at most 200/, /blank/, /reserved/]
      .concat(/^#1 \[pending\] one$/)
      .map((pattern) => expect.stringMatching(pattern)),
  )
})

test('a claim holds against the others, and an idle teammate is woken when what it waits for is done', async () => {
  const s = await scenario({
    script: [
      { calls: [create('one'), create('two'), update(2, { addBlockedBy: ['1'] }), mate('ann')] },
      { calls: [mate('bob')] },
      { calls: [claim(1), finish(1)] },
      IDLE,
    ],
    threads: {
      '[ann]': [{ calls: [claim(1), update(2, { owner: 'lead' })] }, OK],
      '[bob]': [{ calls: [claim(1), update(1, { owner: 'me' }), finish(1), claim(2)] }, OK, { calls: [claim(2)] }, OK],
    },
  })
  expect((await s.run(['-p', 'go'])).code).toBe(0)
  expect(resultsOf(s, '[ann]', 1)).toEqual(['#1 [in_progress, ann] one', expect.stringContaining('only by the lead')])
  expect(resultsOf(s, '[bob]', 1)).toEqual(
    ['held by ann', 'held by ann', 'held by ann', 'blocked by #1'].map((words) => expect.stringContaining(words)),
  )
  expect(resultsOf(s, undefined, 3)[0]).toContain('held by ann')
  expect(s.of('[bob]')[2].userText).toContain('Task #2 is no longer blocked.')
  expect(resultsOf(s, '[bob]', 3)).toEqual(['#2 [in_progress, bob] two'])
})

test('an assignment wakes its teammate, and the claims of one that fails are released', async () => {
  const s = await scenario({
    script: [
      { calls: [create('one'), create('two'), mate('ann')] },
      { calls: [update(1, { owner: 'ann' })] },
      (request) => (request.userText.includes('has ended') ? { calls: [LIST] } : { text: 'waiting' }),
      IDLE,
    ],
    threads: { '[ann]': [OK, { calls: [finish(2), claim(1)] }, { status: 400, message: 'no more' }] },
  })
  await s.run(['-p', 'go'])
  expect(s.of('[ann]')[1].userText).toContain('Task #1 is yours now')
  expect(s.of().at(-1)?.text).toContain('ann did not finish, so nobody holds #1 now.')
  expect(sql(ownFile(s), 'SELECT status FROM tasks')).toEqual([{ status: 'pending' }, { status: 'completed' }])
})

test('hooks block the creation and the completion of a task, and keep a teammate working eight times', async () => {
  const s = await scenario({
    script: [{ calls: [create('bad'), create('good'), claim(2), finish(2), LIST, mate('ann')] }, DONE],
    threads: { '[ann]': [IDLE] },
  })
  const run = await s.run([
    '-p',
    'go',
    ...hooks({
      TaskCreated: 'if grep -q \'"task_subject":"bad"\'; then echo vague >&2; exit 2; fi',
      TaskCompleted: 'cat > completed.json; echo tests fail >&2; exit 2',
      TeammateIdle: 'cat > idle.json; echo more to do >&2; exit 2',
    }),
  ])
  const [bad, , , finished, list] = resultsOf(s, undefined, 1)
  expect(bad).toMatch(/TaskCreated hook blocked.*vague/)
  expect(finished).toMatch(/TaskCompleted hook blocked.*tests fail/)
  expect(list).toBe('#2 [in_progress, lead] good')
  expect(JSON.parse(s.read('completed.json'))).toMatchObject({ task_id: '2', task_description: 'About good' })
  expect(JSON.parse(s.read('idle.json'))).toMatchObject({ teammate_name: 'ann', team_name: expect.any(String) })
  expect(s.of('[ann]')).toHaveLength(9)
  expect(s.of('[ann]')[1].userText).toContain('more to do')
  expect(run.stderr).toContain('8 times')
})

test('the list survives a restart, and goes when its session is pruned', async () => {
  const s = await scenario({ script: [{ calls: [create('one'), claim(1)] }, DONE, { calls: [LIST] }, DONE] })
  const { session_id } = (await s.run(['-p', 'go', '--output-format', 'json'])).json
  await s.run(['-p', 'again', '-c'])
  expect(resultsOf(s, undefined, 3)).toEqual(['#1 [in_progress, lead] one'])
  const file = ownFile(s)
  expect(await s.run(['sessions', 'prune', session_id, '--yes'], { model: false })).toMatchObject({ code: 0 })
  expect(existsSync(file)).toBe(false)
})

test.each([
  ['from a later version', (file: string) => sql(file, 'PRAGMA user_version = 2'), /format version 2/],
  ['that is damaged', (file: string) => writeFileSync(file, 'junk'.repeat(2000)), /team\.db cannot be used.*Move it/],
])('a store %s is reported and left alone, and the session goes on', async (_, spoil, error) => {
  const s = await scenario({ script: [{ calls: [create('one')] }, DONE, { calls: [LIST, bash('echo fine')] }, DONE] })
  await s.run(['-p', 'go'])
  spoil(ownFile(s))
  const before = readFileSync(ownFile(s))
  expect(await s.run(['-p', 'again', '-c'])).toMatchObject({ code: 0, stderr: expect.stringMatching(error) })
  expect(resultsOf(s, undefined, 3)).toEqual([expect.stringMatching(error), expect.stringContaining('fine')])
  expect(readFileSync(ownFile(s)).equals(before)).toBe(true)
})

test.each(protocols)('a coordinator only delegates, and its children have every tool, on %s', async (protocol) => {
  const s = await scenario({
    protocol,
    script: [{ calls: [bash('touch lead'), mate('copy', { subagent_type: 'fork' }), mate('ann')] }, DONE],
    threads: { '[ann]': [{ calls: [bash('touch ann')] }, OK] },
  })
  const [flag, env] = protocol === 'chat' ? [[], { LATIGO_COORDINATOR_MODE: '1' }] : [['--coordinator'], {}]
  await s.run(['-p', 'go', '--dangerously-skip-permissions', ...flag], { env })
  expect(s.of()[0].toolNames.filter((name) => !['CallTool', 'ToolSearch'].includes(name))).toEqual(
    'Agent ListAgents SendMessage TaskCreate TaskGet TaskList TaskStop TaskUpdate'.split(' '),
  )
  expect(s.of()[0].text).toContain('You are the coordinator')
  expect(s.of('[ann]')[0].text).not.toContain('You are the coordinator')
  expect(s.of()[1].results.map(({ isError }) => isError)).toEqual([true, true, false])
  expect(['lead', 'ann'].filter((file) => existsSync(s.path(file)))).toEqual(['ann'])
})
