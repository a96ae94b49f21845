// What a script can do, and what it cannot.
import { expect, test } from 'bun:test'
import { spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { childRecords, deferred, latch } from '../agents/helpers'
import { DONE, host } from '../approvals/host'
import { call, needs, scenario, until } from '../support/scenario'
import { ALLOWED, journalOf, lastResult, runIdIn, runScript, says, workflow } from './helpers'

const settings = (values: object) => ['--settings', JSON.stringify(values)]

test('a script directs agents, and only its value enters the conversation', async () => {
  const script = `// A comment may come first.
export const meta = { phases: [{ name: 'Find' }, 'Count'], name: 'census' }
phase('Find')
const found = await parallel(args.keys.map((key) => () => agent('[' + key + ']')))
const schema = { type: 'object', properties: { n: { type: 'number' } }, required: ['n'] }
const counts = await pipeline(found, (text) => agent('[count] ' + text, { schema, phase: 'Count' }), ({ n }, _, at) => n + at)
return { counts, none: args.none, name: meta.name }`
  const answer = () => ({ calls: [call('StructuredOutput', { n: 7 })], repeat: true })
  const s = await scenario({
    script: [workflow({ script, args: { keys: ['a', 'b'], none: null } }), DONE],
    threads: { '[a]': says('hidden-a'), '[b]': says('hidden-b'), '[count]': [answer] },
  })
  await s.run(ALLOWED)
  expect(lastResult(s)).toStartWith('{"counts":[7,8],"none":null,"name":"census"}')
  expect(lastResult(s)).toContain('(census) completed: 4 agents finished')
  expect(s.of()[1].text).not.toContain('hidden-')
  expect(
    s
      .of('[count]')
      .map(({ text }) => /hidden-\w/.exec(text)?.[0])
      .sort(),
  ).toEqual(['hidden-a', 'hidden-b'])
})

test('a failed agent gives null, and a child cannot start a workflow', async () => {
  const { s, result } = await runScript(
    `return [await agent('[bad]', { label: 'one' }), await agent('[mute]', { label: 'two', schema: {} })]`,
    {
      '[bad]': [workflow({ script: 'return 1' }), { status: 400, message: 'no good' }],
      '[mute]': [{ text: 'prose', repeat: true }],
    },
  )
  expect(s.of('[bad]')[1].results[0].text).toContain('no tool named "Workflow"')
  expect(result).toStartWith('[null,null]')
  expect(result).toMatch(/2 failed.*no good.*no answer for its schema. Its last words: prose/s)
})

test('a script reaches nothing of the host, and a long value is capped', async () => {
  const names = ['process', 'require', 'fetch', 'Bun', 'setTimeout', 'std', 'os']
  const { result } = await runScript(
    `const global = agent.constructor('return globalThis')()
const loaded = await import('node:fs').then(() => 'loaded', () => 'refused')
return ${JSON.stringify(names)}.filter((name) => name in global).length + loaded + 'x'.repeat(100000)`,
  )
  expect(result).toStartWith('0refusedxxx')
  expect(result.length).toBeLessThan(31_000)
})

const BAD: [string, RegExp][] = [
  ['\nnull.x', /TypeError.*\nAt line 2: null.x/],
  ['export const meta = {}\n\nconst = 1', /SyntaxError: variable name expected\nAt line 3/],
  ["import x from 'y'", /imports nothing/],
  ["throw 'words'", /threw "words"/],
  ['\nfor (;;) try { while (true) {} } catch {}', /computed for over 1 s.*\nAt or after line/],
  [
    'const again = () => Promise.resolve().then(again, again)\nagain()\nawait new Promise(() => {})',
    /computed for over|memory/,
  ],
  ['\nwhile (true) await 0', /computed for over/],
  ["\n/(a+)+$/.test('a'.repeat(60) + '!')", /computed for over 1 s.*\nAt or after line 2/],
  ['await new Promise(() => {})', /nothing can settle/],
  ['const all = []\nfor (;;) all.push(new Uint8Array(1e6))', /64 MiB of memory.*\nAt line 2/],
  ['\nconst down = () => 1 + down()\ndown()', /stack overflow.*\nAt line 2/],
  ["\nfor (;;) agent('never')", /1000 times at most\nAt line 2/],
  ["\nawait agent('x', { agentType: 'nobody' })", /no agent type "nobody".*\nAt line 2/],
  ["await agent('x', { model: 'openai/other' })", /another provider/],
  ["await agent('x', { modle: 'small' })", /cannot take that modle/],
  ["await agent('x', { schema: { type: 'thing' } })", /schema of agent\(\) is not a valid/],
  ['await agent()', /needs a prompt/],
]

test('a bad script gives a clear error, and the parent carries on', async () => {
  const s = await scenario({ script: [{ calls: BAD.map(([script]) => deferred('Workflow', { script })) }, DONE] })
  const run = await s.run([...ALLOWED, ...settings({ workflows: { cpuSeconds: 1 } })])
  expect(s.of()[1].results.map(({ text }) => text)).toEqual(BAD.map(([, error]) => expect.stringMatching(error)))
  expect(run.stdout).toBe('done\n')
}, 90_000)

test('a script that fills its memory with small objects is told so', async () => {
  const { result } = await runScript('let list\nfor (;;) list = { list, more: [1, 2, 3] }')
  expect(result).toContain('64 MiB of memory')
})

test('a script that throws stops its children', async () => {
  const { s, result } = await runScript(`agent('[slow]')\nawait agent('[quick]')\nthrow new Error('oops')`, {
    '[slow]': [{ text: 'x', stall: true, optional: true }],
    '[quick]': says('ok'),
  })
  expect(result).toStartWith('Error: oops\nAt line 3')
  expect(
    childRecords(s)
      .map(({ status }) => status)
      .sort(),
  ).toEqual(['completed', 'stopped'])
})

test('no more children are open than agents.maxConcurrent', async () => {
  const [released, release] = latch()
  const s = await scenario({
    script: [workflow({ script: `return (await parallel([1, 2, 3, 4, 5].map(() => agent('[c]')))).join('')` }), DONE],
    threads: {
      '[c]': [{ text: 'x', repeat: true, pause: { after: 'start', until: released } }],
    },
  })
  const { done } = s.start([...ALLOWED, ...settings({ agents: { maxConcurrent: 2 } })])
  await until(() => s.of('[c]').length === 2)
  expect(childRecords(s)).toHaveLength(2)
  release()
  await done
  expect(lastResult(s)).toStartWith('xxxxx')
})

test('rules about Agent bind a workflow', async () => {
  const denying = (rule: string) => runScript(`return agent('x')`, {}, ['--disallowedTools', rule])
  expect((await denying('Agent(general-purpose)')).result).toMatch(/Permission denied.*Agent\(general-purpose\)/)
  expect((await denying('Agent')).result).toContain('denies the Agent tool')
})

test('a run stops at the budget', async () => {
  const s = await scenario({
    script: [workflow({ script: `for (;;) await agent('[c]').catch(() => {})` })],
    threads: { '[c]': [{ text: 'x', usage: { input: 1_000_000 }, repeat: true }] },
  })
  const run = await s.run([...ALLOWED, '--max-budget-tokens', '2500000', '--output-format', 'json'])
  expect(run.json.is_error).toBe(true)
  expect(s.of('[c]')).toHaveLength(3)
  const { content } = s.logEntries().find(({ kind }) => kind === 'tool_result')
  expect(content[0].text).toMatch(/Reached the budget.*stopped: 3 agents finished.*"resume"/s)
})

test('a background run wakes the agent with its value', async () => {
  const s = await scenario({
    script: [workflow({ script: `return agent('[c]')`, run_in_background: true }), { text: 'waiting' }, DONE],
    threads: { '[c]': [() => until(() => s.of().length === 2).then(() => ({ text: 'the value' }))] },
  })
  await s.run(ALLOWED)
  expect(s.of()[2].text).toMatch(/has ended.*\nthe value/)
})

needs('ps')('a script in a loop does not outlive a killed Latigo', async () => {
  const s = await scenario({
    script: [workflow({ script: `await agent('[c]'); for (;;) {}` })],
    threads: { '[c]': says('ok') },
  })
  const { pid, done } = s.start([...ALLOWED, ...settings({ workflows: { cpuSeconds: 600 } })])
  const ps = (...args: string[]) => spawnSync('ps', args, { encoding: 'utf8' }).stdout
  await until(() => s.of('[c]').length === 1 && readFileSync(journalOf(s), 'utf8').includes('"call"'))
  const sidecar = new RegExp(`(\\d+) +${pid} .*workflow/sidecar`).exec(ps('-Awwo', 'pid=,ppid=,args='))?.[1] ?? ''
  const state = () => ps('-o', 'state=', '-p', sidecar).trim()
  await until(() => state() === 'R')
  process.kill(pid, 'SIGKILL')
  await done
  await until(() => ['', 'Z'].includes(state()))
  expect(sidecar).not.toBe('')
})

test('an interrupt ends a script that is in a loop', async () => {
  const s = await scenario({
    script: [workflow({ script: `await agent('[c]'); for (;;) {}` })],
    threads: { '[c]': says('ok') },
  })
  const h = host(s, ['--allowedTools', 'Workflow', ...settings({ workflows: { cpuSeconds: 600 } })])
  h.say('go')
  await until(() => s.of('[c]').length === 1 && readFileSync(journalOf(s), 'utf8').includes('"call"'))
  await h.request({ subtype: 'interrupt' })
  await h.result()
  await h.finish()
  const { content } = s.logEntries().find(({ kind }) => kind === 'tool_result')
  expect(content[0].text).toMatch(/stopped: 1 agent finished.*"resume"/s)
})

test('TaskStop ends a script that is in a loop', async () => {
  const s = await scenario({
    script: [
      workflow({ script: `await agent('[c]'); for (;;) {}`, run_in_background: true }),
      async ({ results }) => {
        await until(() => s.logEntries().some(({ purpose }) => purpose === 'agent'))
        return { calls: [call('TaskStop', { task_id: runIdIn(results[0].text) })] }
      },
      DONE,
    ],
    threads: { '[c]': says('ok') },
  })
  await s.run([...ALLOWED, ...settings({ workflows: { cpuSeconds: 600 } })])
  expect(lastResult(s)).toContain('stopped before it had finished')
})
