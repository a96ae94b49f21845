// A limit holds along every way by which a child starts, or reaches what it was denied.
import { expect, test } from 'bun:test'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { bash, DONE, made, oneByOne, write } from '../approvals/host'
import { block, on } from '../hooks/helpers'
import { withServers } from '../mcp/helpers'
import { load, mine as skill } from '../skills/helpers'
import { call, type Scenario, scenario, until } from '../support/scenario'
import {
  anew,
  branches,
  git,
  gitTest,
  ISOLATED,
  repository,
  resultsOf,
  settings,
  textsOf,
  worktrees,
} from '../worktrees/helpers'
import { agent, childRecords, deferred } from './helpers'
import { ALL, mine } from './kinds-helpers'

const read = (file_path: string) => call('Read', { file_path })
const failures = (s: Scenario, key?: string) => resultsOf(s, key).map(({ isError }) => isError)

gitTest("a definition's deny rules bind the checkout and the worktree alike", async () => {
  const s = await repository({ files: { 'near/key': 'hush', 'rooted/key': 'hush', 'whole/key': 'hush' } })
  const rules = `disallowedTools: Read(./near/**), Read(/rooted/**), Read(/${s.repo}/whole/**)`
  for (const [path, text] of Object.entries(mine('shy', rules))) s.write(path, text)
  const paths = ['near/key', 'rooted/key', 'whole/key'].flatMap((path) => [path, s.path(path)])
  s.script(oneByOne(agent('[c]', { ...ISOLATED, subagent_type: 'shy' })))
  s.thread('[c]', [{ calls: [...paths, 'a.txt'].map(read) }, DONE])
  await s.run(['-p', 'go', ALL])
  expect(failures(s, '[c]')).toEqual([...paths.map(() => true), false])
  expect(s.of('[c]')[1].text).not.toContain('hush')
})

gitTest("a forked skill's allow rules hold in the session's worktree", async () => {
  const s = await repository({
    files: skill('fix', 'context: fork\nallowed-tools: Edit(/src/**)', '[fix]'),
    threads: { '[fix]': oneByOne(write('src/b'), write('other')) },
  })
  await s.run(['-p', '/fix', '-w', 'w'])
  expect(failures(s, '[fix]')).toEqual([false, true])
})

test("a forked skill's guard still binds its child after a resume, which the skill's absence refuses", async () => {
  const hooks = `hooks: ${JSON.stringify({ PreToolUse: [on(block('guarded'))] })}`
  const s = await scenario({
    files: skill('audit', `description: Audits\ncontext: fork\n${hooks}`, '[audit]'),
    threads: { '[audit]': [DONE] },
  })
  await s.run(['-p', '/audit'])
  const message = { calls: [deferred('SendMessage', { to: childRecords(s)[0].id, message: 'more' })] }
  s.script([message, { text: 'waiting' }, DONE])
  s.thread('[audit]', [() => until(() => s.of().length === 2).then(() => ({ calls: [bash('touch child')] })), DONE])
  await s.run(['-p', '-c', 'go', ALL])
  expect(textsOf(s, '[audit]')).toEqual([expect.stringContaining('guarded')])
  expect(made(s, 'child')).toEqual([])

  s.script(anew([message, DONE]))
  await s.run(['-p', '-c', 'go', ALL, '--disable-slash-commands'])
  expect(textsOf(s).at(-1)).toContain('the skill audit, which is no longer there')
})

test.each([
  ['ask', 'Agent'],
  ['deny', 'Agent(claude)'],
  ['deny', 'Agent(General-Purpose)'],
])('the %s rule %s binds a forked skill that the model loads', async (behavior, rule) => {
  const s = await scenario({ files: skill('audit', 'context: fork'), script: oneByOne(load('audit')) })
  await s.run(['-p', 'go', ALL, ...settings({ permissions: { [behavior]: [rule] } })])
  expect(textsOf(s)[0]).toContain(`${behavior} rule ${rule}`)
})

