import { type Content, text } from '../../core/content'
import type { Entry, Message } from '../../core/entry'
import { count } from '../../core/text'
import type { Tool } from '../../core/tool'
import { atLeast, defineTool, nonEmpty, optional } from '../define'
import description from './recall.md' with { type: 'text' }

/** In characters. Small, since the window that lost the message may be. */
const PAGE = 8000
const AROUND = 150
const MOST_FOUND = 10

const SPEAKERS = { user: 'the user', assistant: 'you', notice: 'Latigo', tool_result: 'a tool' }

const isMessage = (entry: Entry): entry is Entry & Message => entry.kind in SPEAKERS

/** Newest first. A compaction's own notes, such as its summary, are in its snapshot alone. */
function* messagesIn(history: Iterable<Entry>): Generator<Message> {
  let undone = 0
  for (const entry of history) {
    if (isMessage(entry)) yield entry
    if (entry.kind !== 'compact' || !entry.state) continue
    if (entry.stage === 'clear' && undone === 0) return
    undone = Math.max(undone + (entry.stage === 'uncompact' ? 1 : -1), 0)
    yield* entry.state.messages.filter((message) => !('time' in message))
  }
}

function wholeText(message: Message): string {
  if (message.kind === 'notice') return message.text
  const parts = message.kind === 'assistant' ? message.parts : message.content
  return parts
    .flatMap((part) =>
      part.type === 'text' ? part.text : part.type === 'call' ? `${part.name} ${JSON.stringify(part.input)}` : [],
    )
    .join('\n')
}

function search(messages: Iterable<Message>, query: string): string {
  const words = query
    .normalize()
    .split(/\s+/)
    .filter(Boolean)
    .map((word) => new RegExp(RegExp.escape(word), 'iu'))
  const found = new Map<string, string>()
  for (const message of messages) {
    const whole = wholeText(message).normalize()
    // Earlier searches quote everything that they found.
    if (/^(Recall \{|Found in this conversation)/m.test(whole) || !words.every((word) => word.test(whole))) continue
    const [at, id] = [Math.max(whole.search(words[0] ?? '') - AROUND, 0), message.id?.slice(0, 8) ?? '']
    found.set(
      id,
      `id ${id}, offset ${at}, from ${SPEAKERS[message.kind]}: ${JSON.stringify(whole.slice(at, at + AROUND * 2))}`,
    )
  }
  if (found.size === 0) return 'Nothing in this conversation has all of these words.'
  const lines = [...found.values()]
  // The oldest are those most likely to have been removed.
  const shown = lines.length > MOST_FOUND ? [...lines.slice(0, MOST_FOUND / 2), ...lines.slice(-MOST_FOUND / 2)] : lines
  const rest =
    lines.length > shown.length
      ? `\n${lines.length - shown.length} more lie between these. Add words to narrow the search.`
      : ''
  return `Found in this conversation, newest first, ${count(lines.length, 'message')}:\n${shown.join('\n')}${rest}`
}

function reread(messages: Iterable<Message>, id: string, offset: number): Content[] {
  const message = Iterator.from(messages).find((each) => each.id?.startsWith(id))
  if (!message) throw new Error(`No message has the id "${id}". Search with query to find one.`)
  const whole = wholeText(message)
  const end = offset + PAGE
  const more = end < whole.length ? `\n[${whole.length - end} more characters follow. Go on with offset ${end}.]` : ''
  const images = 'content' in message && offset === 0 ? message.content.filter((part) => part.type === 'image') : []
  return [text(`From ${SPEAKERS[message.kind]}, earlier:\n${whole.slice(offset, end)}${more}`), ...images]
}

/** `history` gives the live branch, newest first. */
export const recall = (history: () => Iterable<Entry>): Tool =>
  defineTool({
    name: 'Recall',
    description,
    input: () => ({
      query: optional(nonEmpty()),
      id: optional(nonEmpty()),
      offset: optional(atLeast(0), 'In characters'),
    }),
    effects: () => [{ kind: 'session' }],
    run({ query, id, offset = 0 }) {
      if (id) return { content: reread(messagesIn(history()), id, offset) }
      if (query?.trim()) return { content: search(messagesIn(history()), query) }
      throw new Error('Give query or id.')
    },
  })
