// The Bot API, with its limits.
import { HAS_BARE_MARKUP, ledger, listen, type Posted, type Said, WAIT_SECONDS, withoutEntities } from './common'

const TOKEN = '7000:telegram-secret-0123456789'
const USERS = {
  owner: { id: 101, is_bot: false, first_name: 'Owner', username: 'owner' },
  // With the owner's name, which must count for nothing.
  stranger: { id: 102, is_bot: false, first_name: 'Owner', username: 'owner' },
  bot: { id: 103, is_bot: true, first_name: 'Other' },
  self: { id: 7000, is_bot: true, first_name: 'Latigo', username: 'latigo_bot' },
}
const GROUP = -100500

const ok = (result: unknown) => Response.json({ ok: true, result })
const refuse = (code: number, description: string, parameters?: object) =>
  Response.json({ ok: false, error_code: code, description, parameters }, { status: code })

/** `live` is the part in which Telegram looks for mentions. Nothing, if the markup is bad. */
function parseHtml(html: string) {
  const open: string[] = []
  const result = { text: '', live: '', entities: 0 }
  for (const [at, part] of html.split(/(<\/?[a-z]+(?: [a-z]+="[^"<>]*")?>)/).entries()) {
    if (at % 2 === 0) {
      if (HAS_BARE_MARKUP.test(part)) return undefined
      result.text += withoutEntities(part)
      if (part) result.live += open.some((tag) => ['code', 'pre', 'a'].includes(tag)) ? ' ' : withoutEntities(part)
      continue
    }
    const tag = /[a-z]+/.exec(part)![0]
    if (!['b', 'i', 's', 'a', 'code', 'pre', 'blockquote'].includes(tag)) return undefined
    if (part.startsWith('</')) {
      if (open.pop() !== tag) return undefined
    } else {
      if (open.includes(tag) || open.includes('code')) return undefined
      if (part.includes('tg://user')) result.live += ' @someone'
      open.push(tag)
      result.entities++
    }
  }
  return open.length === 0 ? result : undefined
}

function parsePlain({ text, entities = [] }: any) {
  const isCovered = (at: number) => entities.some((each: any) => at >= each.offset && at < each.offset + each.length)
  return {
    text,
    live: text.replace(/@/g, (mark: string, at: number) => (isCovered(at) ? ' ' : mark)),
    entities: entities.length,
  }
}

async function fieldsOf(request: Request) {
  const boundary = /boundary=(.+)/.exec(request.headers.get('content-type') ?? '')?.[1]
  if (!boundary) return (await request.json().catch(() => ({}))) as any
  const fields: any = {}
  for (const part of Buffer.from(await request.arrayBuffer())
    .toString('latin1')
    .split(`--${boundary}`)
    .slice(1, -1)) {
    const [, name, filename, value] = /name="(.+?)"(?:;filename=([^\r]+))?.*?\r\n\r\n(.*)\r\n$/s.exec(part)!
    if (filename)
      fields.file = { name: Buffer.from(filename, 'latin1').toString(), bytes: Buffer.from(value!, 'latin1') }
    else fields[name!] = value
  }
  return fields
}

export function fakeTelegram() {
  const book = ledger('Telegram')
  const { demand, posted } = book
  let updates: any[] = []
  let counter = 1
  let endPoll: ((response?: Response) => void) | undefined
  const state = { polls: 0, isRivalPolling: false }

  async function getUpdates({ offset = 0, timeout = 0 }: any, signal: AbortSignal) {
    state.polls++
    if (state.isRivalPolling) return refuse(409, 'Conflict: terminated by other getUpdates request')
    demand(timeout > 0, 'it polls without a timeout')
    updates = updates.filter(({ update_id }) => update_id >= offset)
    if (updates.length > 0) return ok(updates)
    return new Promise<Response>((resolve) => {
      endPoll = (response) => resolve(response ?? ok(updates))
      signal.addEventListener('abort', () => resolve(ok([])))
      setTimeout(() => resolve(ok([])), 300)
    })
  }

  function push(update: object) {
    const update_id = counter++
    updates.push({ update_id, ...update })
    endPoll?.()
    return () => !updates.some((each) => each.update_id === update_id)
  }

  function write(method: string, body: any) {
    const chat = String(body.chat_id)
    const trouble = book.nextTrouble()
    if (trouble === 'busy') return refuse(429, 'Too Many Requests', { retry_after: WAIT_SECONDS })
    if (trouble === 'forbidden') return refuse(403, `Forbidden: bot ${TOKEN} was blocked by the user`)
    if (trouble === 'down') return new Response('<html>Bad Gateway</html>', { status: 502 })
    if (trouble === 'unparsable')
      return refuse(
        400,
        method === 'sendPhoto' ? 'Bad Request: IMAGE_PROCESS_FAILED' : "Bad Request: can't parse entities",
      )
    book.spend(chat, chat.startsWith('-') ? 3000 : 1000)
    book.spend('the bot', 1000 / 30, 30)
    const fields = { text: '', body: { method, ...body }, buttons: [] as Posted['buttons'] }
    if (!body.file) {
      const parsed = body.parse_mode === 'HTML' ? parseHtml(body.text) : parsePlain(body)
      demand(parsed, `bad HTML: ${body.text}`)
      if (!parsed) return refuse(400, "Bad Request: can't parse entities")
      demand(parsed.text.trim() && parsed.text.length <= 4096, `a text of ${parsed.text.length} characters`)
      demand(parsed.entities <= 100, `${parsed.entities} entities`)
      demand(!/(?<!\w)@\w{3,}/.test(parsed.live), `a mention: ${body.text}`)
      demand(body.link_preview_options?.is_disabled, 'link previews are on')
      fields.text = parsed.text
      for (const { text, callback_data } of body.reply_markup?.inline_keyboard.flat() ?? []) {
        demand(Buffer.byteLength(callback_data) <= 64, `button data of over 64 bytes: ${callback_data}`)
        fields.buttons.push({ label: text, value: callback_data })
      }
    }
    if (method !== 'editMessageText') {
      const thread = body.message_thread_id && String(body.message_thread_id)
      posted.push({ id: String(counter++), chat, thread, edits: 0, file: body.file, ...fields })
      return ok({ message_id: Number(posted.at(-1)!.id) })
    }
    const old = posted.find((each) => each.id === String(body.message_id) && each.chat === chat)
    if (!old) return refuse(400, 'Bad Request: message to edit not found')
    if (old.body.text === body.text && Bun.deepEquals(old.buttons, fields.buttons))
      return refuse(400, 'Bad Request: message is not modified')
    Object.assign(old, fields, { edits: old.edits + 1 })
    return ok(true)
  }

  const server = listen(async (request) => {
    const [, isFile, token, rest] = /^(\/file)?\/bot([^/]+)\/(.+)/.exec(new URL(request.url).pathname)!
    if (token !== TOKEN) return refuse(401, 'Unauthorized')
    if (isFile) return book.downloads.push(rest!) && new Response(book.files.get(rest!))
    const body = await fieldsOf(request)
    if (rest === 'getMe') return ok(USERS.self)
    if (rest === 'getUpdates') return getUpdates(body, request.signal)
    if (rest === 'getFile') return ok({ file_path: body.file_id })
    if (rest === 'deleteWebhook') {
      demand(!body.drop_pending_updates, 'it drops waiting updates')
      return ok(true)
    }
    if (rest === 'answerCallbackQuery') {
      demand(body.text.length <= 200, 'an answer of over 200 characters')
      return ok(book.told.push(body.text) > 0)
    }
    demand(['sendMessage', 'editMessageText', 'sendPhoto', 'sendDocument'].includes(rest!), `unknown method ${rest}`)
    return write(rest!, body)
  })

  return {
    ...book,
    state,
    push,
    stop: server.stop,
    options: { token: TOKEN, apiUrl: server.url },
    wrongOptions: { token: '7000:wrong-secret-0123456789', apiUrl: server.url },
    ids: { owner: '101', stranger: '102', group: String(GROUP) },
    direct: { chat: '101' },
    thread: { chat: String(GROUP), thread: '77' },
    say({ text, from = 'owner', inGroup, inThread, mention, answersBot, file }: Said) {
      const message_id = counter++
      const written = mention ? `@Latigo_Bot ${text}` : text
      const entities = mention ? [{ type: 'mention', offset: 0, length: 11 }] : []
      if (file) book.files.set(`files/${message_id}`, file.bytes)
      const document = file && { file_id: `files/${message_id}`, file_name: file.name, file_size: file.bytes.length }
      const message = {
        message_id,
        from: USERS[from],
        chat: inGroup ? { id: GROUP, type: 'supergroup' } : { id: USERS[from].id, type: 'private' },
        ...(file ? { document, caption: written, caption_entities: entities } : { text: written, entities }),
        ...(inThread && { is_topic_message: true, message_thread_id: 77 }),
        ...(inThread && { reply_to_message: { from: USERS.self, forum_topic_created: {} } }),
        ...(answersBot && { reply_to_message: { from: USERS.self } }),
      }
      return { isAcknowledged: push({ message }), again: () => void push({ message }) }
    },
    press(from: 'owner' | 'stranger', _: Posted, value: string) {
      push({ callback_query: { id: `query-${counter}`, from: USERS[from], data: value } })
    },
    dropConnection() {
      endPoll?.(new Response('<html>Bad Gateway</html>', { status: 502 }))
    },
  }
}