test('an agent that is denied the Agent tool starts none through a skill', async () => {
  const s = await scenario({
    files: { ...skill('audit', 'context: fork'), ...mine('solo', 'disallowedTools: Agent') },
    script: oneByOne(agent('[c]', { subagent_type: 'solo' })),
    threads: { '[c]': oneByOne(load('audit')) },
  })
  await s.run(['-p', 'go', ALL])
  expect(textsOf(s, '[c]')[0]).toContain('deny rule Agent')
})

test('an agent that is denied a server cannot read its resources', async () => {
  const program = join(import.meta.dir, '../../node_modules/@modelcontextprotocol/server-everything/dist/index.js')
  const reading = call('ReadMcpResourceTool', { server: 'toy', uri: 'demo://resource/static/document/architecture.md' })
  const s = await withServers(
    { toy: { command: 'node', args: [program] } },
    oneByOne(reading, agent('[c]', { subagent_type: 'shy' })),
    mine('shy', 'disallowedTools: mcp__toy'),
  )
  s.thread('[c]', oneByOne(reading))
  await s.run(['-p', 'go', ALL])
  expect([failures(s)[0], ...failures(s, '[c]')]).toEqual([false, true])
}, 60_000)

test('--verify says that it does not check a forked skill', async () => {
  const s = await scenario({ files: skill('fix', 'context: fork', '[fix]'), threads: { '[fix]': [DONE] } })
  expect((await s.run(['-p', '/fix', '--verify', 'false'])).stderr).toContain('--verify does not check /fix')
})

gitTest('a change that git is told not to look at keeps the worktree', async () => {
  const s = await repository({
    script: oneByOne(agent('[c]', ISOLATED)),
    threads: { '[c]': oneByOne(bash('git update-index --assume-unchanged a.txt && echo two > a.txt')) },
  })
  await s.run(['-p', 'go', ALL])
  expect(worktrees(s)).toHaveLength(1)
})

gitTest('of the worktrees whose children were killed, the resumed session removes only the untouched', async () => {
  const s = await repository({ script: [{ calls: [agent('[idle]', ISOLATED), agent('[busy]', ISOLATED)] }] })
  s.thread('[idle]', [{ calls: [bash(`touch ${s.home}/idle; sleep 600`)] }])
  s.thread('[busy]', [{ calls: [bash(`touch work ${s.home}/busy; sleep 600`)] }])
  const run = s.start(['-p', 'go', ALL])
  await until(() => ['idle', 'busy'].every((name) => existsSync(`${s.home}/${name}`)))
  run.kill('SIGKILL')
  await run.done
  expect(branches(s)).toHaveLength(2)

  s.script(anew([DONE]))
  const { stderr } = await s.run(['-p', 'again', '-c'])
  const kept = childRecords(s).filter(({ worktree }) => existsSync(worktree.path))
  expect(kept.map(({ worktree }) => git(s, '-C', worktree.path, 'status', '--porcelain'))).toEqual(['?? work'])
  expect(branches(s)).toEqual([kept[0].worktree.branch])
  expect(stderr).toContain(kept[0].worktree.path)
})

test('a rule that has come since keeps a child from being resumed', async () => {
  const s = await scenario({ script: oneByOne(agent('[c]', { name: 'kid' })), threads: { '[c]': [DONE] } })
  await s.run(['-p', 'go'])
  s.script(oneByOne(deferred('SendMessage', { to: 'kid', message: 'more' })))
  await s.run(['-p', '-c', 'go', '--disallowedTools', 'Agent(general-purpose)'])
  expect(textsOf(s).at(-1)).toContain('deny rule Agent(general-purpose)')
})

gitTest("an isolated child has the checkout's skills, tracked or not", async () => {
  const s = await repository({
    files: mine('keen', 'skills: style'),
    script: oneByOne(agent('[c]', { ...ISOLATED, subagent_type: 'keen' })),
    threads: { '[c]': [DONE] },
  })
  s.write('.claude/skills/style/SKILL.md', '---\ndescription: Style\n---\nUse tabs throughout.')
  await s.run(['-p', 'go'])
  expect(s.of('[c]')[0].text).toContain('Use tabs throughout.')
})
