import { expect, test } from 'bun:test'
import { startGateway } from '../gateway/helpers'
import { scenario } from '../support/scenario'

test('the gateway refuses a deeply nested body', async () => {
  const g = await startGateway(await scenario())
  const { status, body } = await g.request('POST', '/api/sessions', '['.repeat(50_000) + ']'.repeat(50_000))
  expect([status, JSON.stringify(body)]).toEqual([400, expect.stringContaining('nested over 200 levels deep')])
})
