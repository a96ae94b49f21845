// Children start, report, are steered, stopped and resumed.
import { expect, test } from 'bun:test'
import { existsSync, readFileSync } from 'node:fs'
import { bash, DONE, host, write } from '../approvals/host'
import { call, protocols, scenario, until } from '../support/scenario'
import { agent, childRecords, deferred, firstResult, idIn, latch } from './helpers'

const ALL = '--dangerously-skip-permissions'
const settings = (agents: object) => ['--settings', JSON.stringify({ agents })]

test.each(protocols)('only the report enters the context of the parent, on %s', async (protocol) => {
  const s = await scenario({
    protocol,
    files: { 'a.txt': 'the-long-content', 'CLAUDE.md': 'Use tabs.' },
    script: [{ calls: [agent('[look]')] }, DONE],
    threads: {
      '[look]': [{ text: 'Reading.', calls: [call('Read', { file_path: 'a.txt' })] }, { text: 'It is long.' }],
    },
  })
  expect(await s.run(['-p', 'my-secret-plan'])).toMatchObject({ code: 0, stdout: 'done\n' })
  const [first, second] = s.of('[look]')
  expect(first.text).toContain('Use tabs.')
  expect(first.text).not.toContain('my-secret-plan')
  expect(firstResult(second)).toContain('the-long-content')
  expect(firstResult(s.of()[1])).toStartWith('It is long.\n')
  expect(s.of()[1].text).not.toMatch(/the-long-content|Reading\./)
  const [record] = childRecords(s)
  expect(record).toMatchObject({ version: 1, type: 'general-purpose', depth: 1, status: 'completed' })
  expect(readFileSync(record.log, 'utf8')).toContain('the-long-content')
})

test('calls in one reply run side by side, up to the cap', async () => {
  let [now, most] = [0, 0]
  const [full, fill] = latch()
  async function work() {
    most = Math.max(most, ++now)
    if (now === 3) fill()
    await full
    await Bun.sleep(30)
    now--
    return { text: 'ok', repeat: true }
  }
  const keys = ['[1]', '[2]', '[3]', '[4]', '[5]', '[6]']
  const s = await scenario({
    script: [{ calls: keys.map((key) => agent(key)) }, DONE],
    threads: Object.fromEntries(keys.map((key) => [key, [work]])),
  })
  await s.run(['-p', 'go', ...settings({ maxConcurrent: 3 })])
  expect(most).toBe(3)
  expect(s.of()[1].results.map(({ isError }) => isError)).toEqual(keys.map(() => false))
})

test('with one seat, a child that waits for its own child lends it the seat; the deepest has no Agent tool', async () => {
  const s = await scenario({
    script: [{ calls: [agent('[child]')] }, DONE],
    threads: { '[child]': [{ calls: [agent('[grand]')] }, { text: 'both' }], '[grand]': [{ text: 'deep' }] },
  })
  await s.run(['-p', 'go', ...settings({ maxConcurrent: 1, maxDepth: 2 })])
  expect(s.of('[child]')[0].toolNames).toContain('Agent')
  expect(s.of('[grand]')[0].toolNames).not.toContain('Agent')
  expect(firstResult(s.of('[child]')[1])).toStartWith('deep')
})

test('a fork extends the very request of its parent, and reads its cache', async () => {
  const s = await scenario({
    files: { 'a.txt': 'word '.repeat(5000) },
    script: [
      { thinking: 'hm', calls: [call('Read', { file_path: 'a.txt' })] },
      { calls: [agent('[fork]', { subagent_type: 'fork' })] },
      DONE,
    ],
    threads: { '[fork]': [{ text: 'forked' }] },
  })
  await s.run(['-p', 'go'])
  const [[, parent], [fork]] = [s.of(), s.of('[fork]')]
  expect([fork.body.system, fork.body.tools]).toEqual([parent.body.system, parent.body.tools])
  expect(fork.text).toStartWith(parent.text)
  expect(fork.usage?.cacheRead).toBe((parent.usage?.cacheRead ?? 0) + (parent.usage?.cacheWrite ?? 0))
  expect(fork.usage?.cacheRead).toBeGreaterThan(5000)
})

test('an unknown type is an error for the model, and a child that fails returns what it had', async () => {
  const s = await scenario({
    script: [{ calls: [agent('x', { subagent_type: 'nope' }), agent('[fails]')] }, DONE],
    threads: {
      '[fails]': [
        { text: 'Half is written.', calls: [write('half.txt')] },
        { status: 400, message: 'no more' },
      ],
    },
  })
  expect((await s.run(['-p', 'go', ALL])).code).toBe(0)
  const [unknown, failed] = s.of()[1].results
  expect(unknown.text).toMatch(/no agent type "nope".*general-purpose/)
  expect(failed.isError).toBe(true)
  expect(failed.text).toMatch(
    /^Half is written\..*did not finish.*no more.*Write half\.txt.*Changed 1 file: half\.txt/s,
  )
})

