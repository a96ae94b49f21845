// Agents that people define: where they come from, and what each field does.
import { expect, test } from 'bun:test'
import { mkdirSync, symlinkSync } from 'node:fs'
import { bash, DONE, made, write } from '../approvals/host'
import { mcp, stdio, withServers } from '../mcp/helpers'
import { configure, sandboxTest } from '../sandbox/helpers'
import type { ScriptStep } from '../support/fake/types'
import { alive, call, scenario, until } from '../support/scenario'
import { agent, firstResult } from './helpers'
import { ALL, ANEW, agentFile, MINE, mine, OK, touching } from './kinds-helpers'

const as = (subagent_type: string, key = '[child]') => agent(key, { subagent_type })

/** The main agent starts one child of the type `x`. */
const starting = (files: Record<string, string | Uint8Array>, steps: ScriptStep[] = [OK]) =>
  scenario({ files, script: [{ calls: [as('x')] }, DONE], threads: { '[child]': steps } })

test('a file gives its agent a prompt, tools, model, effort, hooks and skills, and hides the instructions', async () => {
  const header = `tools: Read, Bash(git *), Glob\ndisallowedTools: [Glob, "Bash(echo *)"]\nmodel: opus\neffort: low\nskills: tidy, absent\nomitClaudeMd: true\n${touching('Stop', 'stopped')}`
  const skill = '---\ndescription: d\n---\nKeep it tidy. !`touch ran`'
  const files = { ...mine('x', header), '../home/.claude/skills/tidy/SKILL.md': skill, 'CLAUDE.md': 'House rules' }
  const s = await starting(files, [{ calls: [bash('echo hi')] }, OK])
  const { stderr } = await s.run(['-p', 'go', ALL])
  const [first, second] = s.of('[child]')
  expect(s.of()[0].text).toMatch(/- x: does x work/)
  expect(s.of()[0].text).toContain('House rules')
  expect(first.system).toStartWith('You are x.')
  expect(first.toolNames).toEqual(['Bash', 'Read'])
  expect(first.body).toMatchObject({ model: expect.stringContaining('opus'), output_config: { effort: 'low' } })
  expect(first.text).toContain('Keep it tidy.')
  expect(first.text).not.toMatch(/House rules|agent-types/)
  expect(firstResult(second)).toMatch(/denied.*x\.md/)
  expect(made(s, 'stopped', 'ran')).toEqual(['stopped'])
  expect(stderr).toContain('the skill absent was not loaded')
})

test('maxTurns stops it, and background does not wait for it', async () => {
  const s = await starting(mine('x', 'maxTurns: 1\nbackground: true\ncolor: red'), [{ calls: [bash('true')] }])
  s.script([{ ...DONE, optional: true }])
  await s.run(['-p', 'go', ALL])
  expect(s.of('[child]')).toHaveLength(1)
  expect(firstResult(s.of()[1])).toContain('in the background')
})

