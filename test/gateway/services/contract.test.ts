// What every adapter must do, through its real library, against its service's fake.
import { describe, expect, test } from 'bun:test'
import { until } from '../../support/system'
import { WAIT_SECONDS } from './fakes/common'
import { BYTES, connect, connected, FAKES, failureOf, SERVICES } from './helpers'

const BUTTONS = [
  { label: 'Allow', value: 'a'.repeat(64) },
  { label: 'Deny', value: 'deny' },
]

describe.each(SERVICES)('%s', (service) => {
  test('hears people by their ids, in private, in groups and in threads, and never hears a bot', async () => {
    const { fake, seen } = await connected(service)
    fake.say({ text: 'from a bot', from: 'bot' })
    fake.say({ text: 'from itself', from: 'self' })
    const first = fake.say({ text: 'is a < b && c > d, or &lt;?' })
    fake.say({ text: 'same name', from: 'stranger' })
    fake.say({ text: 'chatter', inGroup: true, inThread: true })
    fake.say({ text: 'named', inGroup: true, inThread: true, mention: true })
    fake.say({ text: 'answered', inGroup: true, answersBot: true })
    first.again()
    const all = (text: string) => seen.heard.filter((message) => message.text.startsWith(text))
    await until(
      () => all('is a').length === 2 && ['same', 'chatter', 'named', 'answered'].every((text) => all(text)[0]),
    )

    const { owner, stranger, group } = fake.ids
    const [direct, repeat] = all('is a')
    expect(direct).toMatchObject({
      ...fake.direct,
      text: 'is a < b && c > d, or &lt;?',
      sender: { id: owner },
      group: undefined,
    })
    expect(repeat!.id).toBe(direct!.id)
    expect(all('same')[0]!.sender.id).toBe(stranger)
    expect(all('chatter')[0]).toMatchObject({ ...fake.thread, group, mentionsBot: false })
    for (const named of all('named'))
      expect(named).toMatchObject({ ...fake.thread, group, mentionsBot: true, text: 'named' })
    expect(all('answered')[0]).toMatchObject({ group, mentionsBot: true })
    expect(new Set(seen.heard.map(({ id }) => id)).size).toBe(5)
  })

  test('shows Markdown without its marks, keeps code as it is, and mentions nobody', async () => {
    const { fake, channel } = await connected(service)
    const code = 'if (a < b && c > d) echo "@everyone" *x* _y_ \\n <@U0OWNER> &amp;'
    const text = [
      '# Title &amp; &#64;owner',
      '**Bold *both* @owner** <!channel> <@900000000000000001> @here \\@owner <b>tag</b> ||a|| a_b_c __init__.py 2*3*4',
      '[docs](https://example.com/a_b?c=1&d="2") [hi](tg://user?id=101) `a<b`',
      '- one\n  - two\n- [x] three',
      '> quoted\n> > deeper',
      '| a | long |\n|---|---|\n| **1** | 2 |',
      `\`\`\`sh\n${code}\n\`\`\``,
    ].join('\n\n')
    const id = await channel.send(fake.thread, { key: 'k', text })
    expect(fake.posted).toMatchObject([{ id, ...fake.thread }])
    expect(fake.posted[0]!.text.split('\n').filter(Boolean)).toEqual([
      'Title & @owner',
      'Bold both @owner <!channel> <@900000000000000001> @here @owner <b>tag</b> ||a|| a_b_c __init__.py 2*3*4',
      'docs (https://example.com/a_b?c=1&d="2") hi (tg://user?id=101) a<b',
      '• one',
      '    • two',
      '• ☑ three',
      'quoted',
      'deeper',
      'a | long',
      '1 | 2',
      code,
    ])
  })

  test('the longest text that fits is within the limits, whatever it is made of', async () => {
    const { fake, channel } = await connected(service)
    const units = [
      'word ',
      '<&>',
      '漢字',
      '😀',
      '**b**\n\n',
      '**a *b ',
      '@owner@owner ',
      '_',
      '> ',
      '- a\n',
      '```\nx\n```\n',
      '[a](http://b.c) ',
      '[',
    ]
    for (const [at, unit] of units.entries()) {
      let [most, tooMany] = [1, 10_000]
      while (tooMany - most > 1) {
        const middle = (most + tooMany) >> 1
        if (channel.fits(unit.repeat(middle))) most = middle
        else tooMany = middle
      }
      expect(most).toBeGreaterThan(40)
      await channel.send({ chat: `90000000000000100${at}` }, { key: unit, text: unit.repeat(most) })
    }
    expect(fake.posted).toHaveLength(units.length)
    expect(fake.posted[0]!.text.length).toBeGreaterThan(1990)
  })

  test('a button tells who pressed it, the presser gets the answer, and an edit removes it', async () => {
    const { fake, channel, seen } = await connected(service)
    const id = await channel.send(fake.direct, { key: 'k', text: 'May I?', buttons: BUTTONS })
    expect(fake.posted[0]!.buttons).toEqual(BUTTONS)
    fake.press('stranger', fake.posted[0]!, 'deny')
    expect(await until(() => fake.told[0])).toBe('Press 1 <counted>.')
    expect(seen.presses).toEqual([[{ id: fake.ids.stranger, name: 'Owner' }, 'deny']])
    await channel.edit(fake.direct, id, { key: 'e', text: 'Denied.' })
    await channel.edit(fake.direct, id, { key: 'e', text: 'Denied.' })
    expect(fake.posted).toMatchObject([{ id, text: 'Denied.', buttons: [] }])
  })

  test('files go both ways, are fetched only on request, and are refused past a limit', async () => {
    const { fake, channel, seen } = await connected(service)
    fake.say({ text: '', file: { name: 'data.bin', bytes: BYTES } })
    const [file] = (await until(() => seen.heard[0])).attachments!
    expect(file).toMatchObject({ name: 'data.bin', size: BYTES.length })
    expect(fake.downloads).toEqual([])
    expect([...(await file!.fetch(BYTES.length))]).toEqual([...BYTES])
    expect((await failureOf(file!.fetch(1000))).message).toContain('larger than the limit of 1 KB')

    const id = await channel.sendFile(fake.thread, { key: 'f', name: 'résumé.png', bytes: BYTES })
    expect(fake.posted).toMatchObject([{ id, ...fake.thread, file: { name: 'résumé.png' } }])
    expect([...fake.posted[0]!.file!.bytes]).toEqual([...BYTES])
    const empty = await failureOf(channel.sendFile(fake.direct, { key: 'g', name: 'a.txt', bytes: new Uint8Array() }))
    expect(empty).toMatchObject({ isPermanent: true, message: expect.stringContaining('a.txt is empty') })
  })

  test('a failure says whether and when to try again, is tried only once, and holds no token', async () => {
    const { fake, channel } = await connected(service)
    const send = () => failureOf(channel.send(fake.direct, { key: 'k', text: 'Hi' }))
    fake.troubles.push('forbidden', 'down', 'busy')
    const [refused, down, busy] = [await send(), await send(), await send()]
    expect(refused).toMatchObject({ isPermanent: true, message: expect.stringContaining('[token]') })
    expect(down).toMatchObject({ isPermanent: false, retryAfterMs: undefined })
    expect(busy.isPermanent).toBe(false)
    expect(busy.retryAfterMs).toBeWithin(WAIT_SECONDS * 1000, WAIT_SECONDS * 1000 + 100)
    expect(fake.posted).toEqual([])
    await fake.stop()
    const unreachable = await failureOf(channel.send(fake.thread, { key: 'k', text: 'Hi' }))
    expect(unreachable.isPermanent).toBe(false)
    for (const error of [refused, down, busy, unreachable])
      expect(JSON.stringify({ ...error }) + error.message).not.toContain('secret')
  })

  test('beats while all is quiet, and loses nothing when the connection drops', async () => {
    const { fake, seen } = await connected(service)
    const before = seen.beats
    await until(() => seen.beats > before, 20_000)
    fake.dropConnection()
    fake.say({ text: 'meanwhile' })
    expect((await until(() => seen.heard[0])).text).toBe('meanwhile')
    expect(seen.failures).toEqual([])
  })

  test('a wrong token, a missing one and an unknown setting are refused with their cause', async () => {
    const fake = FAKES[service]()
    const causeOf = async (options: any) => (await failureOf(connect(service, options))).message
    const wrong = await causeOf(fake.wrongOptions)
    expect(wrong).toMatch(/Unauthorized|invalid_auth/)
    expect(wrong).not.toContain('secret')
    expect(await causeOf({ apiUrl: fake.options.apiUrl })).toMatch(/token: Give the/i)
    expect(await causeOf({ ...fake.options, tokne: 'x' })).toContain('tokne')
  })
})

test.each(['telegram', 'slack'] as const)('%s acknowledges only what has been stored', async (service) => {
  const failing = await connected(service, { receive: () => Promise.reject(new Error('disk full')) })
  const { isAcknowledged } = failing.fake.say({ text: 'keep me' })
  expect((await until(() => failing.seen.failures[0])).message).toContain('disk full')
  await failing.channel.stop()
  expect(isAcknowledged()).toBe(false)
  const { seen } = await connect(service, failing.fake.options)
  await until(isAcknowledged)
  expect(seen.heard).toMatchObject([{ text: 'keep me' }])
})

test.each(['telegram', 'slack'] as const)('%s sends plain text when its formatting is refused', async (service) => {
  const { fake, channel } = await connected(service)
  fake.troubles.push('unparsable')
  await channel.send(fake.direct, { key: 'k', text: '**Ask** @owner <!here>', buttons: BUTTONS })
  expect(fake.posted).toMatchObject([{ text: 'Ask @owner <!here>', buttons: BUTTONS }])
  expect(JSON.stringify(fake.posted[0]!.body)).not.toMatch(/HTML|rich_text/)
})
