// Both halves of the protocol at once: the guest is `latigo acp`.
import { expect, test } from 'bun:test'
import { existsSync } from 'node:fs'
import { agent, deferred, firstResult } from '../agents/helpers'
import { mine } from '../agents/kinds-helpers'
import { call, MODELS, scenario } from '../support/scenario'
import { DONE } from './helpers'

test("Latigo as a guest works by its host's rules, reports its cost, is resumed, and can be undone", async () => {
  const calls = [
    call('Read', { file_path: 'a.txt' }),
    call('Edit', { file_path: 'a.txt', old_string: 'old', new_string: 'new' }),
    call('Bash', { command: 'touch allowed' }),
    call('Bash', { command: 'touch refused' }),
    call('Write', { file_path: 'refused.txt', content: 'x' }),
  ]
  const waiting = Promise.withResolvers<void>()
  const s = await scenario({
    files: { 'a.txt': 'old\n' },
    script: [
      { calls: [agent('[twin] work', { subagent_type: 'twin', name: 'kid' })] },
      { calls: [deferred('SendMessage', { to: 'kid', message: 'And again' })] },
      () => {
        waiting.resolve()
        return { text: 'waiting' }
      },
      DONE,
    ],
    threads: {
      '[twin]': [{ calls }, { text: 'First report.' }, () => waiting.promise.then(() => ({ text: 'Second report.' }))],
    },
  })
  const command = s.command(['acp', '--model', MODELS.anthropic])
  const header = `acp: ${JSON.stringify(command)}\nacpEnv: ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL`
  for (const [path, text] of Object.entries(mine('twin', header))) s.write(path, text)
  const rules = [`Bash(${command[0]} acp *)`, 'Bash(touch allowed)', 'Edit(a.txt)']
  const run = await s.run(['-p', 'go', '--output-format', 'json', '--allowedTools', ...rules])

  expect(firstResult(s.of()[1])).toMatch(/^First report\..*a\.txt/s)
  expect(s.of('[twin]')[1].results.map(({ isError }) => !!isError)).toEqual([false, false, false, true, true])
  expect(s.read('a.txt')).toBe('new\n')
  expect(['allowed', 'refused', 'refused.txt'].filter((name) => existsSync(s.path(name)))).toEqual(['allowed'])
  expect(s.of('[twin]')[2].text).toMatch(/First report\..*And again/s)
  expect(s.of()[3].text).toContain('Second report.')
  const { modelUsage, permission_denials, session_id } = JSON.parse(run.stdout)
  expect(modelUsage['acp/twin'].costUSD).toBeGreaterThan(0)
  expect(permission_denials.map(({ tool_name }: any) => tool_name)).toEqual(['Bash', 'Write'])

  expect(await s.run(['undo', '--yes', '--session', session_id], { model: false })).toMatchObject({ code: 0 })
  expect([s.read('a.txt'), existsSync(s.path('allowed'))]).toEqual(['old\n', false])
})