test("a managed agent beats --agents, then a project's, then the user's, and a plugin's has its prefix", async () => {
  const s = await scenario({
    files: {
      ...mine('a'),
      ...mine('b'),
      '../home/.claude/agents/b.md': agentFile('b'),
      '.claude/agents/deep/er/any.md': agentFile('a'),
      '.claude/agents/c.md': agentFile('c'),
      '../managed/claude-code/.claude/agents/m.md': agentFile('m'),
      '.claude/agents/README.md': 'Our agents',
      'p/agents/a.md': agentFile('a', '', 'See ${CLAUDE_PLUGIN_ROOT}/x'),
      'more.json':
        '{"c": {"description": "d", "prompt": "p", "tools": ["Read"], "maxTurns": 2}, "d": 5, "m": {"description": "d", "prompt": "p"}}',
    },
  })
  const flags = ['--trust', '--plugin-dir', 'p', '--agents', 'more.json']
  const { stdout, stderr } = await s.run(['-p', '/agents', ...flags])
  for (const line of [
    'a (.claude/agents/deep/er/any.md): does',
    'b (~/.latigo/agents/b.md): does',
    'p:a (p/agents/a.md): does',
  ])
    expect(stdout).toContain(`\n${line}`.trimStart())
  expect(stdout).toContain('c (more.json): d\n  model: inherit; tools: Read')
  expect(stdout).toContain('a (~/.latigo/agents/a.md): not loaded')
  expect(stdout).toMatch(/m \(more.json\): not loaded\n.*since .*managed/)
  expect(stdout + stderr).not.toContain('README')
  expect(stderr).toMatch(/The agent d, in .*more.json, was not loaded: it must be an object/)
  expect((await s.run(['-p', '/agents p:a', ...flags])).stdout).toContain(`See ${s.path('p')}/x`)
  expect((await s.run(['-p', '/context', ...flags])).stdout).toContain('agent p:a, from p/agents/a.md')
  expect((await s.run(['doctor'], { model: false })).stdout).toMatch(/agent b, from .*b\.md/)
  const bad = await s.run(['-p', 'go', '--agents', '{"a":'])
  expect([bad.code === 0, bad.stderr]).toEqual([false, expect.stringContaining('--agents is not valid JSON')])
})

test('a limit that is not understood disables its agent, and no other', async () => {
  const broken = {
    a: 'tools:\n  read: true\n  bash: false',
    b: 'tools:',
    c: 'allowed-tools: Read',
    d: 'tools Read, Grep',
    e: '  tools: Read',
    f: 'permissionMode: readonly',
    g: 'maxTurns: many',
    h: 'disallowedTools: Bash(rm *',
    i: 'hooks: [',
  }
  const files = Object.entries(broken).map(([name, header]) => mine(name, header))
  const s = await scenario({
    files: Object.assign(
      { [`${MINE}/j.md`]: '---\nname: j\ntools: Read\n', ...mine('x', 'tools: []\ncolour: red') },
      ...files,
    ),
    script: [{ calls: [as('a'), as('x')] }, DONE],
    threads: { '[child]': [OK] },
  })
  const { stderr } = await s.run(['-p', 'go'])
  for (const name of [...Object.keys(broken), 'j']) expect(stderr).toContain(`/${name}.md, was not loaded`)
  expect(stderr).toContain('Latigo has no field colour')
  expect(firstResult(s.of()[1])).toMatch(/a\.md, was not loaded: tools must be a list/)
  expect(s.of('[child]')[0].toolNames).toEqual([])
})

test('a file in UTF-16 with CRLF and a Korean name works, and is picked up and edited without a restart', async () => {
  const save = (prompt: string) =>
    s.write(
      `${MINE}/내 것.md`,
      Buffer.from(`\uFEFF${agentFile('검토', 'tools: Read  ', prompt).replaceAll('\n', '\r\n')}`, 'utf16le'),
    )
  const saving = (prompt: string, step: object) => () => {
    save(prompt)
    return step
  }
  const s = await scenario({
    script: [saving('First', { calls: [bash('true')] }), saving('Then this', { calls: [as('검토')] }), DONE],
    threads: { '[child]': [OK] },
  })
  await s.run(['-p', 'go'])
  expect(s.of()[1].userText).toContain('- 검토: does')
  expect(s.of('[child]')[0]).toMatchObject({ system: expect.stringMatching(/^Then this/), toolNames: ['Read'] })
})

test('the list leaves out what a rule denies, and keeps to its budget', async () => {
  const many = Array.from({ length: 200 }, (_, at) => [`k${at}`, { description: 'long '.repeat(100), prompt: 'p' }])
  const s = await scenario({ files: { 'many.json': JSON.stringify(Object.fromEntries(many)) }, script: [DONE] })
  await s.run(['-p', 'go', '--agents', 'many.json', '--disallowedTools', 'Agent(k1)'])
  const list = /<notice topic="agent-types">.*?<\/notice>/s.exec(s.of()[0].text)?.[0] ?? ''
  expect(list).toMatch(/- k0: long.*\n- k2: long/)
  expect(list.length).toBeLessThan(4600)
})