test('a child in the background wakes its parent, and a headless run waits for that', async () => {
  const [isIdle, setIdle] = latch()
  const s = await scenario({
    script: [{ calls: [agent('[slow]', { run_in_background: true })] }, { text: 'waiting' }, { text: 'got it' }],
    threads: { '[slow]': [() => isIdle.then(() => ({ text: 'the finding' }))] },
  })
  const run = s.start(['-p', 'go', '--output-format', 'stream-json'])
  await run.frame(({ type }) => type === 'result')
  setIdle()
  expect((await run.done).stdout).toContain('"result":"got it"')
  expect(s.of()[2].userText).toMatch(/has ended.*not the user's words.*the finding/s)
})

test('SendMessage steers a running child, and resumes a finished one with all that it knew', async () => {
  const [isSent, setSent] = latch()
  const s = await scenario({
    script: [
      { calls: [agent('[worker]', { run_in_background: true, name: '일꾼' })] },
      async () => {
        await until(() => s.of('[worker]').length === 1)
        return { calls: [deferred('SendMessage', { to: '일꾼', message: 'also this' })] }
      },
      () => {
        setSent()
        return { text: 'waiting' }
      },
      { calls: [deferred('SendMessage', { to: '일꾼', message: 'and more' })] },
      { text: 'waiting' },
      DONE,
    ],
    threads: {
      '[worker]': [
        () => isSent.then(() => ({ calls: [bash('echo one')] })),
        { text: 'first report' },
        () => until(() => s.of().length === 5).then(() => ({ text: 'second report' })),
      ],
    },
  })
  await s.run(['-p', 'go'])
  const [, steered, resumed] = s.of('[worker]')
  expect(steered.userText).toContain('also this')
  expect(resumed.text).toMatch(/\[worker\].*also this.*first report.*and more/s)
  expect(s.of()[5].userText).toContain('second report')
})

test('TaskStop ends a child, its command and its own children, and wakes nobody', async () => {
  const s = await scenario({
    script: [
      { calls: [agent('[child]', { run_in_background: true })] },
      async (request) => {
        await until(() => existsSync(s.path('began')) && s.of('[grand]').length > 0)
        return { calls: [call('TaskStop', { task_id: idIn(firstResult(request)) })] }
      },
      DONE,
    ],
    threads: {
      '[child]': [
        { text: 'So far.', calls: [agent('[grand]', { run_in_background: true }), bash('touch began; sleep 600')] },
      ],
      '[grand]': [{ text: 'x', stall: true }],
    },
  })
  expect((await s.run(['-p', 'go', ALL])).code).toBe(0)
  expect(firstResult(s.of()[2])).toMatch(/was stopped.*So far\./s)
  expect(childRecords(s).map(({ status }) => status)).toEqual(['stopped', 'stopped'])
})

test('after a kill, what the child had changed can be undone, and it can be resumed', async () => {
  const s = await scenario({
    files: { 'a.txt': 'old' },
    script: [{ calls: [agent('[child]', { name: 'kid' })] }],
    threads: { '[child]': [{ calls: [bash('echo new > a.txt; sleep 600')] }] },
  })
  const run = s.start(['-p', 'go', ALL])
  await until(() => s.read('a.txt') === 'new\n')
  run.kill('SIGKILL')
  await run.done

  s.script([{ calls: [deferred('SendMessage', { to: 'kid', message: 'go on' })] }, { text: 'waiting' }, DONE])
  s.thread('[child]', [() => until(() => s.of().length === 3).then(() => ({ text: 'finished' }))])
  expect((await s.run(['-p', 'again', '-c'])).code).toBe(0)
  expect(s.of()[1].text).toMatch(/was cut off.*SendMessage to kid/)
  expect(firstResult(s.of('[child]')[1])).toContain('interrupted while it ran')
  expect(s.logEntries().find(({ kind }) => kind === 'changes')).toMatchObject({
    uncertain: 'crash',
    files: [{ path: 'a.txt' }],
  })
})

test('an interrupt stops the command and the child in the foreground, and not the child in the background', async () => {
  const [isNextDone, setNextDone] = latch()
  const s = await scenario({
    script: [
      { calls: [agent('[behind]', { run_in_background: true }), agent('[ahead]')] },
      { text: 'next done' },
      DONE,
    ],
    threads: {
      '[ahead]': [{ calls: [bash('touch began; sleep 600')] }],
      '[behind]': [() => isNextDone.then(() => ({ text: 'still here' }))],
    },
  })
  const h = host(s, [ALL])
  h.say('go')
  await until(() => existsSync(s.path('began')))
  await h.request({ subtype: 'interrupt' })
  expect((await h.result()).terminal_reason).toBe('aborted_tools')
  h.say('the-next-prompt')
  expect((await h.result()).result).toBe('next done')
  setNextDone()
  await h.result()
  await h.finish()
  expect(s.of()[2].text.split('the-next-prompt')).toHaveLength(2)
  expect(s.of()[2].userText).toContain('still here')
})
