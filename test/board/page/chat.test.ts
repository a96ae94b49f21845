import { expect, test } from 'bun:test'
import { account, startWith, toyService } from '../../gateway/channels/toy'
import { configure, database, launch, type RunningGateway } from '../../gateway/helpers'
import { needs, scenario, until } from '../../support/scenario'
import { afterThisTest } from '../../support/setup'
import { INITDB, startPostgres } from '../postgres'
import { addAndEnd, asks, attempt, boardOf, done, idOf, wish } from './helpers'

const configFor = (toy: { url: string }) => ({
  channels: { toy: account(toy, { approvers: ['dan'], groups: ['team'] }) },
  board: { deliverTo: 'toy:team' },
})
const following = (g: RunningGateway) =>
  until(
    async () => (await g.get('/api/health')).parts.some(({ detail }) => /^(SQLite|PostgreSQL), /.test(detail)),
    30_000,
  )
const idIn = ({ text }: { text: string }) => /\/approve (\w+)/.exec(text)![1]!

test('each result and question reaches the chat once, across restarts, and older results never do', async () => {
  const [s, toy] = [await scenario(), toyService()]
  const board = await boardOf(s)
  await addAndEnd(board, wish(1, 'History'), done())
  const first = await startWith(s, configFor(toy))
  await following(first)
  await addAndEnd(board, wish(2, 'Say ``` **bold**'), done({ changedTests: ['a.test.ts'] }))
  await addAndEnd(board, wish(3, 'Publish'), asks('npm publish'))
  const { text } = await toy.see('team', /^Task 00000002 is done, but unchecked/)
  expect(text).toContain('```\ntask: Say <U+0060><U+0060><U+0060> **bold**\n')
  expect(text).toContain('changed tests: a.test.ts')
  await toy.see('team', /npm publish/)
  await first.stop()

  // As if it had died between posting a letter and storing its place.
  const [, , historyDone] = await board.events({})
  database(s)('UPDATE board_cursor SET seq = ?, time = ?', historyDone!.seq, historyDone!.time)
  await addAndEnd(board, wish(4, 'Meanwhile'), { as: 'failed', reason: 'The check failed.', mayRetry: false })
  await startWith(s, configFor(toy))
  await toy.see('team', /why: The check failed/)
  await addAndEnd(board, wish(5, 'Last', { check: 'true' }), done())
  await toy.see('team', /task: Last/)
  expect(toy.texts('team').map((each) => each.split('\n')[0])).toEqual([
    'Task 00000002 is done, but unchecked.',
    'Approval needed:',
    'Task 00000004 has failed.',
    'Task 00000005 is done.',
  ])
}, 90_000)

test('only an approver answers a question, by button or text, and what is settled elsewhere is rewritten', async () => {
  const [s, toy] = [await scenario(), toyService()]
  const board = await boardOf(s)
  const g = await startWith(s, configFor(toy))
  const press = (id: string, value: string) => toy.call('press', { id, name: id }, value)
  const answerOf = () => until(async () => (await board.get(idOf(1)))?.asked?.answer, 30_000)
  const asked = async (command: string) => {
    await attempt(board, asks(command))
    return toy.see('team', new RegExp(`${command.split('\n')[0]}.*/approve`, 's'))
  }
  await board.add('/shop', [wish(1, 'Publish')])

  const first = await asked('make one\nmake two')
  expect(first.text).toContain('from: task 00000001, Publish')
  expect(first.text).toContain('│ make one\n│ make two\n')
  const allow = first.buttons[0].value
  expect(await press('bob', allow)).toBe('Only an approver can answer that.')
  expect(await press('dan', allow)).toBe('Allowed.')
  expect(await answerOf()).toMatchObject({ verdict: 'allow', by: 'toy/toy/dan' })

  const second = await asked('second')
  expect(await press('dan', allow)).toBe('That approval was allowed already.')
  await toy.say('ann', `/deny ${idIn(second)} not today`, { group: 'team' })
  expect(await answerOf()).toEqual({ verdict: 'deny', message: 'not today', by: 'toy/toy/ann' })

  const third = await asked('third')
  await board.answer(idOf(1), (await board.get(idOf(1)))!.asked!.id, { verdict: 'deny', by: 'a terminal' })
  await until(() => !third.buttons, 30_000)
  expect(third.text).toEndWith('was denied by `a terminal`.')

  // An answer that the gateway took just before it died, and that a cancellation has overtaken.
  const fourth = await asked('fourth')
  await g.stop()
  database(s)("UPDATE approvals SET state = 'allowed', settledBy = 'toy/toy/dan' WHERE id = ?", idIn(fourth))
  await board.cancel(idOf(1))
  await startWith(s, configFor(toy))
  await toy.see('team', /^That answer came too late\. Approval \w+ was withdrawn\.$/)
  expect((await board.get(idOf(1)))?.state).toBe('cancelled')
}, 90_000)

needs(INITDB)(
  'the gateway starts without its PostgreSQL, and an answer given in an outage arrives after it',
  async () => {
    const [s, toy, postgres] = [await scenario(), toyService(), await startPostgres()]
    afterThisTest(postgres.remove)
    const env = { LATIGO_DATABASE_URL: postgres.url }
    const board = await boardOf(s, env)
    await addAndEnd(board, wish(1, 'Publish'), asks('npm publish'))
    await postgres.stop()
    const g = await startWith(s, configFor(toy), env)
    const failing = () =>
      until(
        async () => (await g.get('/api/health')).parts.find(({ part, isWell }) => part === 'board' && !isWell),
        30_000,
      )
    expect((await failing()).detail).toContain('127.0.0.1')
    await postgres.start()
    const question = await toy.see('team', /npm publish/)
    await following(g)

    await postgres.stop()
    await failing()
    expect(await toy.call('press', { id: 'dan', name: 'dan' }, question.buttons[0].value)).toBe('Allowed.')
    await postgres.start()
    await following(g)
    expect((await g.get(`/api/tasks/${idOf(1)}`)).state).toBe('ready')
    await attempt(board, done())
    await toy.see('team', /^Task 00000001 is done/)
    const { code, stdout, stderr } = await g.stop()
    expect(code).toBe(0)
    expect(stdout + stderr + toy.texts('team')).not.toContain(postgres.password)
  },
  120_000,
)

test('a chat that is not set up is refused at the start', async () => {
  const s = await scenario()
  configure(s, { board: { deliverTo: 'slack:C1' } })
  const { code, stderr } = await launch(s).done
  expect([code === 0, stderr]).toEqual([false, expect.stringContaining('Cannot deliver to "slack:C1"')])
})
