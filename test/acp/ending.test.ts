import { expect, test } from 'bun:test'
import { scenario } from '../support/scenario'

test('a request whose id no reply could carry does not hold up the end', async () => {
  const s = await scenario()
  const run = await s.run(['acp'], { model: false, stdin: '{"jsonrpc":"2.0","id":1e999,"method":"initialize"}\n' })
  expect(JSON.parse(run.stdout)).toMatchObject({ id: null, error: { code: -32600 } })
  expect(run.code).toBe(0)
})
