// What scripts see of children: frames, one answer, denials, signals and cost.
import { expect, test } from 'bun:test'
import { existsSync } from 'node:fs'
import { childFrames } from '../../src/cli/frames/children'
import { nothingSpent } from '../../src/core/ledger'
import { ALLOW, bash, DONE, host, write } from '../approvals/host'
import { alive, call, scenario, until } from '../support/scenario'
import { agent, childRecords, firstResult } from './helpers'

const ALL = '--dangerously-skip-permissions'
const STREAM = ['--output-format', 'stream-json']
const JSON_OUT = ['--output-format', 'json']
const background = (prompt: string) => agent(prompt, { run_in_background: true, name: 'helper' })

test.each([false, true])("a child's frames stand under its call (with its text: %p)", async (withText) => {
  const s = await scenario({
    files: { 'a.txt': 'content' },
    script: [{ calls: [agent('[child]')] }, DONE],
    threads: {
      '[child]': [
        { thinking: 'hm', text: 'Reading.', calls: [call('Read', { file_path: 'a.txt' })] },
        { calls: [agent('[grand]')] },
        { text: 'found' },
      ],
      '[grand]': [{ text: 'deep' }],
    },
  })
  const { frames } = await s.run(['-p', 'go', ...STREAM, ...(withText ? ['--forward-subagent-text'] : [])])
  const callId = frames.find(({ type }) => type === 'assistant').message.content[0].id
  const own = frames.filter((frame) => frame.parent_tool_use_id === callId)
  const calls = ['tool_use', 'tool_result', 'tool_use', 'tool_result']
  expect(own.map(({ message }) => message.content[0].type)).toEqual([
    'text',
    ...(withText ? ['thinking', 'text', ...calls, 'text'] : calls),
  ])
  expect(own[0]).toMatchObject({ type: 'user', message: { content: [{ text: '[child]' }] } })
  const [started, nested] = frames.filter(({ subtype }) => subtype === 'task_started')
  expect(started).toMatchObject({
    tool_use_id: callId,
    task_type: 'local_agent',
    spawn_depth: 1,
    description: 'a task',
  })
  expect(nested).toMatchObject({ parent_task_id: started.task_id, spawn_depth: 2 })
  expect(own[0].agent_id).toBe(started.task_id)
  const [, first, last, updated, ended] = frames.filter(({ task_id }) => task_id === started.task_id)
  expect(first).toMatchObject({ subtype: 'task_progress', last_tool_name: 'Read', usage: { tool_uses: 1 } })
  expect(updated).toMatchObject({ subtype: 'task_updated', patch: { status: 'completed' } })
  expect(ended).toMatchObject({ subtype: 'task_notification', status: 'completed', summary: 'found' })
  expect(ended.usage.tool_uses).toBe(2)
  expect(ended.usage.total_tokens).toBeGreaterThan(last.usage.total_tokens)
  expect(existsSync(ended.output_file)).toBe(true)
  expect(frames.filter(({ type, subtype }) => type === 'result' || subtype === 'init')).toHaveLength(2)
})

test('a workflow is one task', () => {
  const framesOf = childFrames({} as never, false)
  const news = (done: number, ending?: object) =>
    framesOf({
      kind: 'workflow',
      progress: {
        ...{ id: 'w1', name: 'audit', callId: 'c1', spent: nothingSpent(), ...ending },
        phases: [{ name: 'scan', total: 2, done, failed: 0 }],
      },
    })
  expect(news(0)).toMatchObject([
    { subtype: 'task_started', task_id: 'w1', tool_use_id: 'c1', task_type: 'local_workflow', workflow_name: 'audit' },
    { subtype: 'task_progress', summary: 'scan 0/2' },
  ])
  expect(news(0)).toEqual([])
  expect(news(1, { ending: { status: 'stopped', summary: 'Half.' } })).toMatchObject([
    { summary: 'scan 1/2' },
    { subtype: 'task_updated', patch: { status: 'killed' } },
    { subtype: 'task_notification', status: 'stopped', summary: 'Half.' },
  ])
})

test("a workflow's notification names its journal", async () => {
  const s = await scenario({
    script: [{ calls: [call('Workflow', { script: 'return 1' })] }, { ...DONE, repeat: true }],
  })
  const { frames } = await s.run(['-p', 'go', '--dangerously-skip-permissions', ...STREAM])
  const { output_file } = frames.find(({ subtype }) => subtype === 'task_notification')
  expect(s.read(output_file)).toContain('"kind":"end","status":"completed"')
})

/** The child works only once the first turn has ended. */
async function twoTurns() {
  const s = await scenario({
    script: [{ calls: [write('main.txt'), background('[late]')] }, { text: 'waiting' }, { text: 'got it' }],
  })
  s.thread('[late]', [
    async () => {
      await until(() => s.logEntries().some(({ kind }) => kind === 'turn_end'))
      return { calls: [write('child.txt'), bash('touch denied')] }
    },
    { text: 'the finding' },
  ])
  return s
}
const WRITES = ['-p', 'go', '--allowedTools', 'Write']
const outputOf = (requests: { usage?: { output: number } }[]) =>
  requests.reduce((sum, { usage }) => sum + (usage?.output ?? 0), 0)

