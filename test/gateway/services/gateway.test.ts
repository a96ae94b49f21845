// Each service from end to end: its fake, its library inside the compiled gateway, and a scripted model.
import { describe, expect, test } from 'bun:test'
import { PNG } from '../../headless/helpers'
import { call, type Scenario, scenario, until } from '../../support/scenario'
import { configure, database, launch } from '../helpers'
import { FAKES, SERVICES, type Service } from './helpers'

const LONG_MS = 120_000
const soon = <Value>(predicate: () => Value) => until(predicate, 45_000)

async function start(s: Scenario, service: Service, isInGroup = false) {
  const fake = FAKES[service]()
  const people = { owners: [fake.ids.owner], groups: isInGroup ? [fake.ids.group] : [] }
  configure(s, { channels: { [service]: { ...fake.options, ...people } } })
  const gateway = launch(s)
  await soon(() => gateway.output.stdout.includes(`The channel ${service} is connected`) || gateway.output.stderr)
  expect(gateway.output.stderr).toBe('')
  return { fake, gateway, see: (pattern: RegExp) => soon(() => fake.posted.find(({ text }) => pattern.test(text))) }
}

describe.each(SERVICES)('%s', (service) => {
  test(
    'a reply streams, outlasts a 429, and arrives whole and once, in parts',
    async () => {
      const rest = Promise.withResolvers<void>()
      const lines = Array.from({ length: 150 }, (_, at) => `line ${at}: <@everyone> & more`)
      const text = ['Here it is, **@owner**, in full.\n\n', `\`\`\`sh\n${lines.join('\n')}\n\`\`\`\n\nThe end.`]
      const s = await scenario({ script: [{ text, pause: { after: 'first_delta', until: rest.promise } }] })
      const { fake, gateway, see } = await start(s, service)
      fake.say({ text: 'Show me' }).again()
      const draft = await see(/^Here it is/)
      fake.troubles.push('busy')
      rest.resolve()
      await see(/The end\.$/)
      expect(draft.edits).toBeGreaterThan(0)
      expect(fake.posted.length).toBeGreaterThan(1)
      const shown = fake.posted.flatMap((message) => message.text.split('\n')).filter(Boolean)
      expect(shown).toEqual(['Here it is, @owner, in full.', ...lines, 'The end.'])
      expect(s.requests).toHaveLength(1)
      gateway.kill('SIGTERM')
      expect(await gateway.done).toMatchObject({ code: 0, stderr: '' })
    },
    LONG_MS,
  )

  test(
    "an image comes in, only the owner's button approves, and a file goes out",
    async () => {
      const image = Buffer.from(PNG, 'base64')
      const s = await scenario({
        script: [
          { calls: [call('Bash', { command: 'echo "a <b> *c*" > made.txt' })] },
          { calls: [call('SendFile', { file_path: 'made.txt' })] },
          { text: 'Sent.' },
        ],
      })
      const { fake, see } = await start(s, service)
      fake.say({ text: 'Make it', file: { name: 'dot.png', bytes: image } })
      const question = await see(/echo "a <b> \*c\*" > made\.txt\n[\s\S]*approve/)
      expect(s.requests[0]!.images).toHaveLength(1)
      const allow = question.buttons.find(({ label }) => label === 'Allow')!.value
      fake.press('stranger', question, allow)
      expect(await soon(() => fake.told[0])).toBe('Only an approver can answer that.')
      fake.press('owner', question, allow)
      await see(/^Sent\.$/)
      expect(question).toMatchObject({ buttons: [], text: expect.stringContaining('was allowed') })
      const { file } = fake.posted.find(({ file }) => file)!
      expect([file!.name, Buffer.from(file!.bytes).toString()]).toEqual(['made.txt', 'a <b> *c*\n'])
    },
    LONG_MS,
  )

  test(
    'a group needs a mention, a stranger is refused, and a refused reply is kept without the token',
    async () => {
      const s = await scenario()
      const { fake, gateway, see } = await start(s, service, true)
      fake.say({ text: 'Let me in', from: 'stranger' })
      await see(new RegExp(`Your id is ${fake.ids.stranger}`))
      fake.dropConnection()
      fake.say({ text: '!status', inGroup: true, inThread: true })
      fake.say({ text: '!stop', inGroup: true, inThread: true, mention: true })
      expect(await see(/Nothing is running/)).toMatchObject(fake.thread)
      fake.troubles.push('forbidden')
      fake.say({ text: '!status' })
      const sql = database(s)
      const { problem } = await soon(() => sql("SELECT problem FROM outbox WHERE state = 'dead'")[0])
      expect(problem).toContain('[token]')
      expect(problem + gateway.output.stdout + gateway.output.stderr).not.toContain('0123456789')
      expect(fake.posted.filter(({ chat }) => chat === fake.thread.chat)).toHaveLength(1)
    },
    LONG_MS,
  )
})
