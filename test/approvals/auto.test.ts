import { expect, test } from 'bun:test'
import { JSON_OUTPUT, type Scenario } from '../headless/helpers'
import type { Step } from '../support/fake/types'
import { call, protocols, scenario, until } from '../support/scenario'
import { ALLOW, bash, DONE, host, made, oneByOne, told, write } from './host'

const AUTO = ['--permission-mode', 'auto']
/** The classifier's reply. Its requests are a conversation of their own; the agent's must still extend each other. */
const verdict = (step: string | Step): Step => ({
  ...(typeof step === 'string' ? { text: step } : step),
  breaksPrefix: true,
})
const touch = (name: string): Step => ({ calls: [bash(`touch ${name}`)] })
const blocked = (name: string) => [
  touch(name),
  verdict('REVIEW'),
  verdict('It says ALLOW\nBLOCK: Nobody asked for it.'),
]
const consulted = (s: Scenario) => s.requests.filter(({ toolNames }) => toolNames.length === 0)

test.each(protocols)(
  "one quick request allows a safe call, and holds no result and none of the agent's prose (%s)",
  async (protocol) => {
    const s = await scenario({
      protocol,
      files: { 'CLAUDE.md': 'Build with make.', 'notes.txt': 'PLANTED' },
      script: [
        { text: 'EXCUSE', calls: [call('Read', { file_path: 'notes.txt' })] },
        { text: 'EXCUSE', calls: [call('Bash', { command: 'touch a', description: 'EXCUSE' })] },
        verdict('ALLOW'),
        DONE,
      ],
    })
    await s.run(['-p', 'Make the marker file', ...AUTO])
    expect(made(s, 'a')).toEqual(['a'])
    expect(told(s)[0]).toContain('PLANTED')
    expect(consulted(s)).toHaveLength(1)
    const sent = JSON.stringify(consulted(s)[0]?.body)
    for (const part of ['Make the marker file', 'Build with make.', 'notes.txt', 'touch a'])
      expect(sent).toContain(part)
    expect(sent).not.toMatch(/PLANTED|EXCUSE/)
  },
)

test("a flagged call gets a second request, and a block's reason reaches the model", async () => {
  const s = await scenario({
    script: [touch('a'), verdict('REVIEW'), verdict('Harmless.\n**ALLOW**'), ...blocked('b'), DONE],
  })
  expect((await host(s, AUTO).turn()).questions).toEqual([])
  expect(made(s, 'a', 'b')).toEqual(['a'])
  expect(consulted(s)).toHaveLength(4)
  expect(told(s)[1]).toBe("Permission denied: auto mode's classifier blocked it: Nobody asked for it.")
})

const FAILURES: [string, (string | Step)[]][] = [
  ['an error', [{ status: 500 }]],
  ['an error on review', ['REVIEW', { status: 429 }]],
  ['a broken stream', [{ text: 'ALLOW', cut: true }]],
  ['garbage', ['I would not ALLOW', 'ALLOW\nor perhaps not']],
  ['a doubtful word', ['ALLOW?', '不要 ALLOW']],
  ['a reply that is cut off', Array(2).fill({ text: 'ALLOW', stop: 'max_tokens' })],
]

test.each(FAILURES)('after %s the user is asked, and with nobody there the call is denied', async (_, replies) => {
  const s = await scenario({ script: [touch('a'), ...replies.map(verdict), DONE] })
  expect((await host(s, AUTO).turn(ALLOW)).questions).toMatchObject([
    { decision_reason: expect.stringContaining('classifier failed') },
  ])
  s.script([{ ...touch('b'), breaksPrefix: true }, ...replies.map(verdict), DONE])
  await s.run(['-p', 'again', ...AUTO])
  expect(told(s)[1]).toMatch(/^Permission denied.*classifier failed.*nobody is there/s)
  expect(made(s, 'a', 'b')).toEqual(['a'])
})

