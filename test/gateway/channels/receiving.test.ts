import { expect, test } from 'bun:test'
import { scenario } from '../../support/scenario'
import { toyGateway } from './toy'

test('smoke', async () => {
  const s = await scenario({ script: [{ text: 'hi there' }] })
  const { toy } = await toyGateway(s)
  await toy.say('ann', 'hello')
  await toy.see('ann', /^hi there$/)
  expect(s.requests[0].toolNames).toContain('SendFile')
})
