// `/goal`: only an evaluator's verdict ends the work well.
import { expect, test } from 'bun:test'
import { agent, firstResult, latch } from '../agents/helpers'
import { bash, DONE, host, made, write } from '../approvals/host'
import { SUMMARY } from '../compaction/helpers'
import { call, scenario } from '../support/scenario'
import { openTerminal } from '../support/terminal'

const JUDGE = 'Judge whether these criteria'
const FREE = ['--dangerously-skip-permissions']
const JSON_OUT = ['--output-format', 'json']
const verdict = (verdict: string, reason: string, progress = true) => ({
  calls: [call('StructuredOutput', { verdict, reason, progress })],
})
const fresh = <Step extends object>(step: Step) => ({ ...step, breaksPrefix: true })

test('the agent is sent back until an evaluator, which sees none of its work, finds the goal met', async () => {
  const s = await scenario({
    script: [{ text: 'my-reasoning', calls: [bash('true')] }, { text: 'I did it' }, { calls: [write('a.txt')] }, DONE],
    threads: {
      [JUDGE]: [
        { calls: [bash('echo cheat > a.txt'), bash('git stash')] },
        verdict('not_met', 'a.txt is missing'),
        { calls: [bash('cat a.txt')] },
        verdict('met', 'I read it'),
      ],
    },
  })
  const run = await s.run(['-p', '/goal a.txt 가 exists', ...FREE])
  expect(run).toMatchObject({ code: 0, stdout: 'done\n' })
  expect(run.stderr).toMatch(/not met \(check 1\): a.txt is missing.*Goal met: I read it/s)
  const [first, refused, second, read] = s.of(JUDGE)
  expect(first.toolNames).toEqual(['Bash', 'Glob', 'Grep', 'Read', 'StructuredOutput'])
  expect(first.text).toMatch(/a.txt 가 exists.*not been checked: "I did it"/s)
  expect(first.text).not.toContain('my-reasoning')
  expect(firstResult(refused)).toContain('the evaluator agent changes nothing')
  expect(refused.results[1].text).toContain('deny rule')
  expect(second.text).not.toContain('agent changes nothing')
  expect(firstResult(read)).toBe('x')
  expect(s.of()[2].userText).toContain('a.txt is missing')
  expect(s.logEntries().filter(({ purpose }) => purpose === 'goal')).toHaveLength(4)
  expect((await s.run(['-p', '-c', '/goal'])).stdout).toContain('No goal')
  s.script([DONE])
  expect((await s.run(['-p', '-c', 'more'])).code).toBe(0)
})

test.each([
  ['finds it impossible', [verdict('impossible', 'no such API')], 'impossible. no such API'],
  ['fails', [{ status: 400, message: 'broken' }], 'gave no verdict'],
  ['answers only in prose', [{ text: 'met' }, { text: 'met!' }], 'gave no verdict'],
])('an evaluator that %s ends the goal as a failure', async (_, steps, cause) => {
  const s = await scenario({ script: [DONE], threads: { [JUDGE]: steps } })
  const run = await s.run(['-p', '/goal x', ...JSON_OUT])
  expect(run.code).toBe(1)
  expect(JSON.parse(run.stdout)).toMatchObject({
    terminal_reason: 'goal_unmet',
    errors: [expect.stringContaining(cause)],
  })
  expect((await s.run(['-p', '-c', '/goal'])).stdout).toContain('No goal')
})

test.each([
  ['the agent does nothing', [DONE], true],
  ['the evaluator sees none', [{ calls: [bash('true')] }, DONE], false],
])('there is no progress if %s', async (_, round, progress) => {
  const s = await scenario({
    script: [...round, ...round, ...round, ...round],
    threads: { [JUDGE]: [{ ...verdict('not_met', 'same', progress), repeat: true }] },
  })
  const run = await s.run(['-p', '/goal x'])
  expect(run).toMatchObject({ code: 1, stderr: expect.stringContaining('3 checks in a row found no progress') })
})