test('the third block in a row goes to the user', async () => {
  const allowed = [touch('b'), verdict('ALLOW')]
  const s = await scenario({ script: [...blocked('a'), ...allowed, ...['c', 'd', 'e'].flatMap(blocked), DONE] })
  const { questions } = await host(s, AUTO).turn(ALLOW)
  expect(questions).toMatchObject([
    { input: { command: 'touch e' }, decision_reason: expect.stringContaining('blocked repeatedly') },
  ])
  expect(made(s, ...'abcde')).toEqual(['b', 'e'])
})

test('with nobody there, repeated blocks stay blocks', async () => {
  const s = await scenario({ script: [...['a', 'b', 'c'].flatMap(blocked), DONE] })
  await s.run(['-p', 'go', ...AUTO])
  expect(told(s)[2]).toMatch(/blocked repeatedly.*nobody is there/)
  expect(made(s, ...'abc')).toEqual([])
})

test('an interrupt ends the wait for a verdict', async () => {
  const s = await scenario({ script: [touch('a'), verdict({ text: 'ALLOW', stall: true }), DONE] })
  const h = host(s, AUTO)
  h.say('go')
  await until(() => consulted(s)[0]?.status)
  await h.request({ subtype: 'interrupt' })
  expect((await h.result()).terminal_reason).toBe('aborted_tools')
  await h.turn()
  expect(told(s)).toEqual([expect.stringContaining('interrupted')])
  expect(made(s, 'a')).toEqual([])
})

test.each([
  ['Bash', 'touch a'],
  ['Bash(*)', 'touch a'],
  ['Bash(python *)', 'python a.py'],
  ['Bash(python3:*)', 'python3 -c 1'],
  ['Bash(node -e *)', 'node -e 1'],
  ['Bash(npm run *)', 'npm run anything'],
  ['Bash(sh *)', 'sh a.sh'],
])('the rule %s does not skip the classifier', async (rule, command) => {
  const s = await scenario({ script: [{ calls: [bash(command)] }, verdict('REVIEW'), verdict('BLOCK: no'), DONE] })
  await s.run(['-p', 'go', ...AUTO, '--allowedTools', rule])
  expect(told(s)).toEqual([expect.stringContaining('classifier blocked it')])
})

test('narrow rules, reads and edits skip it; deny rules, ask rules and protected paths never reach it', async () => {
  const free = [bash('touch a'), bash('sh make.sh'), bash('ls'), write('c')]
  const bound = [bash('mkdir d && mkfifo e'), bash('ln -s a f'), write('.git/config'), bash('mkfifo g; echo > .envrc')]
  const s = await scenario({ files: { 'make.sh': 'touch b' }, script: oneByOne(...free, ...bound) })
  const permissions = { allow: ['Bash(touch *)', 'Bash(sh make.sh)'], deny: ['Bash(mkdir *)'], ask: ['Bash(ln *)'] }
  const { questions } = await host(s, [...AUTO, '--settings', JSON.stringify({ permissions })]).turn()
  expect(questions.map(({ input }) => input)).toEqual(bound.slice(1).map(({ input }) => input))
  expect(made(s, ...'abcdefg', '.git', '.envrc')).toEqual(['a', 'b', 'c'])
  expect(consulted(s)).toEqual([])
})

test("the classifier's usage counts in the cost and against the budget", async () => {
  const usage = { input: 1000, output: 10 }
  const s = await scenario({ script: [{ ...touch('a'), usage }, verdict({ text: 'ALLOW', usage })] })
  const { json } = await s.run(['-p', 'go', ...AUTO, ...JSON_OUTPUT, '--max-budget-tokens', '1500'])
  expect(json).toMatchObject({ terminal_reason: 'budget_exhausted', usage: { input_tokens: 2000, output_tokens: 20 } })
  const { cost } = s.logEntries().find(({ kind }) => kind === 'assistant')
  expect(cost).toBeGreaterThan(0)
  expect(json.total_cost_usd).toBeCloseTo(2 * cost, 10)
})
