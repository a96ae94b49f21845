// Discord's REST API and gateway, with their limits.
import { ledger, listen, type Posted, type Said, WAIT_SECONDS } from './common'

const TOKEN = 'discord.secret.0123456789'
const snowflake = (number: number) => String(900000000000000000n + BigInt(number))
const USERS = {
  owner: { id: snowflake(1), username: 'Owner' },
  stranger: { id: snowflake(2), username: 'Owner' },
  bot: { id: snowflake(3), username: 'Other', bot: true },
  self: { id: snowflake(4), username: 'Latigo', bot: true },
}
const [GUILD, CHANNEL, THREAD] = [5, 6, 7].map(snowflake) as [string, string, string]
const directWith = (user: { id: string }) => `8${user.id.slice(1)}`

const refuse = (status: number, message: string, headers = {}) =>
  Response.json({ message, code: 0 }, { status, headers })

/** Code as it is, and the rest without its marks. */
const shown = (content: string) =>
  content.replace(
    /```[\w+#-]*\n(.*?)\n```|`` (.+?) ``|`([^`]+)`|\\([^\w\s]|_)|<(https?:[^>]+)>|\*|~~|__|\|\||^> /gms,
    (_, ...groups) => groups.slice(0, 5).find((group) => group !== undefined) ?? '',
  )

export function fakeDiscord() {
  const book = ledger('Discord')
  const { demand, posted } = book
  const state = { identifies: 0, resumes: 0, attempts: 0, intents: 0, loginsLeft: 1000, isRefusingSockets: false }
  const deferred = new Set<string>()
  let events: object[] = []
  let socket: any
  let counter = 100

  function push(t: string, d: object) {
    events.push({ op: 0, t, d, s: events.length + 1 })
    socket?.send(JSON.stringify(events.at(-1)))
  }

  function hear(from: any, data: string) {
    const { op, d } = JSON.parse(data)
    book.spend('the gateway', 500, 120)
    if (op === 1) return from.send(JSON.stringify({ op: 11 }))
    if (d.token !== TOKEN) return from.close(4004)
    if (op === 2) {
      state.identifies++
      state.intents = d.intents
      demand(state.loginsLeft-- > 0, 'it logs in past the limit of the day')
      if (d.intents & (1 << 15)) return from.close(4014)
      ;[socket, events] = [from, []]
      const session_id = `session-${state.identifies}`
      return push('READY', { user: USERS.self, session_id, resume_gateway_url: `${server.socketUrl}/resume` })
    }
    demand(op === 6 && d.session_id === `session-${state.identifies}`, `an unknown session or opcode: ${data}`)
    demand(from.data.path === '/resume', 'it resumes at the wrong address')
    state.resumes++
    socket = from
    for (const event of events.slice(d.seq)) socket.send(JSON.stringify(event))
    push('RESUMED', {})
  }

  function write(chat: string, id: string | undefined, body: any, file?: Posted['file']) {
    const trouble = book.nextTrouble()
    if (trouble === 'busy') return refuse(429, 'You are being rate limited.', { 'retry-after': String(WAIT_SECONDS) })
    if (trouble === 'forbidden') return refuse(403, `Missing Access for ${TOKEN}`)
    if (trouble === 'down') return new Response('', { status: 502 })
    book.spend(chat, 1000, 5)
    book.spend('the bot', 1000 / 50, 50)
    const { content = '', components, nonce } = body
    demand(file || (content.trim() && content.length <= 2000), `a text of ${content.length} characters`)
    demand(Bun.deepEquals(body.allowed_mentions, { parse: [] }), 'mentions are allowed')
    demand(file || body.flags & 4, 'link previews are on')
    const buttons = components
      ?.flatMap((row: any) => row.components)
      .map(({ label, custom_id: value }: any) => ({ label, value }))
    for (const { label, value } of buttons ?? [])
      demand(value.length <= 100 && label.length <= 80, 'a button is too long')
    if (id) {
      const old = posted.find((each) => each.id === id && each.chat === chat)
      if (!old) return refuse(404, 'Unknown Message')
      Object.assign(old, { text: shown(content), body, buttons: buttons ?? old.buttons, edits: old.edits + 1 })
      return Response.json({ id })
    }
    demand(nonce?.length <= 25, `a bad nonce: ${nonce}`)
    if (file && file.bytes.length > 10 * 2 ** 20) return refuse(413, 'Request entity too large')
    const known = body.enforce_nonce && nonces.get(nonce)
    if (known) return Response.json({ id: known })
    nonces.set(nonce, snowflake(counter++))
    posted.push({ id: nonces.get(nonce)!, chat, text: shown(content), body, buttons: buttons ?? [], edits: 0, file })
    return trouble === 'lost' ? new Response('', { status: 504 }) : Response.json({ id: nonces.get(nonce) })
  }
  const nonces = new Map<string, string>()

  async function answer(request: Request, bun: any) {
    const path = new URL(request.url).pathname.replace('/api/v10', '')
    const [, area, first, second, third] = path.split('/') as string[]
    if (request.headers.has('upgrade')) {
      state.attempts++
      return state.isRefusingSockets ? new Response('', { status: 503 }) : void bun.upgrade(request, { data: { path } })
    }
    const authorization = request.headers.get('authorization')
    if (area === 'attachments') {
      demand(!authorization, 'the token went to the file host')
      return book.downloads.push(first!) && new Response(book.files.get(first!))
    }
    if (area === 'interactions' || area === 'webhooks') {
      const body = (await request.json()) as any
      if (area === 'interactions') {
        demand(body.data.flags & 64, "the presser's answer is public")
        return deferred.add(second!) && new Response(null, { status: 204 })
      }
      demand(deferred.has(second!), 'an interaction is answered before it is acknowledged')
      return book.told.push(body.content) && Response.json({})
    }
    if (authorization !== `Bot ${TOKEN}`) return refuse(401, '401: Unauthorized')
    if (area === 'gateway') {
      const session_start_limit = {
        total: 1000,
        remaining: state.loginsLeft,
        reset_after: 1000_000,
        max_concurrency: 1,
      }
      return Response.json({ url: server.socketUrl, shards: 1, session_start_limit })
    }
    demand(area === 'channels' && second === 'messages', `unknown route ${path}`)
    if (request.headers.get('content-type') === 'application/json') return write(first!, third, await request.json())
    const form = await request.formData()
    const file = form.get('files[0]') as File
    return write(first!, third, JSON.parse(form.get('payload_json') as string), {
      name: file.name,
      bytes: await file.bytes(),
    })
  }

  const server = listen(answer, {
    // Slow enough for 120 sends a minute, and for a busy machine to answer in time.
    open: (opened: any) => opened.send(JSON.stringify({ op: 10, d: { heartbeat_interval: 2000 } })),
    message: hear,
  })

  return {
    ...book,
    state,
    deferred,
    push,
    stop: server.stop,
    options: { token: TOKEN, apiUrl: `${server.url}/api` },
    wrongOptions: { token: 'wrong.secret.0123456789', apiUrl: `${server.url}/api` },
    ids: { owner: USERS.owner.id, stranger: USERS.stranger.id, group: GUILD },
    direct: { chat: directWith(USERS.owner) },
    thread: { chat: THREAD },
    say({ text, from = 'owner', inGroup, inThread, mention, answersBot, file }: Said) {
      const id = snowflake(counter++)
      if (file) book.files.set(id, file.bytes)
      const url = file?.url ?? `${server.url}/attachments/${id}`
      const message = {
        id,
        type: answersBot ? 19 : 0,
        author: USERS[from],
        channel_id: inThread ? THREAD : inGroup ? CHANNEL : directWith(USERS[from]),
        ...(inGroup && { guild_id: GUILD }),
        content: mention ? `<@${USERS.self.id}> ${text}` : text,
        mentions: mention ? [USERS.self] : [],
        ...(answersBot && { referenced_message: { author: USERS.self } }),
        attachments: file ? [{ filename: file.name, size: file.bytes.length, url }] : [],
      }
      const again = () => push('MESSAGE_CREATE', message)
      again()
      return { again }
    },
    press(from: 'owner' | 'stranger', { chat }: Posted, value: string) {
      const who = chat.startsWith('8') ? { user: USERS[from] } : { member: { user: USERS[from] } }
      const ids = { id: snowflake(counter++), token: `ticket-${counter}`, application_id: USERS.self.id }
      push('INTERACTION_CREATE', { type: 3, ...ids, ...who, data: { custom_id: value } })
    },
    dropConnection() {
      socket.terminate()
      socket = undefined
    },
  }
}
