/** Turns a session's events, live or from its log, into updates. */
import type { ContentBlock } from '@agentclientprotocol/sdk'
import type { AgentInfo } from '../core/agent'
import { agentTitle, ENDED, reportFacts } from '../core/agent-text'
import { type Content, callsOf } from '../core/content'
import type { AssistantMessage, TurnEnd } from '../core/entry'
import type { Event } from '../core/event'
import { inert } from '../core/inert'
import { receiptLines } from '../core/receipt'
import { formatTokens } from '../core/text'
import type { Blobs, Todo } from '../core/tool'
import { milestones } from '../core/waiting'
import { type Calls, fenced } from './calls'
import type { Editor } from './editor'

const CHUNKS = { text: 'agent_message_chunk', thinking: 'agent_thought_chunk' } as const

export interface Updates {
  show(event: Event): void
  /** Latigo's own words, as a paragraph apart from the model's. */
  say(text: string): void
}

/** With `blobs`, it is a replay, and so shows the user's messages too. */
export function openUpdates({ can, update }: Pick<Editor, 'can' | 'update'>, calls: Calls, blobs?: Blobs): Updates {
  const newsOf = milestones(10)
  /** Many editors drop a message that comes between turns. */
  const heldWarnings: string[] = []
  const streamed = new Set<string>()
  let messageId: string = crypto.randomUUID()
  let isInTurn = !!blobs

  const chunk = (type: keyof typeof CHUNKS, text: string, id = messageId) =>
    text && update({ sessionUpdate: CHUNKS[type], content: { type: 'text', text }, messageId: id })
  const say = (text: string) => void chunk('text', `\n\n${inert(text)}\n\n`, crypto.randomUUID())

  function notify(severity: 'info' | 'warning', title: string): void {
    if (can.session?.notices) update({ sessionUpdate: 'notice', severity, title: inert(title) })
    else if (isInTurn) say(title)
    else heldWarnings.push(title)
  }

  function blockOf(part: Content): ContentBlock {
    if (part.type === 'text') return { type: 'text', text: part.text }
    const data = blobs?.load(part.blob)?.toString('base64')
    return data ? { type: 'image', data, mimeType: part.mediaType } : { type: 'text', text: '[image]' }
  }

  function reply({ parts }: AssistantMessage): void {
    // A replay has no deltas, and a hook that rewrites what is shown withholds them.
    for (const part of parts) if (part.type !== 'call' && !streamed.has(part.type)) chunk(part.type, part.text)
    streamed.clear()
    messageId = crypto.randomUUID()
  }

  const plan = (todos: Todo[]) =>
    update({
      sessionUpdate: 'plan',
      entries: todos.map(({ content, status }) => ({ content, status, priority: 'medium' })),
    })

  function end({ outcome, receipt }: TurnEnd): void {
    if (outcome.reason === 'completed' && outcome.output) say(fenced(outcome.output))
    if ('message' in outcome) say(outcome.message)
    const lines = receipt ? receiptLines(receipt) : []
    if (lines.length > 0) say(fenced(lines.join('\n')))
    isInTurn = !!blobs
  }

  /** Of a child, only the calls are shown. Its words come back in its report. */
  function showCalls(event: Event, child?: AgentInfo): void {
    if (event.kind === 'assistant') for (const call of callsOf(event.parts)) calls.announce(call, child)
    if (event.kind === 'tool_start' && event.decision.verdict === 'allow') calls.start(event.callId, child)
    if (event.kind === 'progress') calls.progress(event.callId, event.tail, child)
    if (event.kind === 'preview') calls.preview(event.callId, event.view, child)
    if (event.kind === 'tool_result') calls.finish(event, child)
    if (event.kind === 'warning') notify('warning', child ? `${agentTitle(child)}: ${event.message}` : event.message)
  }

  function showOwn(event: Event): unknown {
    switch (event.kind) {
      case 'turn_start':
        isInTurn = true
        return heldWarnings.splice(0).map(say)
      case 'user':
        for (const part of blobs && event.origin === 'owner' ? event.content : [])
          update({ sessionUpdate: 'user_message_chunk', content: blockOf(part), messageId: event.id })
        return
      case 'request':
        // The protocol cannot take a chunk back.
        if (streamed.has('text')) say('(That reply broke off, and starts again.)')
        messageId = crypto.randomUUID()
        return streamed.clear()
      case 'delta':
        return event.type !== 'call' && streamed.add(event.type) && chunk(event.type, event.text)
      case 'assistant':
        return reply(event)
      case 'tool_result':
        return event.state?.todos && plan(event.state.todos)
      case 'retry':
        return notify('warning', `${event.failure.message} Retry ${event.attempt} of ${event.maxRetries}.`)
      case 'waiting': {
        const news = newsOf(event)
        return news && notify('info', news)
      }
      case 'compact':
        return (
          event.state &&
          event.trigger !== 'manual' &&
          notify('info', `The context was compacted to ${formatTokens(event.after)} tokens.`)
        )
      case 'mode':
        return update({ sessionUpdate: 'current_mode_update', currentModeId: event.mode })
      case 'agent_event':
        return showCalls(event.event, event.agent)
      case 'agent_end': {
        const { agent, status } = event.report
        const facts = reportFacts(event.report).join(', ')
        return (
          agent.isBackground && !agent.workflow && notify('info', `${agentTitle(agent)} ${ENDED[status]}: ${facts}.`)
        )
      }
      case 'job_end':
        return notify('info', event.summary)
      case 'turn_end':
        return end(event)
      default:
        return
    }
  }

  return {
    say,
    show(event) {
      showOwn(event)
      showCalls(event)
    },
  }
}