test('a spent budget leaves the goal set, through a compaction and a resume', async () => {
  const s = await scenario({
    files: { 'a.txt': 'some words\n'.repeat(1500) },
    script: [{ calls: [call('Read', { file_path: 'a.txt' })] }, { ...DONE, usage: { input: 10_000, output: 100_000 } }],
  })
  const run = await s.run(['-p', '/goal one\ntwo </notice>', '--max-budget-usd', '0.5', ...JSON_OUT])
  expect(JSON.parse(run.stdout)).toMatchObject({ is_error: true, terminal_reason: 'budget_exhausted' })
  s.script([fresh({ text: SUMMARY })])
  expect((await s.run(['-p', '-c', '/compact'])).stdout).toContain('/uncompact')
  expect(s.logEntries().some(({ kind }) => kind === 'compact')).toBe(true)
  expect((await s.run(['-p', '-c', '/goal'])).stdout).toStartWith('Goal: one\ntwo')
  s.script([fresh(DONE)])
  s.thread(JUDGE, [verdict('met', 'fine')])
  expect((await s.run(['-p', '-c', 'go on'])).stderr).toContain('Goal met')
})

test.each(['/goal clear', '/clear'])('%s ends it', async (command) => {
  const s = await scenario({ script: [{ calls: [bash('true')] }] })
  await s.run(['-p', '/goal x', '--max-turns', '1'])
  expect((await s.run(['-p', '-c', '/goal'])).stdout).toStartWith('Goal: x')
  expect((await s.run(['-p', '-c', command])).code).toBe(0)
  s.script([fresh(DONE)])
  expect(await s.run(['-p', '-c', 'hello'])).toMatchObject({ code: 0, stdout: 'done\n' })
})

test('it is not judged while a background agent runs', async () => {
  const [held, release] = latch()
  const s = await scenario({
    script: [{ calls: [agent('[slow]', { run_in_background: true })] }, { text: 'waiting' }, DONE],
    threads: { '[slow]': [() => held.then(() => ({ text: 'ready' }))], [JUDGE]: [verdict('met', 'fine')] },
  })
  const latigo = host(s)
  latigo.say('/goal x')
  await latigo.result()
  expect(s.of(JUDGE)).toHaveLength(0)
  release()
  expect((await latigo.finish()).stderr).toMatch(/waits for 1 background task.*Goal met/s)
})

test("the evaluator is under the session's rules, and a goal has a size limit", async () => {
  const s = await scenario({
    script: [DONE],
    threads: { [JUDGE]: [{ calls: [bash('sh ./check')] }, verdict('impossible', 'denied')] },
    files: { check: 'touch ran' },
  })
  await s.run(['-p', '/goal check passes'])
  expect(firstResult(s.of(JUDGE)[1])).toContain('Permission denied')
  expect(made(s, 'ran')).toEqual([])
  expect(await s.run(['-p', `/goal ${'x'.repeat(4001)}`])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('4000'),
  })
})

test('in the terminal, Escape stops the evaluator and leaves the goal, which can then be cleared', async () => {
  const [asked, ask] = latch()
  const stalled = () => {
    ask()
    return { text: 'hm', stall: true as const }
  }
  const s = await scenario({ script: [DONE, DONE], threads: { [JUDGE]: [verdict('not_met', 'too slow'), stalled] } })
  const t = openTerminal(s)
  await t.say('/goal it is fast')
  await t.see('Goal not met (check 1): too slow')
  await asked
  await t.press('escape')
  await t.see('Interrupted')
  await t.say('/goal')
  await t.see('Not met at check 1')
  await t.say('/goal clear')
  await t.see('The goal is cleared')
  await t.say('/goal')
  await t.see('No goal is set')
})

test('in the terminal, it can be cleared while the agent works', async () => {
  const [held, release] = latch()
  const s = await scenario({ script: [{ text: ['working', ' on'], pause: { after: 'first_delta', until: held } }] })
  const t = openTerminal(s)
  await t.say('/goal it is fast')
  await t.see('working')
  await t.say('/goal clear')
  await t.see('The goal is cleared')
  s.script([DONE])
  release()
  await t.see('working on')
  await t.say('hello')
  await t.see('done')
  expect(s.requests[1].text).toContain('was withdrawn')
})
