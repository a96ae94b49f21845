// Where the parts of delegation meet, on a pseudo-terminal.
import { expect, test } from 'bun:test'
import { existsSync } from 'node:fs'
import { call } from '../support/scenario'
import { openTerminal } from '../support/terminal'
import { create, mail, mate } from '../teams/helpers'
import { ASKS, approve, bash, DONE, occurrences, opened, turn } from '../terminal/helpers'
import { lastResult, runIdIn, says, workflow } from '../workflows/helpers'
import { gitTest, ISOLATED, repository } from '../worktrees/helpers'
import { agent, deferred } from './helpers'

const args = ['--dangerously-skip-permissions']
const HANGS = [() => new Promise<never>(() => {})]
const audit = (body: string) => workflow({ script: `export const meta = { name: 'audit' }\n${body}` })

test('a workflow that the turn waits for is listed as running, and can be stopped alone', async () => {
  const script = [
    audit(`phase('Scan'); await agent('[quick]'); await agent('[slow]', { label: 'the slow one' })`),
    DONE,
  ]
  const { s, t } = await opened({ args, script })
  s.thread('[quick]', says('ok'))
  s.thread('[slow]', HANGS)
  await t.say('go')
  await t.see(/● Workflow\n {2}1 export.*● Workflow audit.*Scan █+░+ 1\/2\n {2}● the slow one · thinking/s)
  expect(occurrences(t.screen(), '● Workflow')).toBe(2)
  await t.press('alt+a')
  await t.see(/1\. Show workflow audit +w\w+, running\n.*2\. Stop workflow audit/)
  await t.press('2')
  await t.see(/! Workflow audit was stopped.*All done/s)
  expect(lastResult(s)).toContain('stopped: 1 agent finished')
  await t.idle()
  await t.press('alt+a')
  await t.see(`1. Show workflow audit  ${runIdIn(lastResult(s))}, was stopped`)
})

test('a workflow that completes leaves one line, and one that fails shows why', async () => {
  const { t } = await opened({ args, script: [audit('return 1'), audit(`throw new Error('bo' + 'om')`), DONE] })
  await turn(t, 'go')
  expect(t.all()).toMatch(/✓ Workflow audit finished[^\n]*\n+● Workflow\n {2}1 .*✗ Workflow audit failed.*Error: boom/s)
  expect(occurrences(t.all(), '● Workflow')).toBe(2)
})

test("the team's calls say whom and what they are about", async () => {
  const watch = deferred('Monitor', { command: 'sleep 600', description: 'a watch' })
  const calls = [create('Ship it'), mate('api', { run_in_background: true }), mail('api', 'Start now'), watch]
  const { s, t } = await opened({ args, script: [{ calls }, DONE] })
  s.thread('[api]', HANGS)
  await turn(t, 'go')
  await t.waitFor('the teammate', () => s.of('[api]').length > 0)
  expect(t.all()).toMatch(/TaskCreate Ship it.*api, in the background.*SendMessage api: Start now.*at most\n/s)
  await t.say(`/tasks ${/Monitor (\w+)/.exec(t.all())?.[1]}`)
  await t.see(/All of it:.*\.log/s)
  expect(existsSync(/Allofit:(.*?\.log)/.exec(t.screen().replace(/\s/g, ''))?.[1] ?? '')).toBe(true)
})

gitTest('a rule granted in one worktree holds in the next, and the receipt names the files', async () => {
  const writes = [{ calls: [call('Write', { file_path: 'b.txt', content: 'x' })] }, { text: 'ok' }]
  const s = await repository({
    script: [{ calls: [agent('[one]', ISOLATED)] }, { calls: [agent('[two]', ISOLATED)] }, DONE],
    threads: { '[one]': writes, '[two]': writes },
  })
  const t = openTerminal(s, ['-w', 'feature'], { columns: 120 })
  await t.say('go')
  await approve(t, 'Yes, and always allow  Edit(/b.txt)', 'down', 'down')
  await t.see(/All done.*Changed 2 files: \S+\/b\.txt,\s+\S+\/b\.txt/s)
  expect(JSON.parse(s.read('.latigo/settings.local.json')).permissions.allow).toEqual(['Edit(/b.txt)'])
})

const ASKING = { calls: [bash('touch made')], repeat: true }
const THREE = `await parallel([1, 2, 3].map((at) => agent('[asks] ' + at)))`

test("Esc at the question of a workflow's agent stops the turn that waits for it, so no more questions come", async () => {
  const { s, t } = await opened({ args: ['--allowedTools', 'Workflow'], script: [audit(THREE)] })
  s.thread('[asks]', [ASKING])
  await t.say('go')
  await t.see(ASKS)
  await t.press('escape')
  await t.seeEver(/Workflow audit was stopped.*Interrupted\./s)
  await t.idle()
})

test('in a workflow in the background, it stops that agent alone', async () => {
  const script = [workflow({ script: THREE, run_in_background: true }), DONE]
  const { s, t } = await opened({ args: ['--allowedTools', 'Workflow'], script })
  s.thread('[asks]', [ASKING])
  await t.say('go')
  await t.seeEver(DONE.text)
  await t.see(/❯ 1\. Yes.*esc to stop this agent/s)
  await t.press('escape')
  await t.waitFor('the next question', () => occurrences(t.all(), 'asks:') === 2)
  expect(t.all()).not.toContain('was stopped')
})