test('R13: with nobody to ask, a child is denied at once, and the one JSON result covers the whole run', async () => {
  const s = await twoTurns()
  const { json, stderr, code } = await s.run([...WRITES, ...JSON_OUT])
  expect(code).toBe(0)
  expect(s.of('[late]')[1].results[1].text).toMatch(/nobody is there.*--allowedTools 'Bash\(touch/)
  expect(stderr).toMatch(/helper \(a task\): Denied: .*--allowedTools 'Bash\(touch/)
  expect(json).toMatchObject({
    result: 'got it',
    num_turns: 3,
    usage: { output_tokens: outputOf(s.requests) },
    receipt: { files_changed: ['child.txt', 'main.txt'] },
    permission_denials: [{ tool_name: 'Bash', tool_input: { command: 'touch denied' }, agent_name: 'helper' }],
  })
})

test('text has one answer and one receipt, and --verbose shows the calls of children', async () => {
  const s = await twoTurns()
  const { stdout, stderr } = await s.run([...WRITES, '--verbose'])
  expect(stdout).toBe('got it\n')
  expect(stderr.match(/Changed \d.*/g)).toEqual(['Changed 2 files: child.txt, main.txt'])
  expect(stderr).toMatch(/helper \(a task\): Write child\.txt.*helper \(a task\) finished: 2 calls/s)

  const shown = (await s.run(['sessions', 'show'], { model: false })).stdout
  const [{ id }] = childRecords(s)
  expect(shown).toMatch(new RegExp(`Child ${id}: helper \\(a task\\), \\$.*Agent ${id}: Created child.txt`, 's'))
  expect(shown).toContain('* Received the report of helper')
  expect(shown).not.toContain('Unknown')
  expect((await s.run(['sessions', 'export'], { model: false })).stdout).toContain('the finding')
  const own = await s.run(['sessions', 'show', '--child', 'helper'], { model: false })
  expect(own.stdout).toMatch(/Title: helper \(a task\).*> \[late\].*Bash touch denied \(denied\).*the finding/s)
  const unknown = await s.run(['sessions', 'export', '--child', '../x'], { model: false })
  expect(unknown).toMatchObject({ code: 1, stderr: expect.stringContaining(`Its agents are: ${id} (helper)`) })
})

test('stream-json has a second init and result, which hold what happened between the turns', async () => {
  const s = await twoTurns()
  const { frames } = await s.run([...WRITES, ...STREAM])
  const [first, second] = frames.filter(({ type }) => type === 'result')
  expect(frames.filter(({ subtype }) => subtype === 'init')).toHaveLength(2)
  expect([first.permission_denials.length, second.permission_denials.length]).toEqual([0, 1])
  expect(first.usage.output_tokens + second.usage.output_tokens).toBe(outputOf(s.requests))
  expect(frames.find(({ subtype }) => subtype === 'permission_denied').agent_id).toBe(childRecords(s)[0].id)
})

test("a host's question says which child asks", async () => {
  const s = await scenario({
    script: [{ calls: [agent('[asks]')] }, DONE],
    threads: { '[asks]': [{ calls: [bash('touch a')] }, { text: 'ok' }] },
  })
  const { questions } = await host(s).turn(ALLOW)
  expect(questions).toMatchObject([{ subtype: 'can_use_tool', agent_id: childRecords(s)[0].id }])
})

test.each([
  ['SIGINT', 130],
  ['SIGTERM', 143],
] as const)('%s while only a child runs stops it, and leaves no process', async (signal, code) => {
  const s = await scenario({ script: [{ calls: [background('[sleeps]')] }, { text: 'waiting' }] })
  s.thread('[sleeps]', [
    async () => {
      await until(() => s.logEntries().some(({ kind }) => kind === 'turn_end'))
      return { calls: [write('half.txt'), bash('echo $$ >pid; sleep 600')] }
    },
  ])
  const run = s.start(['-p', 'go', ALL, ...JSON_OUT])
  const pid = await until(() => existsSync(s.path('pid')) && Number(s.read('pid')))
  run.kill(signal)
  const ended = await run.done
  expect(ended.code).toBe(code)
  await until(() => !alive(pid))
  expect(childRecords(s)[0].status).toBe('stopped')
  if (signal === 'SIGTERM') return expect(ended.stdout).toBe('')
  expect(ended.json).toMatchObject({ is_error: true, terminal_reason: 'aborted_tools' })
  expect(ended.json.receipt.files_changed).toContain('half.txt')
  expect(ended.stderr).toContain('(a task) was still running, and was stopped')
})

test('/cost and latigo usage count each request of a tree once', async () => {
  const s = await scenario({
    script: [{ calls: [agent('[child]', { name: 'upper' })] }, DONE],
    threads: {
      '[child]': [{ calls: [agent('[grand]', { name: 'lower' })] }, { text: 'both' }],
      '[grand]': [{ text: 'deep' }],
    },
  })
  const { json } = await s.run(['-p', 'go', ...JSON_OUT])
  expect(firstResult(s.of()[1])).toStartWith('both')
  const { stdout } = await s.run(['-p', '--continue', '/cost'])
  expect(stdout).toContain('in 5 requests')
  expect(stdout).toMatch(/Agent\n *\$[\d.]+ +3 .* upper \(a task\) a\w+\n *\$[\d.]+ +1 .* of which lower/)
  expect(stdout).not.toContain('Side call')
  const usage = (await s.run(['usage', '--json'], { model: false })).json
  expect(usage).toMatchObject({ total: { requests: 5 }, child_agents: { requests: 3 } })
  expect(usage.total.cost_usd).toBeCloseTo(json.total_cost_usd, 8)
  expect((await s.run(['-p', '--continue', '/tasks lower'])).stdout).toMatch(/lower \(a task\) {2}finished\n {2}deep/)
})
