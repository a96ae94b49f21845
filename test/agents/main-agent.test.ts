// `--agent` and the `agent` setting.
import { expect, test } from 'bun:test'
import { bash, DONE, made, write } from '../approvals/host'
import { mcp, stdio } from '../mcp/helpers'
import { scenario } from '../support/scenario'
import { agent, firstResult } from './helpers'
import { ALL, ANEW, mine, OK, touching } from './kinds-helpers'

test('the main agent gets the whole definition, and its children no tool that it lacks', async () => {
  const header = [
    'tools: Agent, Bash, Read\ndisallowedTools: Bash(echo *)\nmodel: opus\neffort: low\nskills: [tidy]\nmemory: user',
    `initialPrompt: Look around first\nmcpServers:\n  toy: ${JSON.stringify(stdio())}`,
    touching('SessionStart', 'started'),
  ]
  const s = await scenario({
    files: {
      ...mine('x', header.join('\n')),
      '../home/.latigo/skills/tidy/SKILL.md': 'Keep it tidy.\n\nAlways.',
      '../home/.latigo/agent-memory/x/MEMORY.md': 'Builds need make',
    },
    script: [{ calls: [bash('echo hi'), mcp('echo'), agent('[child]')] }, DONE],
    threads: { '[child]': [{ calls: [bash('echo hi')] }, OK] },
  })
  await s.run(['-p', 'go', '--agent', 'x', ALL], { model: false, env: { LATIGO_MCP_WAIT_MS: '25000' } })
  const [first, second] = s.of()
  expect(first.system).toStartWith('You are x.')
  expect(first.body).toMatchObject({ model: expect.stringContaining('opus'), output_config: { effort: 'low' } })
  for (const text of ['Look around first', 'Always.', 'Builds need make']) expect(first.text).toContain(text)
  expect(second.text.match(/Look around first/g)).toHaveLength(1)
  expect(second.results.map(({ isError }) => isError)).toEqual([true, false, false])
  expect(s.of('[child]')[0].toolNames).toEqual(['Agent', 'Bash', 'Read'])
  expect(firstResult(s.of('[child]')[1])).toMatch(/denied.*x\.md/)
  expect(made(s, 'started')).toEqual(['started'])
})

test('flags win over the definition', async () => {
  const s = await scenario({
    files: mine('x', 'model: opus\neffort: low\npermissionMode: plan'),
    script: [{ calls: [write('a')] }, DONE],
  })
  await s.run([
    '-p',
    'go',
    '--agent',
    'x',
    '--effort',
    'high',
    '--system-prompt',
    'Mine',
    '--permission-mode',
    'acceptEdits',
  ])
  expect(s.of()[0].system).toBe('Mine')
  expect(s.of()[0].body).toMatchObject({ model: expect.stringContaining('sonnet'), output_config: { effort: 'high' } })
  expect(made(s, 'a')).toEqual(['a'])
})

test("its permissionMode narrows the settings' mode, and never widens it", async () => {
  const writing = { calls: [write('a')] }
  const s = await scenario({
    files: { ...mine('wide', 'permissionMode: acceptEdits'), ...mine('narrow', 'permissionMode: plan') },
    script: [writing, DONE, { ...writing, ...ANEW }, DONE],
  })
  await s.run(['-p', 'go', '--agent', 'wide'])
  await s.run(['-p', 'go', '--settings', '{"agent":"narrow","permissions":{"defaultMode":"acceptEdits"}}'])
  expect(s.of()[1].results[0].isError).toBe(true)
  expect(firstResult(s.of()[3])).toContain('plan mode')
  expect(made(s, 'a')).toEqual([])
})

test('a resume keeps it, stops if it is gone, and can be given another', async () => {
  const agents = ['--agents', '{"x":{"description":"d","prompt":"You are x.","tools":"Read"}}']
  const s = await scenario({ script: [DONE, DONE, { ...DONE, ...ANEW }, DONE] })
  await s.run(['-p', 'go', '--agent', 'x', ...agents])
  await s.run(['-p', 'on', '--continue', ...agents])
  expect(s.of()[1]).toMatchObject({ system: expect.stringMatching(/^You are x/), toolNames: ['Read'] })
  const lost = await s.run(['-p', 'on', '--continue'])
  expect(lost.stderr).toMatch(/ran as the agent x.*--agent/)
  expect(lost.code).not.toBe(0)
  await s.run(['-p', 'on', '--continue', '--agent', 'claude'])
  await s.run(['-p', 'on', '--continue'])
  expect(s.of()[3].system).toStartWith('You are Latigo')
})

test("a built-in kind can be the main one, and an untrusted project's setting chooses none", async () => {
  const s = await scenario({
    files: { '.claude/settings.json': '{"agent":"Plan"}' },
    script: [DONE, { ...DONE, ...ANEW }],
  })
  await s.run(['-p', 'go', '--agent', 'Explore'], { model: false })
  expect(s.of()[0].body.model).toContain('haiku')
  await s.run(['-p', 'go'])
  expect(s.of()[1].system).toStartWith('You are Latigo')
  expect((await s.run(['-p', 'go', '--agent', 'nobody'])).stderr).toContain('There is no agent type "nobody"')
})
