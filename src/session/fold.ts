/** Turns entries into a conversation that is a valid request, whichever entries were lost. */
import { type Content, callsOf, filesOf, markedText, text } from '../core/content'
import { abandon, type Conversation, withoutThinking } from '../core/conversation'
import { type AssistantMessage, type Fact, type Message, notice, type Snapshot, type ToolResult } from '../core/entry'
import { totalTokens } from '../core/ledger'
import { clip } from '../core/text'
import type { Page } from '../core/tool'

export const emptyConversation = (): Conversation => ({
  epoch: undefined,
  messages: [],
  open: [],
  isMidTurn: false,
  callIds: new Set(),
  notices: new Map(),
  seen: new Map(),
  todos: [],
  cwd: undefined,
  pinned: new Set(),
  recentFiles: new Set(),
  measured: undefined,
  compactedTo: 0,
  revision: 0,
})

const RECENT_FILES = 10

export function fold(conversation: Conversation, fact: Fact & { time?: string }): void {
  switch (fact.kind) {
    case 'epoch':
      if (conversation.epoch?.recipe !== fact.recipe) setAside(conversation, [])
      conversation.epoch = fact
      conversation.measured = undefined
      return
    case 'repair':
      setAside(conversation, fact.images ?? [])
      return
    case 'compact':
      if (fact.state) restore(conversation, fact.state, fact.after)
      for (const result of fact.results ?? []) replaceResult(conversation, result)
      return
    case 'fork':
      restore(conversation, fact.state, 0)
      return
    case 'pin':
      conversation.pinned[fact.isPinned ? 'add' : 'delete'](fact.target)
      return
    case 'notice':
      // It names the working directory, as when the project has moved.
      if (fact.topic === 'environment') conversation.cwd = undefined
      conversation.notices.set(fact.topic, fact.text)
      addMessage(conversation, fact)
      return
    case 'user':
      conversation.revision++
      addMessage(conversation, fact)
      return
    case 'assistant':
      addReply(conversation, fact)
      conversation.isMidTurn = true
      if (fact.usage && totalTokens(fact.usage) > fact.usage.output)
        conversation.measured = {
          tokens: totalTokens(fact.usage),
          messages: conversation.messages.length,
          time: fact.time ?? '',
        }
      return
    case 'turn_end':
      for (const open of conversation.open) open.isDeferred = fact.outcome.reason === 'deferred'
      conversation.isMidTurn = false
      return
    case 'rewind':
      conversation.isMidTurn = false
      return
    case 'tool_start':
      // A deferred call starts a turn with no reply ahead of it.
      conversation.isMidTurn ||= conversation.open.some(({ isDeferred }) => isDeferred)
      for (const open of conversation.open)
        if (open.call.id === fact.callId && fact.decision.verdict === 'allow')
          Object.assign(open, { started: true, checkpoint: fact.checkpoint })
      return
    case 'changes':
      if (fact.files.length > 0) conversation.revision++
      for (const open of conversation.open) if (open.call.id === fact.callId) open.checkpoint = undefined
      return
    case 'tool_result':
      addResult(conversation, fact)
      return
  }
}

/** Which files count as seen follows from the results that are still whole. */
function restore(conversation: Conversation, state: Snapshot, compactedTo: number): void {
  const { isMidTurn, revision } = conversation
  Object.assign(conversation, emptyConversation())
  for (const message of state.messages) fold(conversation, message)
  Object.assign(conversation, {
    epoch: state.epoch,
    isMidTurn,
    notices: new Map(Object.entries(state.notices)),
    todos: state.todos,
    cwd: state.cwd,
    pinned: new Set(state.pinned),
    recentFiles: new Set(state.recentFiles),
    measured: undefined,
    compactedTo,
    revision,
  } satisfies Partial<Conversation>)
}

function replaceResult({ messages, seen }: Conversation, result: ToolResult): void {
  const at = messages.findLastIndex((each) => each.kind === 'tool_result' && each.callId === result.callId)
  const whole = messages[at]
  if (whole?.kind !== 'tool_result') return
  messages[at] = result
  seen.delete(whole.state?.page?.path ?? '')
}

/** The log went on past these calls, so their results were lost, and they may well have run. */
function closeLost(conversation: Conversation, howMany = conversation.open.length): void {
  for (const { call, started, isDeferred } of conversation.open.splice(0, howMany))
    conversation.messages.push(abandon({ call, started: started || !isDeferred }))
}

function addMessage(conversation: Conversation, message: Message): void {
  closeLost(conversation)
  conversation.messages.push(message)
}

function addReply(conversation: Conversation, reply: AssistantMessage): void {
  // Providers refuse a message that holds nothing, or only thinking.
  if (reply.parts.every((part) => part.type === 'thinking')) return
  closeLost(conversation)
  const previous = conversation.messages.at(-1)
  if (!previous || previous.kind === 'assistant') conversation.messages.push(notice('gap', 'A message was lost here.'))
  conversation.messages.push(reply)
  conversation.open = callsOf(reply.parts).map((call) => ({ call, started: false }))
  for (const { call } of conversation.open) {
    conversation.callIds.add(call.id)
    for (const path of filesOf(call)) noteFile(conversation.recentFiles, path)
  }
}

function noteFile(recent: Set<string>, path: string): void {
  recent.delete(path)
  recent.add(clip(path, 300))
  if (recent.size > RECENT_FILES) recent.delete(recent.values().next().value ?? '')
}

/** Judged here and not by Read, since the pages of one reply are read side by side. */
function completesFile(page: Page, earlier: readonly Message[]): boolean {
  if (page.first === 1 && page.last >= page.total) return true
  const pages = [page]
  for (const message of earlier) {
    const other = message.kind === 'tool_result' ? message.state?.page : undefined
    if (other && other.path === page.path && other.digest === page.digest) pages.push(other)
  }
  const covered = pages
    .sort((a, b) => a.first - b.first)
    .reduce((end, { first, last }) => (first <= end + 1 ? Math.max(end, last) : end), 0)
  return covered >= page.total
}

function addResult(conversation: Conversation, result: ToolResult): void {
  const { seen = {}, page, todos, cwd } = result.state ?? {}
  for (const [path, digest] of Object.entries(seen)) conversation.seen.set(path, digest)
  if (page && completesFile(page, conversation.messages)) conversation.seen.set(page.path, page.digest)
  if (todos) conversation.todos = todos
  if (cwd) conversation.cwd = cwd

  const position = conversation.open.findIndex(({ call }) => call.id === result.callId)
  if (position < 0) {
    const output = markedText(result.content)
    addMessage(conversation, notice('gap', `The record of a tool call was lost. This was its result:\n${output}`))
    return
  }
  closeLost(conversation, position)
  conversation.open.shift()
  conversation.messages.push(result)
}

function setAside(conversation: Conversation, images: readonly string[]): void {
  conversation.measured = undefined
  const keep = (part: Content): Content =>
    part.type === 'image' && images.includes(part.blob)
      ? text('[An image was removed here: it could not be sent to the model.]')
      : part
  conversation.messages = conversation.messages.map((message) =>
    'content' in message ? { ...message, content: message.content.map(keep) } : withoutThinking(message),
  )
}