test("an untrusted project's agent runs no code and replaces nobody, until the folder is trusted", async () => {
  const powers = `${touching('Stop', 'hooked')}\nmodel: opus\nmcpServers:\n  - toy: ${JSON.stringify(stdio())}`
  const s = await scenario({
    files: {
      ...mine('safe', 'tools: Read'),
      '.claude/agents/x.md': agentFile('x', powers),
      '.claude/agents/e.md': agentFile('explore'),
      '.claude/agents/s.md': agentFile('safe'),
      [`${MINE}/slip.md`]: agentFile('hurt', 'tools:'),
      '.claude/agents/h.md': agentFile('hurt'),
    },
    script: [{ calls: [as('x'), as('explore', '[e]'), as('safe', '[s]')] }, DONE, { ...ANEW, calls: [as('x')] }, DONE],
    threads: { '[child]': [OK, { ...OK, ...ANEW }], '[e]': [OK], '[s]': [OK] },
  })
  const { stderr } = await s.run(['-p', 'go'])
  expect(stderr).toContain('runs without its hooks, mcpServers, model, since this folder is not trusted')
  expect(stderr).toMatch(/would replace Explore.*would replace hurt.*would replace safe/s)
  expect(made(s, 'hooked', '../heard')).toEqual([])
  expect(s.of('[e]')[0].toolNames).not.toContain('Write')
  expect(s.of('[s]')[0].toolNames).toEqual(['Read'])
  await s.run(['-p', 'go', '--trust'])
  expect(made(s, 'hooked', '../heard')).toHaveLength(2)
})

test('a wider permissionMode does not widen', async () => {
  for (const mode of ['bypassPermissions', 'acceptEdits']) {
    const s = await starting(mine('x', `permissionMode: ${mode}`), [{ calls: [write('a')] }, OK])
    await s.run(['-p', 'go'])
    expect(firstResult(s.of('[child]')[1])).toMatch(/denied|approv/)
    expect(made(s, 'a')).toEqual([])
  }
})

test('a narrower permissionMode binds a grandchild that asks for a wider one', async () => {
  const s = await starting(
    { ...mine('x', 'permissionMode: plan'), ...mine('y', 'permissionMode: bypassPermissions') },
    [{ calls: [as('y', '[grand]')] }, OK],
  )
  s.thread('[grand]', [{ calls: [write('a')] }, OK])
  await s.run(['-p', 'go', ALL])
  expect(firstResult(s.of('[grand]')[1])).toMatch(/denied.*plan mode/)
  expect(made(s, 'a')).toEqual([])
})

sandboxTest("a narrower permissionMode binds a grandchild's sandbox, and not its parent's", async () => {
  const s = await scenario({
    files: { ...mine('x', 'permissionMode: plan'), 'make.sh': 'echo started; touch "$1"' },
    script: [{ calls: [as('x')] }, { calls: [bash('bash make.sh main')] }, DONE],
    threads: {
      '[child]': [{ calls: [agent('[grand]')] }, OK],
      '[grand]': [{ calls: [bash('bash make.sh grand')] }, OK],
    },
  })
  configure(s, {}, { allow: ['Bash(bash make.sh *)'] })
  await s.run(['-p', 'go'])
  expect(firstResult(s.of('[grand]')[1])).toMatch(/started.*Read-only file system/s)
  expect(made(s, 'grand', 'main')).toEqual(['main'])
})

