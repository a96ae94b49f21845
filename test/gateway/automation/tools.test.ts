import { expect } from 'bun:test'
import { sandboxTest } from '../../sandbox/helpers'
import { call, scenario, until } from '../../support/scenario'
import { account, startWith, toyGateway } from '../channels/toy'
import { database } from '../helpers'
import { anew, cron } from './helpers'

const create = (prompt: string, more = {}) => call('CronCreate', { cron: '@every 300d', prompt, ...more })
const errors = (request: any) => request.results.map(({ isError }) => isError)

sandboxTest(
  "a guest's job needs approval, answers in their chat, is never the owner's, and stops when they are removed",
  async () => {
    const s = await scenario({
      files: { 'USER.md': 'private' },
      script: [{ calls: [call('CronList')] }, { text: 'none yet' }],
    })
    const owners = JSON.parse((await cron(s, 'add', '@every 300d', 'my secret plan', '--json')).stdout)
    const { toy, gateway } = await toyGateway(s, { allow: ['bob'] })
    const sql = database(s)
    await toy.say('bob', 'what is scheduled?')
    await toy.see('bob', /none yet/)
    expect(s.requests[1]!.results[0]!.text).toBe('Nothing is scheduled.')

    s.script([
      {
        calls: [
          call('CronDelete', { id: owners.id }),
          create('x', { deliverTo: 'toy:ann' }),
          create('water the plants'),
        ],
      },
      { text: 'all set' },
    ])
    await toy.say('ann', '/new')
    await toy.say('bob', 'remind me')
    const { id } = await until(() => sql('SELECT id FROM approvals')[0], 20_000)
    expect(sql('SELECT * FROM jobs')).toHaveLength(1)
    await toy.say('ann', `/approve ${id}`)
    await toy.see('bob', /all set/)
    expect(errors(s.requests[3])).toEqual([true, true, false])
    const job = JSON.parse((await cron(s, 'list', '--json')).stdout)[1]
    expect(job).toMatchObject({ isOwners: false, agent: 'main', deliverTo: 'toy:bob' })

    s.script([
      { calls: [call('Read', { file_path: 'USER.md' }), create('more')], breaksPrefix: true },
      { text: 'Time to water' },
    ])
    await cron(s, 'run', job.id)
    await toy.see('bob', /Time to water/)
    expect(errors(s.requests[5])).toEqual([true, true])
    expect(s.requests[5]!.results[1]!.text).toContain('cannot schedule more work')
    await until(() => sql("SELECT 1 FROM runs WHERE delivery = 'delivered'").length)

    gateway.kill('SIGTERM')
    await gateway.done
    sql('UPDATE jobs SET next = 0 WHERE id = ?', job.id)
    await startWith(s, { channels: { toy: account(toy) } })
    await toy.see('ann', /Paused the job "water the plants".*bob made it, and may no longer write/)
    expect(sql('SELECT * FROM runs')).toHaveLength(1)
  },
)

sandboxTest("the owner sees a guest's job, and a run can end its own job and no other", async () => {
  const s = await scenario({ script: [{ calls: [create('watch the build')] }, { text: 'watching' }] })
  const { toy } = await toyGateway(s, { allow: ['bob'] }, { agents: { main: { allow: ['CronCreate'] } } })
  await toy.say('bob', 'watch it')
  await toy.see('bob', /watching/)
  s.script([{ calls: [create('tidy up'), call('CronList')], breaksPrefix: true }, { text: 'two jobs' }])
  await toy.say('ann', 'tidy up yearly')
  await toy.see('ann', /two jobs/)
  expect(s.requests[3]!.results[1]!.text).toMatch(/watch the build\n.*tidy up$/)

  const ids = () => database(s)('SELECT id FROM jobs ORDER BY rowid').map(({ id }) => id)
  const [guests, own] = ids()
  s.script([{ ...anew('Ending it'), calls: [guests, own].map((id) => call('CronDelete', { id })) }, { text: 'tidied' }])
  await cron(s, 'run', own)
  await toy.see('ann', /tidied/)
  expect(ids()).toEqual([guests])
  expect(toy.texts('ann')).not.toContain('Ending it')
})
