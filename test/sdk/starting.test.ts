import { expect, test } from 'bun:test'
import { scenario } from '../support/scenario'
import { all, ask, resultsOf } from './helpers'

test('an interrupt that comes while Latigo is starting ends the first turn', async () => {
  const s = await scenario({ script: [{ text: 'slow', stall: true, optional: true }] })
  const asked = ask(s, 'go')
  const messages = all(asked)
  await asked.interrupt()
  expect(resultsOf(await messages)).toMatchObject([{ is_error: true, terminal_reason: 'aborted_streaming' }])
})

test.each([
  ['signal must be an AbortSignal', { signal: new AbortController() }],
  ['mcpServers.db must be', { mcpServers: { db: null } }],
  ['Give hooks as', { hooks: { PreToolUse: { hooks: [] } } }],
  ['Give hooks as', { hooks: { PreToolUse: [null] } }],
])('a mistake in an option is named at once: %s', async (message, options: any) => {
  const s = await scenario()
  expect(() => ask(s, 'go', options)).toThrow(message)
})