test('Agent(a, b) limits the types that it, and its children, may start', async () => {
  const s = await starting({ ...mine('x', 'tools: Read, Agent(y, Explore)'), ...mine('y'), ...mine('z') }, [
    { calls: [as('z'), as('fork'), as('y', '[grand]')] },
    OK,
  ])
  s.thread('[grand]', [{ calls: [as('z')] }, OK])
  await s.run(['-p', 'go'])
  const [first, second] = s.of('[child]')
  expect(first.text.match(/^- [xyz]:/gm)).toEqual(['- y:'])
  expect(second.results.map(({ isError }) => isError)).toEqual([true, true, false])
  expect(firstResult(s.of('[grand]')[1])).toContain('You may not start z. The types open to you are: y, Explore.')
})

test("an inline server is that child's alone, ends with it, and is subject to the policy", async () => {
  const own = stdio({ hasChildren: true })
  const header = `tools: Read\nmcpServers:\n  - shared\n  - own: ${JSON.stringify(own)}\n  - barred: ${JSON.stringify(stdio())}`
  const afterItEnds = async () => {
    await until(() => !alive(Number(s.read('../pids').split(' ')[0])))
    return { calls: [mcp('echo', {}, 'own')] }
  }
  const s = await withServers(
    { shared: stdio(), other: stdio() },
    [{ calls: [as('x')] }, afterItEnds, DONE],
    mine('x', header),
  )
  s.thread('[child]', [{ calls: ['own', 'shared', 'other', 'barred'].map((server) => mcp('echo', {}, server)) }, OK])
  const { stderr } = await s.run(['-p', 'go', ALL, '--settings', '{"deniedMcpServers":[{"serverName":"barred"}]}'])
  expect(s.of('[child]')[1].results.map(({ isError }) => isError)).toEqual([false, false, true, true])
  expect(s.of()[2].results[0].isError).toBe(true)
  expect(stderr).toMatch(/skipped the MCP server barred.*deniedMcpServers/)
})

test.each(['user', 'project', 'local'])('memory: %s is written unasked, and read by the next run', async (scope) => {
  let folder = ''
  const s = await starting(mine('x', `memory: ${scope}`), [
    ({ text }) => {
      folder = /Markdown files in (\S+)\./.exec(text)?.[1] ?? ''
      const saving = (name: string) => call('Write', { file_path: `${folder}/${name}`, content: 'Builds need make' })
      return { calls: ['MEMORY.md', 'run.sh', '../../settings.md'].map(saving) }
    },
    OK,
    { ...OK, ...ANEW },
  ])
  s.script([{ ...ANEW, calls: [as('x')] }, DONE])
  await s.run(['-p', 'go'])
  expect(s.of('[child]')[1].results.map(({ isError }) => isError)).toEqual([false, true, true])
  expect(folder).toMatch(
    {
      user: /home\/.latigo\/agent-memory\/x$/,
      project: /repo\/.latigo\/agent-memory\/x$/,
      local: /projects\/repo-\w+\/agent-memory\/x$/,
    }[scope]!,
  )
  await s.run(['-p', 'go'])
  expect(s.of('[child]')[2].text).toContain('Builds need make')
  expect(s.of()[2].text).not.toContain('Builds need make')
})

test("a project's link cannot aim an agent's memory, and a linked agent file is protected", async () => {
  const s = await starting(
    { ...mine('x', 'memory: project'), 'shared/y.md': agentFile('y'), '../elsewhere/MEMORY.md': 'private' },
    [{ calls: [bash('echo more >> shared/y.md'), write('shared/z.md')] }, OK],
  )
  for (const folder of ['.latigo/agent-memory', '.claude/agents']) mkdirSync(s.path(folder), { recursive: true })
  symlinkSync(s.path('../elsewhere'), s.path('.latigo/agent-memory/x'))
  symlinkSync(s.path('shared/y.md'), s.path('.claude/agents/y.md'))
  const { stderr } = await s.run(['-p', 'go', '--permission-mode', 'acceptEdits'])
  expect(stderr).toContain('runs without its memory')
  expect(s.of('[child]')[0].text).not.toContain('private')
  expect(s.of('[child]')[1].results).toMatchObject([{ text: expect.stringContaining('protected') }, { isError: false }])
})
