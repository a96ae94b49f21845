import { expect, test } from 'bun:test'
import { host } from '../control/host'
import { scenario } from '../support/scenario'
import { DONE, guest, heard, invite, MAY_START, runs } from './helpers'

test("a key in a guest's request is masked in the question, which can still be approved", async () => {
  const s = await scenario({ script: [{ calls: [guest([runs('login <its key>')])] }, DONE] })
  invite(s, { more: 'acpEnv: ANTHROPIC_API_KEY' })
  const can_use_tool = ({ input }: any) => ({ behavior: 'allow', updatedInput: input })
  const h = host(s, { args: MAY_START, answers: { can_use_tool } })
  await h.turn()
  expect(h.asked('can_use_tool')).toMatchObject([{ input: { command: 'login [masked key: ANTHROPIC_API_KEY]' } }])
  expect(JSON.stringify(h.frames)).not.toContain('fake-anthropic-key')
  expect(heard(s, 'answer')).toEqual(['allow_once'])
})
