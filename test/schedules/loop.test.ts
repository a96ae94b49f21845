import { expect, test } from 'bun:test'
import { existsSync, readdirSync } from 'node:fs'
import { call, scenario, until } from '../support/scenario'
import { openTerminal } from '../support/terminal'

const prompts = (s: any) =>
  s.logEntries().flatMap((e: any) => (e.kind === 'user' ? `${e.origin}: ${e.content[0].text}` : []))

test('/loop runs a prompt at once and again, never within a turn, until it is stopped', async () => {
  const s = await scenario({
    // Two intervals pass in the first turn, whose second step would take in any prompt that had come.
    script: [
      { calls: [call('Bash', { command: 'sleep 2.5' })] },
      { text: 'first look' },
      { text: 'later look', repeat: true },
    ],
  })
  const t = openTerminal(s, ['--allowedTools', 'Bash'])
  await t.say('/loop 1.5h check')
  await t.see('That interval is not understood')
  await t.say('/loop every 1 second check the deploy')
  await t.see('later look')
  expect(s.requests[0]!.userText).toContain('check the deploy')
  expect(s.requests[1]!.userText).not.toContain('check the deploy')
  expect(prompts(s)[1]).toBe('owner: check the deploy')
  await t.say('/loop stop')
  await t.see('Stopped')
  await t.say('/loop')
  await t.see('Nothing is scheduled')
  expect(readdirSync(s.repo)).toEqual([])
})

test("the tools are deferred, ask nothing, tell the Stop hook, and fire as a schedule's words", async () => {
  const create = (cron: string, prompt: string, recurring = true) =>
    call('CallTool', { name: 'CronCreate', input: { cron, prompt, recurring } })
  const s = await scenario({
    script: [
      { calls: [create('0 9 * * *', 'stand-up'), create('@every 1s', '/clear is only text', false), create('x', 'y')] },
      { text: 'set' },
      { calls: [call('CronList')] },
      { text: 'reminded' },
    ],
  })
  const hooks = { Stop: [{ hooks: [{ type: 'command', command: 'cat >> stops; echo >> stops' }] }] }
  const t = openTerminal(s, ['--settings', JSON.stringify({ hooks })])
  await t.say('remind me')
  await t.see('reminded')
  expect(s.requests[0]!.toolNames.join()).not.toContain('Cron')
  expect(s.requests[1]!.results.map(({ isError }) => isError)).toEqual([false, false, true])
  expect(prompts(s)).toEqual(['owner: remind me', 'schedule: /clear is only text'])
  expect(s.requests[3]!.results[0]!.text).toMatch(/^\w{8} {2}0 9 \* \* \* {2}next at .*stand-up$/)
  const stops = await until(() => {
    const lines = s.read('stops').split('\n').filter(Boolean)
    return lines.length === 2 && lines.map((line) => JSON.parse(line).session_crons)
  })
  expect(stops[1]).toEqual([{ id: expect.any(String), schedule: '0 9 * * *', recurring: true, prompt: 'stand-up' }])
  expect(existsSync(`${s.home}/.latigo/gateway`)).toBe(false)
})

test('a run that ends with its prompt is offered no Cron tool', async () => {
  const s = await scenario({ script: [{ text: 'hi' }] })
  await s.run(['-p', 'hello'])
  expect(JSON.stringify(s.requests[0]!.body)).not.toContain('Cron')
})
