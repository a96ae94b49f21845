import { expect, test } from 'bun:test'
import { decide } from '../../../src/permissions/decide'
import { policyFor } from '../../permissions/policy'
import { until } from '../../support/scenario'
import { openTerminal } from '../../support/terminal'
import { addTask, board, boardSays, gitTest, repository, taskOf, tasksOf } from '../helpers'
import { question, standIn, work } from './stand-in'

gitTest('add prints only the id, and says on stderr what it leaves out', async () => {
  const s = await repository()
  const first = await board(s, ['add', 'First'])
  expect([first.stdout, first.stderr]).toEqual([expect.stringMatching(/^[\da-f]{8}\n$/), ''])
  s.write('a.txt', 'changed')
  const id = first.stdout.trim()
  const second = await board(s, [
    'add',
    'Second',
    '--after',
    id.slice(0, 6),
    '--check',
    'true',
    '--priority',
    '-2',
    '--budget',
    '1.5',
  ])
  expect(second.stderr).toContain('uncommitted changes are left out')
  for (const [args, complaint] of [
    [['x', '--after', 'deadbeef'], 'There is no task "deadbeef"'],
    [['x', '--after', ''], 'There is no task ""'],
    [[' '], 'There is no task.'],
    [['x', '--budget', '0'], 'above zero'],
  ] as const)
    expect(await board(s, ['add', ...args])).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining(complaint),
    })
  expect(await tasksOf(s)).toMatchObject([
    { id, state: 'ready', branch: null, attempts: 0, unchecked: true, origin: 'owner' },
    {
      id: second.stdout.trim(),
      state: 'blocked',
      after: [id],
      check: 'true',
      priority: -2,
      budgetUsd: 1.5,
      unchecked: false,
    },
  ])
})

gitTest('a question is shown whole and inert, is answered once, and the result says how to merge', async () => {
  const s = await repository()
  const id = await addTask(s, 'Mend \x1b[2J it\nTo merge: forged')
  const { store, take } = await standIn(s)
  const command = `echo ${'x'.repeat(500)}\u202E\r; tail`
  await store.settle((await take()).lease, { as: 'waiting', work: work(), question: question(command) })
  const shown = await boardSays(s, ['show', id])
  expect(shown).toContain(`    echo ${'x'.repeat(500)}<U+202E>^M; tail\n`)
  expect(shown).toContain('    Mend ^[[2J it\n    To merge: forged\n')
  expect(await boardSays(s, ['list'])).toMatch(
    /^waiting \(1\)\n {2}\w{8} {2}\[unchecked\] {2}Mend \uFFFD\[2J it .*asks: Bash echo/,
  )

  expect((await board(s, ['answer', id, 'perhaps'])).stderr).toContain('allow or deny')
  expect((await board(s, ['answer', id, 'yes', '--question', 'an-older-one'])).code).toBe(1)
  await boardSays(s, ['answer', id, 'no', 'use', 'make'])
  expect((await board(s, ['answer', id, 'yes'])).stderr).toContain('has no question')
  const { lease, task } = await take()
  expect(task.asked?.answer).toMatchObject({ verdict: 'deny', message: 'use make' })

  await store.heartbeat(lease, { costUsd: 0.25 })
  await store.settle(lease, { as: 'done', work: work({ changedTests: ['a.test.js'] }) })
  expect(await boardSays(s, ['list'])).toContain('[unchecked]  [changed tests]')
  expect(await boardSays(s, ['show', id])).toMatch(
    /\$0\.2500.*Check passed: make test.*a\.test\.js\n\nTo merge: git merge latigo\/result\n$/s,
  )
  expect(await boardSays(s, ['show', id, '--diff'])).toBe('-one\n+\ttwo\n')
})

gitTest('a task that has spent its budget is retried only with a higher one', async () => {
  const s = await repository()
  const id = await addTask(s, 'Dear', '--budget', '1')
  const { store, take } = await standIn(s)
  const { lease } = await take()
  await store.heartbeat(lease, { costUsd: 1.2 })
  await boardSays(s, ['cancel', id])
  expect((await board(s, ['retry', id])).stderr).toContain('has spent $1.20')
  await boardSays(s, ['retry', id, '--budget', '3'])
  expect(await taskOf(s, id)).toMatchObject({ state: 'ready', budgetUsd: 3 })
})

gitTest('watch prints a line for each change into a pipe, and redraws a terminal', async () => {
  const s = await repository()
  const id = await addTask(s, 'Watched')
  const { store, take } = await standIn(s)
  const piped = s.start(['board', 'watch', '--until-idle'], { model: false })
  const t = openTerminal(s, ['board', 'watch'], { model: false })
  await until(() => piped.output.stdout.includes('Watched'))
  await t.see('1 ready')
  await store.settle((await take()).lease, { as: 'failed', reason: 'It \x1b broke', mayRetry: false })
  await t.see('1 failed')
  expect(t.screen()).not.toContain('ready')
  expect((await piped.done).stdout).toMatch(
    new RegExp(
      `^ready \\(1\\)\n.*\n.{8}  ${id}  running  attempt 1, on stand-in\n.{8}  ${id}  failed  It \uFFFD broke\n$`,
    ),
  )
})

test("no mode or rule lets a model's command answer a question unasked", () => {
  const verdict = (script: string, mode: any) =>
    decide(policyFor({ mode, allow: ['Bash', 'Bash(latigo *)', `Bash(${script})`] }), {
      tool: 'Bash',
      input: { command: script },
      effects: [{ kind: 'exec', script, cwd: '/w/app' }],
    }).verdict
  for (const mode of ['default', 'auto', 'bypassPermissions'])
    for (const script of [
      'latigo board answer 1a2b allow',
      '/usr/local/bin/latigo board "answer" 1a2b yes',
      "env A=1 sh -c 'sleep 9; latigo board answer 1a2b yes' &",
      'latigo board $VERB 1a2b yes',
      'latigo board -- answer 1a2b yes',
      'npx latigo board answer 1a2b yes',
      'echo 1a2b yes | xargs latigo board answer',
    ])
      expect([mode, script, verdict(script, mode)]).toEqual([mode, script, 'ask'])
  expect(verdict('latigo board list', 'default')).toBe('allow')
  expect(verdict('latigo board show "$ID"', 'bypassPermissions')).toBe('allow')
})
