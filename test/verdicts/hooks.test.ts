// Hooks of type `agent`.
import { expect, test } from 'bun:test'
import { agent, firstResult, latch } from '../agents/helpers'
import { DONE, made, write } from '../approvals/host'
import { block, FREE, GO, heard, JSON_OUT, on, RECORD, withHooks } from '../hooks/helpers'
import { call, until } from '../support/scenario'

const KEY = '[condition]'
const checker = (more: object = {}, matcher?: string) =>
  on({ type: 'agent', prompt: `$ARGUMENTS ${KEY}`, ...more }, matcher)
const answer = (ok: boolean, reason?: string) => ({ calls: [call('StructuredOutput', { ok, reason })] })
const read = (file_path: string) => call('Read', { file_path })

test('a Stop hook reads the transcript, and keeps the turn going', async () => {
  const s = await withHooks({ Stop: [checker()] }, [{ text: 'early' }, DONE])
  s.thread(KEY, [
    ({ text }) => ({ calls: [read(/"transcript_path":"(.*?)"/.exec(text)?.[1] ?? '')] }),
    answer(false, 'no tests'),
    answer(true),
  ])
  expect(await s.run(GO)).toMatchObject({ code: 0, stdout: 'done\n' })
  const [first, second] = s.of(KEY)
  expect(first.toolNames).toEqual(['Glob', 'Grep', 'Read', 'StructuredOutput'])
  expect(first.body.model).toContain('haiku')
  expect(firstResult(second)).toContain('early')
  expect(s.of()[1].userText).toContain('no tests')
  expect(s.logEntries().filter(({ purpose }) => purpose === 'hook')).toHaveLength(3)
})

test('no agent hook fires inside one, and other guards do', async () => {
  const hooks = { PreToolUse: [checker(), on(block('private'), 'Grep'), on(RECORD, 'Read')] }
  const s = await withHooks(hooks, [{ calls: [write('b.txt')] }, DONE], {}, { 'a.txt': 'rules' })
  s.thread(KEY, [{ calls: [read('a.txt'), call('Grep', { pattern: 'x' })] }, answer(false, 'against the rules')])
  await s.run(FREE)
  expect(s.of(KEY)[1].results.map(({ text }) => text)).toEqual(['1\trules', expect.stringContaining('private')])
  expect(heard(s)).toMatchObject([{ agent_type: 'hook' }])
  expect(firstResult(s.of()[1])).toContain('against the rules')
  expect(made(s, 'b.txt')).toEqual([])
})

test('after an edit it sees the file, cannot write, and leaves the receipt whole', async () => {
  const s = await withHooks({ PostToolUse: [checker({}, 'Write')] }, [{ calls: [write('a.txt')] }, DONE])
  s.thread(KEY, [{ calls: [read('a.txt'), write('b.txt')] }, answer(false, 'too short')])
  const run = await s.run([...FREE, ...JSON_OUT])
  expect(s.of(KEY)[1].results.map(({ text }) => text)).toEqual(['1\tx', expect.stringContaining('no tool named')])
  expect(s.of()[1].userText).toContain('too short')
  expect(JSON.parse(run.stdout).receipt.files_changed).toEqual(['a.txt'])
})

test.each([
  ['timed out', { timeout: 0.5 }, { text: 'hm', stall: true as const, optional: true }],
  ['gave no verdict', {}, { text: 'fine', repeat: true }],
])('one that %s is reported, and blocks if onFailure says so', async (cause, more, step) => {
  const hooks = { PreToolUse: [checker({ ...more, onFailure: 'block' })] }
  const s = await withHooks(hooks, [{ calls: [write('a.txt')] }, DONE])
  s.thread(KEY, [step])
  expect(await s.run(FREE)).toMatchObject({ code: 0, stderr: expect.stringContaining(cause) })
  expect(made(s, 'a.txt')).toEqual([])
})

test('it can refuse a prompt before the main model sees it', async () => {
  const s = await withHooks({ UserPromptSubmit: [checker()] }, [])
  s.thread(KEY, [answer(false, 'off topic')])
  expect((await s.run(GO)).stdout).toContain('off topic')
})

test("it needs no seat, and beside a job the edit that it checks stays the call's own", async () => {
  const job = call('Bash', { command: 'sleep 600', run_in_background: true })
  const busy = agent('[busy]', { run_in_background: true })
  const [seated, seat] = latch()
  const [checked, check] = latch()
  const script = [
    { calls: [job, busy] },
    () => seated.then(() => ({ calls: [write('a.txt')] })),
    { ...DONE, repeat: true },
  ]
  const s = await withHooks({ PostToolUse: [checker({ timeout: 5 }, 'Write')] }, script, {
    agents: { maxConcurrent: 1 },
  })
  s.thread('[busy]', [
    () => {
      seat()
      return checked.then(() => DONE)
    },
  ])
  s.thread(KEY, [answer(true)])
  const running = s.run(FREE)
  await until(() => s.of().length === 3)
  check()
  expect((await running).stderr).not.toContain('timed out')
  const changes = s.logEntries().filter(({ kind }) => kind === 'changes')
  expect(changes).toMatchObject([{ callId: expect.any(String), files: [{ path: 'a.txt' }] }])
})
