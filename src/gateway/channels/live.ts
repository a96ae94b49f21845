/** Shows a turn while it runs: the reply so far, and the tools in use. None of it is kept if it cannot be sent. */
import type { Channel } from '../../core/channel'
import type { ToolCall } from '../../core/content'
import type { Event } from '../../core/event'
import { inert } from '../../core/inert'
import { isBlank, oneLine } from '../../core/text'
import type { Gateway } from '../ports'
import { type Account, type ChatAddress, isAt } from './account'
import { draftOf, forgetDraft, keepDraft } from './drafts'
import { split } from './split'

const UNFINISHED = '\n\n…'
const MOST_STEPS = 5
/** Between two lines of progress, where each is a message of its own. */
const QUIET_MS = 30_000
const SUBJECTS = ['command', 'file_path', 'pattern', 'url', 'query', 'description']

interface Turn {
  account: Account
  address: ChatAddress
  isOwners: boolean
  reply: string
  calls: ToolCall[]
  /** Since the agent last spoke. `id` is the message that lists them. */
  progress: { steps: string[]; id?: string | undefined }
  /** What was last sent, of either kind. */
  shown: string
  quietUntil: number
  isSending: boolean
}

export function watchTurns(gateway: Gateway, accounts: ReadonlyMap<string, Account>): { tick(): void } {
  const { bus, store, outbox, conversations, pool } = gateway
  const turns = new Map<string, Turn>()
  const hasLetters = (address: ChatAddress) => outbox.heads().some((letter) => isAt(letter.address, address))

  function begin(session: string): void {
    const { replyTo: address, isOwners = false, isUnattended } = conversations.get(session) ?? {}
    if (isUnattended || !address || !('account' in address)) return
    const account = accounts.get(address.account)
    const fresh = { reply: '', calls: [], progress: { steps: [] }, shown: '', quietUntil: 0, isSending: false }
    if (account) turns.set(session, { account, address, isOwners, ...fresh })
  }

  /** Others get only the tool's name. It is masked before it is cut, since half a key would not be found. */
  function stepOf(session: string, { isOwners, calls }: Turn, callId: string, tool: string): string {
    const input = (isOwners && pool.peek(session)?.mask.value(calls.find(({ id }) => id === callId)?.input)) || {}
    const subject = SUBJECTS.map((key) => input[key]).find((value) => typeof value === 'string') ?? ''
    return `Working: \`${inert(oneLine(`${tool} ${subject}`, 80)).replaceAll('`', "'")}\``
  }

  function observe(session: string, turn: Turn, event: Event): void {
    if (event.kind === 'delta' && event.type === 'text') turn.reply += event.text
    if (event.kind === 'tool_start') turn.progress.steps.push(stepOf(session, turn, event.callId, event.tool))
    if (event.kind === 'assistant') turn.calls = event.parts.filter((part) => part.type === 'call')
    if (event.kind === 'turn_end' || (event.kind === 'assistant' && !isBlank(turn.reply))) turn.progress = { steps: [] }
    if (event.kind === 'assistant' || event.kind === 'request' || event.kind === 'turn_end') turn.reply = ''
  }

  /** A draft is the reply's first message, with whatever may be the start of a key held back. */
  function viewOf(session: string, { reply, progress, account, quietUntil }: Turn, channel: Channel): string {
    const firstOf = (text: string, end = '') =>
      split(account.masked(text), (part) => channel.fits(part + end)).next().value ?? ''
    if (!channel.edit) return Date.now() < quietUntil ? '' : firstOf(progress.steps.at(-1) ?? '')
    if (isBlank(reply)) return firstOf(progress.steps.slice(-MOST_STEPS).join('\n'))
    const draft = firstOf(pool.peek(session)?.mask.unfinished(reply) ?? '', UNFINISHED)
    return draft && draft + UNFINISHED
  }

  async function show(session: string, turn: Turn, channel: Channel): Promise<void> {
    const { account: _, ...place } = turn.address
    let text = ''
    function isWanted(): boolean {
      text = turns.get(session) === turn ? viewOf(session, turn, channel) : ''
      return text !== '' && text !== turn.shown && !hasLetters(turn.address)
    }
    async function send(live: Channel): Promise<void> {
      const { progress } = turn
      const isDraft = !!live.edit && !isBlank(turn.reply)
      const id = isDraft ? draftOf(store, session) : progress.id
      const message = { key: crypto.randomUUID(), text }
      turn.shown = text
      turn.quietUntil = Date.now() + QUIET_MS
      if (id && live.edit) await live.edit(place, id, message)
      else if (isDraft) keepDraft(store, session, await live.send(place, message))
      else progress.id = await live.send(place, message)
    }
    turn.isSending = true
    // The reply's own letter reports whatever is wrong with the chat.
    await Promise.allSettled([turn.account.speak(place, send, isWanted)])
    turn.isSending = false
  }

  bus.listen((news) => {
    if (news.type === 'activity' && news.isWorking) begin(news.session)
    if (news.type === 'activity' && !news.isWorking) {
      const turn = turns.get(news.session)
      turns.delete(news.session)
      // A reply that was broken off stays as it is, and is not for the next turn to replace.
      if (turn && !pool.isDraining() && !hasLetters(turn.address)) forgetDraft(store, news.session)
    }
    const turn = news.type === 'event' && turns.get(news.session)
    if (turn) observe(news.session, turn, news.event)
  })
  return {
    tick() {
      for (const [session, turn] of turns) {
        const channel = turn.account.current()
        if (channel && !turn.isSending) void show(session, turn, channel)
      }
    },
  }
}
