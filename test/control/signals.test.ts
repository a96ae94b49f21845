// A host's requests load the code that saves settings, and with it a library that listens for signals too.
import { expect, test } from 'bun:test'
import { existsSync } from 'node:fs'
import { scenario, until } from '../support/scenario'
import { collector } from '../traces/collector'
import { host } from './host'

const atEnd = (command: string) => [
  '--settings',
  JSON.stringify({ hooks: { SessionEnd: [{ hooks: [{ type: 'command', command, timeout: 300 }] }] } }),
]

test.each([
  ['SIGHUP', 129, 0],
  ['SIGINT', 130, 1],
  ['SIGTERM', 143, 0],
] as const)("%s ends a host's session in order, with its hooks and traces", async (signal, code, results) => {
  const c = collector()
  const s = await scenario({ script: [{ text: 'slow', stall: true }] })
  const h = host(s, { env: c.env, args: atEnd('touch ended') })
  h.say('go')
  await until(() => s.requests.length === 1)
  h.kill(signal)
  const run = await h.done
  expect(run.code).toBe(code)
  expect(run.frames.filter(({ type }) => type === 'result')).toHaveLength(results)
  expect(existsSync(s.path('ended'))).toBe(true)
  expect(c.named('invoke_agent')).toMatchObject([{ attributes: { 'latigo.outcome': 'interrupted' } }])
})

test('a second signal ends it at once', async () => {
  const s = await scenario({ script: [{ text: 'ok' }] })
  const h = host(s, { args: atEnd('touch ending; sleep 300') })
  await h.turn()
  h.kill()
  await until(() => existsSync(s.path('ending')))
  h.kill()
  expect((await h.done).signal).toBe('SIGTERM')
})
