// What a person sees of children, on a pseudo-terminal.
import { expect, test } from 'bun:test'
import { existsSync } from 'node:fs'
import { nothingSpent } from '../../src/core/ledger'
import { trackCrew } from '../../src/tui/chat/crew'
import { crewRows } from '../../src/tui/chat/crew-rows'
import { plainOf, widthOf } from '../../src/tui/text/line'
import { alive, call, until } from '../support/scenario'
import { pendingTimers } from '../support/timers'
import { ASKS, approve, bash, DONE, occurrences, opened, turn } from '../terminal/helpers'
import { agent, childRecords, firstResult, latch } from './helpers'

const args = ['--dangerously-skip-permissions']
const LAUNCH = { calls: [agent('[helper]', { run_in_background: true, name: 'helper' })] }
const WAITING = { text: 'I wait.' }
const sleeps = (file: string) => ({ calls: [bash(`echo $$ >${file}; sleep 600`)] })
const pidIn = (s: { path(name: string): string; read(name: string): string }, file: string) =>
  until(() => existsSync(s.path(file)) && Number(s.read(file)))

test('T15: Esc stops the foreground command, the next prompt goes once, and the background agent goes on', async () => {
  const [mayEnd, end] = latch()
  const { s, t } = await opened({ args, script: [LAUNCH, sleeps('pid'), { text: 'Next it is.' }, DONE] })
  s.thread('[helper]', [() => mayEnd.then(() => ({ text: 'the finding' }))])
  await t.say('go')
  const pid = await pidIn(s, 'pid')
  await t.see(/● helper a task · thinking · \$0\.0+ · \d+s/)
  await t.press('escape')
  await until(() => !alive(pid))
  await t.see('Interrupted.')
  await turn(t, 'next-please', 'Next it is.')
  await t.see(/● helper a task · thinking.*1 agent \(alt\+a\)/s)
  end()
  await t.see(/✓ helper \(a task\) finished · 0 calls.*↻ Woken by the report of helper.*All done/s)
  await t.idle()
  expect(occurrences(s.of()[3].text, 'next-please')).toBe(1)
  expect(s.of()[3].userText).toContain('the finding')
  expect(occurrences(t.all(), 'helper (a task)')).toBe(1)
  expect(occurrences(t.all(), 'Woken')).toBe(1)
  await until(async () => (await pendingTimers(t.pid, s.home)) === 0)
})

test('a child is nested under its parent, opens to its transcript, and is stopped alone', async () => {
  const { s, t } = await opened({ args, script: [{ calls: [agent('[upper]', { name: 'upper' })] }, DONE] })
  s.thread('[upper]', [{ calls: [agent('[lower]', { name: 'lower' })] }, { text: 'I gave up.' }])
  s.thread('[lower]', [{ text: 'Inner words.', ...sleeps('pid') }])
  await t.say('go')
  const pid = await pidIn(s, 'pid')
  await t.see(/^● upper a task · Agent a task.*\n {2}● lower a task · Bash echo/m)
  expect(t.all()).not.toContain('Inner words.')
  await t.press('alt+a')
  await t.see('3. Show lower')
  await t.press('3')
  await t.see(/\[lower\].*Inner words\..*sleep 600.*lower \(a task\): running/s)
  await t.press('q')
  await turn(t, '/tasks stop lower')
  await until(() => !alive(pid))
  expect(firstResult(s.of('[upper]')[1])).toContain('It was stopped')
  expect(s.of()[1].text).toContain('The user stopped agent')
  expect(t.all()).toMatch(/! lower \(a task\) was stopped.*✓ upper \(a task\) finished/s)
  expect(t.all()).not.toContain('● Agent')
  await t.say('/tasks upper')
  await t.see(/I gave up\..*upper \(a task\): finished/s)
})

test("a background child's questions carry its name, and leave the draft alone", async () => {
  const [mayAsk, ask] = latch()
  const questions = [{ question: 'Which one?', header: 'Pick', options: [{ label: 'Left' }, { label: 'Right' }] }]
  const { s, t } = await opened({ script: [LAUNCH, WAITING, DONE] })
  s.thread('[helper]', [
    () => mayAsk.then(() => ({ calls: [bash('touch made')] })),
    { calls: [call('AskUserQuestion', { questions })] },
    { text: 'ok' },
  ])
  await turn(t, 'go', WAITING.text)
  t.type('half a thought')
  await t.see('half a thought')
  ask()
  await t.see(/helper \(a task\) asks:\n\$ touch made.*helper: Run this command\?.*Unsent: half a thought/s)
  await t.press('down')
  await approve(t, 'stop this agent')
  await t.see(/helper \(a task\): Which one\?.*Unsent: half/s)
  await t.press('down', 'enter')
  await t.see(/All done.*❯ half a thought/s)
  expect(existsSync(s.path('made'))).toBe(true)
  expect(firstResult(s.of('[helper]')[2])).toContain('Left')
})

