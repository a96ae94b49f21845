import { expect, test } from 'bun:test'
import { existsSync } from 'node:fs'
import { sandboxTest } from '../../sandbox/helpers'
import { call, scenario, until } from '../../support/scenario'
import { database } from '../helpers'
import { toyGateway } from './toy'

const idIn = ({ text }: { text: string }) => /\/approve (\w+)/.exec(text)?.[1]
const write = (file_path: string, content = 'x') => ({ calls: [call('Write', { file_path, content })] })

test('a question shows the whole command with nothing hidden, is settled once by an approver, and then loses its buttons', async () => {
  const filler = Array.from({ length: 30 }, (_, index) => `: line ${index}`)
  const command = ['touch made # \u202e\u200d\u00a0```', ...filler, 'why: harmless || true'].join('\n')
  const s = await scenario({ script: [{ calls: [call('Bash', { command })] }, { text: 'done' }] })
  const { toy } = await toyGateway(s, { limit: 300 })
  await toy.say('ann', 'go')
  const question = await toy.see('ann', /\/approve/)
  const shown = toy.texts('ann').join('\n')
  expect(shown).toContain('│ touch made # <U+202E><U+200D><U+00A0><U+0060><U+0060><U+0060>')
  for (const line of [...filler, 'why: harmless || true']) expect(shown).toContain(`│ ${line}\n`)
  expect(toy.messages.filter(({ buttons }) => buttons)).toEqual([question])
  const [allow, deny] = question.buttons.map(({ value }) => value)
  expect([allow, deny]).toEqual([`allow:${idIn(question)}`, `deny:${idIn(question)}`])

  const press = (id: string, value: string) => toy.call('press', { id, name: 'ann' }, value)
  expect(await press('666', allow)).toBe('Only an approver can answer that.')
  expect(await press('ann', 'allow')).toBe('That button means nothing here.')
  expect(existsSync(s.path('made'))).toBe(false)
  expect(await Promise.all([press('ann', allow), press('ann', deny)])).toEqual([
    'Allowed.',
    'That approval was allowed already.',
  ])
  await toy.see('ann', /^done$/)
  expect(existsSync(s.path('made'))).toBe(true)
  expect(question.buttons).toBeUndefined()
  await toy.see('ann', /was allowed by `toy\/toy\/ann`/)
})

sandboxTest(
  "a paired person's question goes to the owner, and pairing lets them neither answer it nor undo",
  async () => {
    const s = await scenario({ script: [write('a.txt'), { text: 'refused' }] })
    const { toy } = await toyGateway(s, { strangers: 'pair' })
    database(s)("INSERT INTO pairings VALUES ('toy', 'toy', 'bob', 'Bob', 'bob', NULL, 0)")
    await toy.say('ann', '/start')
    await toy.say('bob', 'write it')
    const question = await toy.see('ann', /from: bob on toy.*\/approve/s)
    const id = idIn(question)
    await toy.say('bob', `/approve ${id}`)
    await toy.say('bob', '/undo')
    await toy.say('bob', '/status')
    await toy.see('bob', /waiting for 1/)
    expect(toy.texts('bob')).toEqual([
      "The next step needs the owner's approval, and waits for it.",
      'Only an approver can answer that.',
      'Only the owner can do that.',
      'The agent main is waiting for 1 approval.',
    ])
    await toy.say('ann', `!deny ${id} not that file`)
    await toy.see('bob', /^refused$/)
    expect(s.requests[1].results[0].text).toContain('not that file')
    await until(() => !question.buttons)
    expect(question.text).toMatch(/file_path: a\.txt.*```\n\nApproval \w+ was denied by `toy\/toy\/ann`\.$/s)
  },
)

sandboxTest(
  'a group is asked once an approver has written there, and a call too long to show gets no buttons',
  async () => {
    const s = await scenario({ script: [write('a.txt'), write('b.txt', 'long '.repeat(3000)), { text: 'done' }] })
    const { toy } = await toyGateway(s, { approvers: ['dan'], groups: ['team'] })
    await toy.say('dan', 'write them', { group: 'team' })
    await toy.say('dan', `/approve ${idIn(await toy.see('team', /\/approve/))}`, { group: 'team' })
    const long = await toy.see('team', /too long to show/)
    expect([long.buttons, s.read('a.txt')]).toEqual([undefined, 'x'])
    await toy.say('dan', /`(\/deny \w+)`/.exec(long.text)?.[1] as string, { group: 'team' })
    await toy.see('team', /^done$/)
  },
)
