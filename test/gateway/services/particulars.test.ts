// What is peculiar to one service.
import { describe, expect, test } from 'bun:test'
import { until } from '../../support/system'
import { listen } from './fakes/common'
import { BYTES, connect, connected, FAKES, failureOf } from './helpers'

const STYLED = '**a *b*** ~~c~~ `d`\n\n> e\n\n```js\nf\n```'

describe('Telegram', () => {
  test('renders HTML', async () => {
    const { fake, channel } = await connected('telegram')
    await channel.send(fake.direct, { key: 'k', text: STYLED })
    expect(fake.posted[0]!.body.text).toBe(
      '<b>a </b><b><i>b</i></b> <s>c</s> <code>d</code>\n<blockquote>e</blockquote>\n<pre><code class="language-js">f</code></pre>',
    )
  })

  test('a second poller is reported, and not fought', async () => {
    const { fake, seen } = await connected('telegram')
    fake.state.isRivalPolling = true
    expect((await until(() => seen.failures[0])).message).toContain('(409). Another program is using this bot')
  })

  test('takes the largest size of a photo and a command for itself, and ignores whoever writes as a chat', async () => {
    const { fake, seen } = await connected('telegram')
    const common = { chat: { id: -5, type: 'group' }, from: { id: 101, first_name: 'Owner' } }
    const command = (text: string) => ({ text, entities: [{ type: 'bot_command', offset: 0, length: text.length }] })
    const messages = [
      { text: 'as a channel', sender_chat: { id: -6 } },
      { new_chat_title: 'A notice' },
      command('/stop@latigo_bot'),
      command('/stop@not_latigo_bot'),
      { photo: [{ file_size: 10 }, { file_size: 900 }] },
      { text: 'passed on', forward_origin: { type: 'hidden_user' } },
      { text: 'picked', via_bot: { id: 7 } },
    ]
    for (const [message_id, message] of messages.entries())
      fake.push({ message: { message_id, ...common, ...message } })
    await until(() => seen.heard.at(-1)?.id === '6')
    expect(seen.heard).toMatchObject([
      { text: '/stop', mentionsBot: true, isForwarded: false },
      { text: '/stop@not_latigo_bot', mentionsBot: false },
      { attachments: [{ name: 'photo.jpg', size: 900 }] },
      { text: 'passed on', isForwarded: true },
      { text: 'picked', isForwarded: true },
    ])
  })

  test('an image goes as a photo, or as a document if that is refused, and nothing over 50 MB goes', async () => {
    const { fake, channel } = await connected('telegram')
    await channel.sendFile(fake.direct, { key: 'a', name: 'a.png', bytes: BYTES })
    fake.troubles.push('unparsable')
    await channel.sendFile(fake.direct, { key: 'b', name: 'b\r\n;.png', bytes: BYTES })
    const huge = await failureOf(
      channel.sendFile(fake.direct, { key: 'c', name: 'c', bytes: new Uint8Array(50_000_001) }),
    )
    expect(huge).toMatchObject({ isPermanent: true, message: 'Telegram: c is larger than the limit of 50 MB.' })
    expect(fake.posted.map(({ body, file }) => `${body.method} ${file!.name}`)).toEqual([
      'sendPhoto a.png',
      'sendDocument b___.png',
    ])
  })

  test('many chats at once stay within the limit of the whole bot', async () => {
    const { fake, channel } = await connected('telegram')
    await Promise.all(
      Array.from({ length: 50 }, (_, at) => channel.send({ chat: `${at}` }, { key: `${at}`, text: 'Hi' })),
    )
    expect(fake.posted).toHaveLength(50)
  })
})

describe('Slack', () => {
  test('renders rich text', async () => {
    const { fake, channel } = await connected('slack')
    await channel.send(fake.direct, { key: 'k', text: STYLED })
    const [words, quote, code] = fake.posted[0]!.body.blocks[0].elements
    expect(words.elements.filter(({ style }: any) => style)).toEqual([
      { type: 'text', text: 'a ', style: { bold: true } },
      { type: 'text', text: 'b', style: { bold: true, italic: true } },
      { type: 'text', text: 'c', style: { strike: true } },
      { type: 'text', text: 'd', style: { code: true } },
    ])
    expect([quote.type, code.type]).toEqual(['rich_text_quote', 'rich_text_preformatted'])
  })

  test('unwraps links, ignores edits, and answers in a thread under the question', async () => {
    const { fake, seen } = await connected('slack')
    const common = { type: 'message', channel: 'C1', user: 'U1', ts: '1.2' }
    fake.push('events_api', { event: { ...common, subtype: 'message_changed', text: 'edited' } })
    const text = '<@U0LATIGO> <http://main.py|main.py> <https://a.b/?c&amp;d> <https://e.f|docs> <#C2|dev> <!here>'
    await until(fake.push('events_api', { event: { ...common, text } }))
    expect(seen.heard).toMatchObject([
      { text: 'main.py https://a.b/?c&d docs (https://e.f) #dev @here', thread: '1.2', group: 'C1' },
    ])
  })

  test('acknowledges a button before it is judged', async () => {
    const { fake } = await connected('slack', { press: () => new Promise(() => {}) })
    expect(await until(fake.press('owner', fake.direct as any, 'x'))).toBe(true)
  })

  test('connects anew when asked, and reports it when it cannot', async () => {
    const { fake, seen } = await connected('slack')
    fake.askToRefresh()
    await until(() => fake.state.connections === 2)
    await until(fake.say({ text: 'still there?' }).isAcknowledged)
    fake.state.isRevoked = true
    fake.dropConnection()
    expect((await until(() => seen.failures[0])).message).toBe('Slack: invalid_auth')
  })

  test("edits in many chats stay within the workspace's limit", async () => {
    const { fake, channel } = await connected('slack')
    const rewrite = async (chat: string) =>
      channel.edit({ chat }, await channel.send({ chat }, { key: chat, text: 'a' }), { key: chat, text: 'b' })
    await Promise.all(['C1', 'C2', 'C3', 'C4'].map(rewrite))
    expect(fake.posted.map(({ text }) => text).join('')).toBe('bbbb')
  })
})

