// Slack's Web API and Socket Mode, with their limits.
import { HAS_BARE_MARKUP, ledger, listen, type Posted, type Said, WAIT_SECONDS, withoutEntities } from './common'

const [BOT_TOKEN, APP_TOKEN] = ['xoxb-slack-secret-0123456789', 'xapp-slack-secret-9876543210']
const USERS = { owner: 'U0OWNER', stranger: 'U0STRANGER', bot: 'U0OTHER', self: 'U0LATIGO' }
const GROUP = 'C0GROUP'
const THREAD = '1700000000.000001'

const ok = (fields = {}) => Response.json({ ok: true, ...fields })
const refuse = (error: string) => Response.json({ ok: false, error })

export function fakeSlack() {
  const book = ledger('Slack')
  const { demand, posted } = book
  const unacknowledged = new Map<string, object>()
  const uploads = new Map<string, Uint8Array>()
  const state = { connections: 0, pings: 0, isRevoked: false }
  let socket: any
  let counter = 10
  const nextTs = () => `1700000000.${String(counter++).padStart(6, '0')}`

  function push(type: string, payload: object) {
    const envelope_id = `envelope-${counter++}`
    unacknowledged.set(envelope_id, { type, envelope_id, payload })
    socket?.send(JSON.stringify(unacknowledged.get(envelope_id)))
    return () => !unacknowledged.has(envelope_id)
  }

  function shown(block: any): string {
    if (block.type === 'section') {
      demand(block.text.text.length <= 3000, 'a section of over 3,000 characters')
      demand(!HAS_BARE_MARKUP.test(block.text.text), `an unescaped section: ${block.text.text}`)
      return withoutEntities(block.text.text)
    }
    const leaf = ({ type, text, url }: any) => {
      demand(type === 'text' ? text : type === 'link' && url, `an empty element, or one of the type ${type}`)
      return text ?? url
    }
    return block.elements.map(({ elements }: any) => elements.map(leaf).join('')).join('\n')
  }

  function write(method: string, body: any) {
    const trouble = book.nextTrouble()
    if (trouble === 'busy') return new Response('', { status: 429, headers: { 'retry-after': String(WAIT_SECONDS) } })
    if (trouble === 'forbidden') return Response.json({ ok: false, error: 'missing_scope', needed: BOT_TOKEN })
    if (trouble === 'down') return refuse('internal_error')
    if (trouble === 'unparsable') return refuse('invalid_blocks')
    const blocks = JSON.parse(body.blocks)
    demand(Buffer.byteLength(body.text) <= 4000, `a text of ${Buffer.byteLength(body.text)} bytes`)
    demand(blocks.length <= 50 && body.blocks.length <= 13_000, 'the blocks are too long')
    demand(!HAS_BARE_MARKUP.test(body.text), `an unescaped text: ${body.text}`)
    demand(body.parse === 'none' && body.link_names !== 'true', 'names would be linked')
    const buttons = blocks.flatMap((block: any) => (block.type === 'actions' ? block.elements : []))
    demand(new Set(buttons.map(({ action_id }: any) => action_id)).size === buttons.length, 'an action_id repeats')
    for (const { value, action_id, text } of buttons)
      demand(value.length <= 2000 && action_id.length <= 255 && text.text.length <= 75, 'a button is too long')
    const fields = {
      text: blocks.flatMap((block: any) => (block.type === 'actions' ? [] : shown(block))).join('\n'),
      body: { ...body, blocks },
      buttons: buttons.map(({ text, value }: any) => ({ label: text.text, value })),
    }
    if (method === 'chat.postMessage') {
      book.spend(body.channel, 1000)
      demand(body.unfurl_links === 'false' && body.unfurl_media === 'false', 'unfurling is on')
      posted.push({ id: nextTs(), chat: body.channel, thread: body.thread_ts, edits: 0, ...fields })
      return ok({ ts: posted.at(-1)!.id })
    }
    book.spend("the workspace's edits", 1200)
    const old = posted.find(({ id, chat }) => id === body.ts && chat === body.channel)
    if (!old) return refuse('message_not_found')
    Object.assign(old, fields, { edits: old.edits + 1 })
    return ok()
  }

  async function answer(request: Request, bun: any) {
    const [, area, name] = new URL(request.url).pathname.split('/') as [string, string, string]
    const token = request.headers.get('authorization')?.replace('Bearer ', '')
    if (area === 'link') return void bun.upgrade(request)
    if (area === 'upload') return uploads.set(name, await request.bytes()) && new Response('OK')
    if (area === 'files') {
      book.downloads.push(name)
      return token === BOT_TOKEN ? new Response(book.files.get(name)) : Response.redirect(`${server.url}/login`)
    }
    const body = Object.fromEntries(new URLSearchParams(await request.text())) as any
    if (state.isRevoked || token !== (name === 'apps.connections.open' ? APP_TOKEN : BOT_TOKEN))
      return refuse('invalid_auth')
    switch (name) {
      case 'apps.connections.open':
        return ok({ url: `${server.socketUrl}/link/?ticket=${counter++}` })
      case 'auth.test':
        return ok({ user_id: USERS.self })
      case 'users.info':
        return ok({ user: { real_name: 'Owner' } })
      case 'chat.postEphemeral':
        demand(!HAS_BARE_MARKUP.test(body.text), `an unescaped text: ${body.text}`)
        return book.told.push(withoutEntities(body.text)) && ok()
      case 'files.getUploadURLExternal':
        return ok({ file_id: `F${++counter}`, upload_url: `${server.url}/upload/F${counter}` })
      case 'files.completeUploadExternal': {
        const [{ id, title }] = JSON.parse(body.files)
        const file = { name: title, bytes: uploads.get(id)! }
        posted.push({ id, chat: body.channel_id, thread: body.thread_ts, text: '', body, buttons: [], edits: 0, file })
        return ok({ files: [{ id }] })
      }
      default:
        demand(['chat.postMessage', 'chat.update'].includes(name), `unknown method ${name}`)
        return write(name, body)
    }
  }

  const server = listen(answer, {
    open(opened: any) {
      socket = opened
      state.connections++
      for (const envelope of [{ type: 'hello' }, ...unacknowledged.values()]) socket.send(JSON.stringify(envelope))
    },
    message: (_: any, data: string) => void unacknowledged.delete(JSON.parse(data).envelope_id),
    ping: () => void state.pings++,
  })

  const options = { botToken: BOT_TOKEN, appToken: APP_TOKEN, apiUrl: `${server.url}/api` }
  return {
    ...book,
    state,
    push,
    stop: server.stop,
    options,
    wrongOptions: { ...options, appToken: 'xapp-wrong-secret-0123456789' },
    ids: { owner: USERS.owner, stranger: USERS.stranger, group: GROUP },
    direct: { chat: 'D0OWNER' },
    thread: { chat: GROUP, thread: THREAD },
    say({ text, from = 'owner', inGroup, inThread, mention, answersBot, file }: Said) {
      const ts = nextTs()
      if (file) book.files.set(ts, file.bytes)
      const url_private = file?.url ?? `${server.url}/files/${ts}`
      const escaped = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')
      const event = {
        ts,
        user: USERS[from],
        channel: inGroup ? GROUP : `D${USERS[from].slice(1)}`,
        text: mention ? `<@${USERS.self}> ${escaped}` : escaped,
        ...(['bot', 'self'].includes(from) && { bot_id: 'B0BOT' }),
        ...((inThread || answersBot) && { thread_ts: THREAD, parent_user_id: USERS[answersBot ? 'self' : 'owner'] }),
        ...(file && { files: [{ name: file.name, size: file.bytes.length, url_private }] }),
      }
      const kind = { type: 'message', channel_type: inGroup ? 'channel' : 'im', subtype: file && 'file_share' }
      const again = () => push('events_api', { event: { ...kind, ...event } })
      if (mention && inGroup) push('events_api', { event: { type: 'app_mention', ...event } })
      return { isAcknowledged: again(), again }
    },
    press(from: 'owner' | 'stranger', { chat, thread }: Posted, value: string) {
      const where = { channel: { id: chat }, message: { thread_ts: thread } }
      const user = { id: USERS[from], name: 'Owner' }
      return push('interactive', { type: 'block_actions', user, ...where, actions: [{ value }] })
    },
    dropConnection: () => socket.terminate(),
    askToRefresh: () => socket.send(JSON.stringify({ type: 'disconnect', reason: 'refresh_requested' })),
  }
}
