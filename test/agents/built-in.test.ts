// The kinds of agent that come with Latigo.
import { expect, test } from 'bun:test'
import { bash, DONE, host, made, write } from '../approvals/host'
import { configure, sandboxTest } from '../sandbox/helpers'
import type { ModelRequest } from '../support/fake/types'
import { call, scenario } from '../support/scenario'
import { agent, firstResult } from './helpers'
import { ALL, ANEW, OK } from './kinds-helpers'

const as = (subagent_type: string, key = '[child]') => agent(key, { subagent_type })

test('Explore and Plan cannot write, with every permission, and Explore is on the small model', async () => {
  const trying = [{ calls: [bash('echo x > a'), bash('cat b')] }, OK]
  const s = await scenario({
    files: { b: 'found' },
    script: [{ calls: [as('Explore', '[e]'), as('plan', '[p]')] }, DONE],
    threads: { '[e]': trying, '[p]': trying },
  })
  await s.run(['-p', 'go', ALL])
  for (const key of ['[e]', '[p]']) {
    expect(s.of(key)[0].toolNames.filter((name) => /Edit|Write|Agent/.test(name))).toEqual([])
    expect(s.of(key)[1].results.map(({ text }) => text)).toMatchObject([expect.stringContaining('plan mode'), 'found'])
  }
  expect(made(s, 'a')).toEqual([])
  expect(s.of('[e]')[0].system).toMatch(/quick.*medium.*thorough/s)
  expect(s.of('[e]')[0].body.model).toContain('haiku')
  expect(s.of('[p]')[0].body.model).toBe(s.of()[0].body.model)
  expect(s.of()[0].text).not.toContain('agent-types')
})

const PROJECT = { 'a.txt': 'a', 'package.json': '{"scripts":{"test":"echo built > out.txt"}}' }

test('Verify is denied the writes that can be seen, and what its build leaves is reported', async () => {
  const refused = ['sed -i s/a/b/ a.txt', 'echo b > a.txt', 'rm a.txt', 'git stash', 'git -C . checkout .']
  const s = await scenario({ files: PROJECT, script: [{ calls: [as('Verify')] }, DONE] })
  s.thread('[child]', [
    { calls: [...refused, 'npm test', `echo x > ${s.path('../tmp/x')}`].map((each) => bash(each)) },
    OK,
  ])
  await s.run(['-p', 'go', ALL])
  const { results, toolNames } = s.of('[child]')[1]
  expect(results.map(({ text }) => /denied/.test(text))).toEqual([...refused.map(() => true), false, false])
  expect(toolNames.filter((name) => /Edit|Write|Agent/.test(name))).toEqual([])
  expect([s.read('a.txt'), s.read('../tmp/x')]).toEqual(['a', 'x\n'])
  expect(firstResult(s.of()[1])).toContain('out.txt')
})

sandboxTest("Verify's build can write in the sandbox", async () => {
  const s = await scenario({
    files: PROJECT,
    script: [{ calls: [as('Verify')] }, DONE],
    threads: { '[child]': [{ calls: [bash('npm test'), bash('echo b > a.txt')] }, OK] },
  })
  configure(s)
  await s.run(['-p', 'go'])
  expect([s.read('out.txt'), s.read('a.txt')]).toEqual(['built\n', 'a'])
})

test("the guide reads the manual unasked, also by Claude Code's name, and a rule for either name binds", async () => {
  const reading = ({ system }: ModelRequest) => {
    const path = /^\/.*\/docs$/m.exec(system)?.[0]
    return {
      calls: [call('Read', { file_path: `${path}/agent-types.md` }), call('Grep', { pattern: 'statusLine', path })],
    }
  }
  const s = await scenario({
    script: [{ calls: [as('claude-code-guide')] }, DONE, { ...ANEW, calls: [as('latigo-guide')] }, DONE],
    threads: { '[child]': [reading, OK] },
  })
  await s.run(['-p', 'go'])
  const [page, hits] = s.of('[child]')[1].results
  expect(page.text).toContain('# Kinds of agent')
  expect(hits.text).toContain('terminal.md')
  await s.run(['-p', 'go', '--disallowedTools', 'Agent(claude-code-guide)'])
  expect(firstResult(s.of()[3])).toContain('denied')
})

test("/statusline leads to an agent that writes Latigo's settings once the user agrees", async () => {
  const content = '{"statusLine":{"command":"echo hi"}}'
  const saving = ({ system }: ModelRequest) => ({
    calls: [call('Write', { file_path: /^\/.*settings\.json$/m.exec(system)?.[0], content })],
  })
  const s = await scenario({
    script: [DONE, { ...ANEW, calls: [as('statusline-setup')] }, DONE],
    threads: { '[child]': [saving, OK] },
  })
  await s.run(['-p', '/statusline say hi'])
  expect(s.of()[0].text).toMatch(/statusline-setup.*say hi/s)
  const h = host(s, ['--permission-mode', 'acceptEdits'])
  const { questions } = await h.turn(() => ({ behavior: 'allow' }))
  await h.finish()
  expect(questions).toHaveLength(1)
  expect(s.read('../home/.latigo/settings.json')).toBe(content)
})

test('claude is general-purpose, and an unknown type is told what there is', async () => {
  const s = await scenario({
    script: [{ calls: [as('claude'), as('nobody')] }, DONE],
    threads: { '[child]': [{ calls: [write('a')] }, OK] },
  })
  await s.run(['-p', 'go', ALL])
  expect(made(s, 'a')).toEqual(['a'])
  expect(s.of()[1].results[1].text).toMatch(/no agent type "nobody".*general-purpose, Explore, Plan, Verify/)
})