describe('Discord', () => {
  test('renders its own Markdown, and no fence in code ends the block', async () => {
    const { fake, channel } = await connected('discord')
    await channel.send(fake.direct, { key: 'a', text: STYLED })
    await channel.send(fake.direct, { key: 'b', text: '````\necho ``` ||hidden||\n````' })
    expect(fake.posted.map(({ body }) => body.content)).toEqual([
      '**a *b*** ~~c~~ `d`\n> e\n```js\nf\n```',
      '```\necho `\u200B`\u200B` ||hidden||\n```',
    ])
  })

  test('a message whose answer was lost is not posted twice', async () => {
    const { fake, channel } = await connected('discord')
    const message = { key: 'a key that is far longer than a nonce may be', text: 'Once' }
    fake.troubles.push('lost')
    await failureOf(channel.send(fake.direct, message))
    expect(fake.posted).toMatchObject([{ id: await channel.send(fake.direct, message) }])
  })

  test('acknowledges a button before it is judged', async () => {
    const { fake } = await connected('discord', { press: () => new Promise(() => {}) })
    fake.press('owner', fake.thread as any, 'x')
    expect(await until(() => fake.deferred.size)).toBe(1)
  })

  test('resumes its own session after an outage, and does not log in again', async () => {
    const { fake, seen } = await connected('discord')
    const other = await connected('discord')
    fake.state.isRefusingSockets = true
    fake.dropConnection()
    fake.say({ text: 'meanwhile' })
    await until(() => fake.state.attempts > 3)
    fake.state.isRefusingSockets = false
    await until(() => seen.heard[0])
    expect(fake.state).toMatchObject({ identifies: 1, resumes: 1 })
    expect(other.fake.state).toMatchObject({ identifies: 1, resumes: 0 })
  })

  test('once stopped, it does not reconnect', async () => {
    const [stopped, running] = [await connected('discord'), await connected('discord')]
    for (const { fake } of [stopped, running]) {
      fake.state.isRefusingSockets = true
      fake.dropConnection()
    }
    await until(() => stopped.fake.state.attempts > 1)
    await stopped.channel.stop()
    const [before, clock] = [stopped.fake.state.attempts, running.fake.state.attempts]
    await until(() => running.fake.state.attempts > clock + 3)
    expect(stopped.fake.state.attempts).toBeLessThanOrEqual(before + 1)
  })

  test("a refused intent is explained, and the day's last logins are left alone", async () => {
    const fake = FAKES.discord()
    const refused = await failureOf(connect('discord', { ...fake.options, messageContent: true }))
    expect(refused.message).toContain('Turn on the Message Content intent')
    fake.state.loginsLeft = 5
    expect((await failureOf(connect('discord', fake.options))).message).toContain("today's logins")
    expect(fake.state.identifies).toBe(1)
  })
})

test.each(['slack', 'discord'] as const)(
  '%s fetches no file from another host, even by a redirect',
  async (service) => {
    const { fake, seen } = await connected(service)
    let visits = 0
    const elsewhere = listen(() => new Response(`Visit ${++visits}`))
    fake.say({ text: 'a', file: { name: 'a', bytes: BYTES, url: `${elsewhere.url}/a` } })
    fake.say({
      text: 'b',
      file: { name: 'b', bytes: BYTES, url: new URL(`/moved?to=${elsewhere.url}`, fake.options.apiUrl).href },
    })
    await until(() => seen.heard[1])
    const failures = await Promise.all(seen.heard.map(({ attachments }) => failureOf(attachments![0]!.fetch(2000))))
    expect(failures.map(({ message }) => message.replace(/^\w+: /, ''))).toEqual([
      "It is not on the service's own file host.",
      'The file host answered 302.',
    ])
    expect(visits).toBe(0)
  },
)
