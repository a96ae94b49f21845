/** The latest frames, numbered. Every socket reads from here at its own pace, so none has a queue of its own. */
import type { Scope } from '../access'
import type { News } from '../news'
import type { Frame } from './shapes'
import { approvalView, messageView } from './views'

const MOST_CHARACTERS = 4_000_000
const MOST_FRAMES = 20_000
const LARGEST_EVENT = 250_000

export type Unnumbered<Each = Frame> = Each extends Frame ? Omit<Each, 'seq'> : never

export interface Written {
  text: string
  /** For a token below admin. Undefined if it gets nothing. */
  discreet: string | undefined
  session: string | undefined
  /** `entry` is for whoever may enter its session. */
  needs: Scope | 'entry'
}

export interface Journal {
  add(frame: Unnumbered, discreet: Unnumbered | undefined): void
  /** Undefined if it is still to come, or forgotten. */
  at(seq: number): Written | undefined
  last(): number
}

export function frameOf(news: News): Unnumbered | undefined {
  if (news.type === 'accepted') return { type: 'accepted', message: messageView(news.mail) }
  if (news.type === 'approval') return { type: 'approval', approval: approvalView(news.approval) }
  if (news.type === 'settled')
    return { type: 'settled', message: messageView({ ...news.mail, state: 'done', result: news.result }) }
  if (news.type !== 'event') return news
  const { kind } = news.event.kind === 'agent_event' ? news.event.event : news.event
  // These hold the system prompt, and no screen shows them.
  return kind === 'epoch' || kind === 'fork' ? undefined : news
}

function audienceOf(frame: Unnumbered): Pick<Written, 'session' | 'needs'> {
  if (frame.type === 'approval') return { session: frame.approval.session, needs: 'approve' }
  const session = 'message' in frame ? frame.message.session : 'session' in frame ? frame.session : undefined
  return { session, needs: session ? 'entry' : frame.type === 'changed' ? 'read' : 'admin' }
}

export function openJournal(): Journal {
  const frames = new Map<number, Written>()
  let [first, last, characters] = [1, 0, 0]
  function add(frame: Unnumbered, discreet: Unnumbered | undefined): void {
    const numbered = (each: Unnumbered) => JSON.stringify({ ...each, seq: last + 1 })
    const text = numbered(frame)
    if (frame.type === 'event' && text.length > LARGEST_EVENT) {
      const changed = { type: 'changed', list: 'sessions', session: frame.session } as const
      add(changed, changed)
      return
    }
    const written = { text, discreet: discreet === frame ? text : discreet && numbered(discreet), ...audienceOf(frame) }
    frames.set(++last, written)
    characters += text.length
    for (; first < last && (characters > MOST_CHARACTERS || frames.size > MOST_FRAMES); frames.delete(first++))
      characters -= frames.get(first)?.text.length ?? 0
  }
  return { add, at: (seq) => frames.get(seq), last: () => last }
}