test('a question goes away with its child, and the parent is told who stopped it', async () => {
  const [mayAsk, ask] = latch()
  const { s, t } = await opened({ script: [LAUNCH, WAITING, DONE] })
  s.thread('[helper]', [() => mayAsk.then(() => ({ calls: [bash('touch made')] }))])
  await turn(t, 'go', WAITING.text)
  ask()
  await t.see(ASKS)
  await t.press('alt+a')
  await t.see('2. Stop helper')
  await t.press('2')
  await t.see('Stopped a')
  await t.seeNo('Run this command?')
  await turn(t, 'and now?')
  expect(s.of()[2].userText).toMatch(/The user stopped background task a\w+/)
  expect(existsSync(s.path('made'))).toBe(false)
})

test("refusing a background child leaves the main turn running, whose output cannot pass for the child's call", async () => {
  const [[mayAsk, ask], [maySpeak, speak], [mayEnd, end]] = [latch(), latch(), latch()]
  const { s, t } = await opened({
    script: [
      LAUNCH,
      () => {
        ask()
        return maySpeak.then(() => ({ calls: [bash('echo harmless')] }))
      },
      () => mayEnd.then(() => WAITING),
      DONE,
    ],
  })
  s.thread('[helper]', [() => mayAsk.then(() => ({ calls: [bash('touch made')] }))])
  await t.say('go')
  await t.see(ASKS)
  speak()
  await t.see(/echo harmless.*helper: Run this command\?\s+\$ touch made/s)
  await until(() => s.of().length === 3)
  await t.press('escape')
  await t.see('! helper (a task) was stopped')
  end()
  await t.see(/I wait\..*All done/s)
  expect(t.all()).not.toContain('Interrupted.')
})

test('leaving with a child running asks twice, says so, and ends its processes', async () => {
  const { s, t } = await opened({ args, script: [LAUNCH, WAITING] })
  s.thread('[helper]', [sleeps('pid')])
  await turn(t, 'go', WAITING.text)
  const pid = await pidIn(s, 'pid')
  await t.press('ctrl+d')
  await t.see('again to exit, and stop 1 background task')
  await t.press('ctrl+d', 'ctrl+d')
  expect((await t.exited).code).toBe(0)
  expect(t.all()).toContain('Leaving stopped 1 background task: a task.')
  expect(childRecords(s)[0].status).toBe('stopped')
  await until(() => !alive(pid))
})

test('plain mode has a line at the start and one at the end', async () => {
  const { s, t } = await opened({ args: ['--plain'], script: [{ calls: [agent('[x]', { name: 'scout' })] }, DONE] })
  s.thread('[x]', [{ text: 'ok' }])
  t.type('go\r')
  await t.seeEver(/● scout \(a task\) started\n✓ scout \(a task\) finished.*All done/s)
})

test('a thousand agents of a workflow fit any screen, and leave one line', () => {
  const printed: string[] = []
  const crew = trackCrew((drawing) => printed.push(...drawing(200).map(plainOf)), true)
  const agents = Array.from({ length: 1001 }, (_, at) => ({
    agent: {
      ...{ id: `a${at}`, type: 'worker', description: `파일 ${at}\x1b[2J`, depth: 1, isBackground: false, logPath: '' },
      ...(at > 0 ? { workflow: 'w1' } : { color: 'green' }),
    },
    ...{ spent: nothingSpent(), toolUses: 0, isQueued: at === 0 || at > 16, action: 'Read a', startedAt: Date.now() },
  }))
  const phases = [
    { name: 'scan', total: 4, done: 4, failed: 0 },
    { name: 'verify', total: 1000, done: 250, failed: 2 },
  ]
  const progress = { id: 'w1', name: 'audit', callId: 'c', phases, spent: nothingSpent() }
  crew.take({ kind: 'workflow', progress })
  const rowsAt = (width: number, height: number) =>
    crewRows({ agents, crew, viewing: { shorten: (text) => text } }, width, height)
  for (const width of [10, 30, 80])
    for (const height of [1, 2, 3, 5, 50]) {
      const rows = rowsAt(width, height)
      expect(rows.length).toBe(Math.min(height, 12))
      expect(Math.max(...rows.map(widthOf))).toBeLessThanOrEqual(width)
    }
  const rows = rowsAt(80, 7)
  expect(rows[0][1].styles).toContain('success')
  expect(rows.map(plainOf)).toEqual([
    expect.stringMatching(/^○ worker 파일 0\^\[\[2J · queued · \$0\.0000 · \ds$/),
    '● Workflow audit · $0.0000',
    '  scan   ████████████████████ 4/4',
    '  verify █████░░░░░░░░░░░░░░░ 250/1000, 2 failed',
    expect.stringMatching(/^ {2}● worker 파일 1.* · Read a · /),
    expect.stringMatching(/^ {2}● worker 파일 2/),
    '… 14 more agents',
  ])
  for (const { agent } of agents.slice(1)) {
    crew.take({ kind: 'agent_start', agent })
    crew.take({ kind: 'agent_end', report: { agent, status: 'completed' } as never })
  }
  crew.take({ kind: 'workflow', progress: { ...progress, ending: { status: 'completed', summary: '' } } })
  expect(printed).toEqual(['✓ Workflow audit finished · scan 4/4 · verify 250/1000, 2 failed · $0.0000'])
})
