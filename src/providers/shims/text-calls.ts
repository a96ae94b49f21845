/** Tool calls for a model that has none of its own. The log holds ordinary calls, so any other model can take over. */
import { newCallId, rawCalls, type ToolCall, text, textOf } from '../../core/content'
import type { Message } from '../../core/entry'
import { memoize } from '../../core/memoize'
import type { Model, Prompt, Provider, Reply } from '../../core/model'
import { textModeAdvice } from '../advice'
import { isWorthKeeping, toolCall } from '../parts'
import { CLOSE, firstBlock, OPEN, writtenCalls } from './call-syntax'
import guide from './text-calls.md' with { type: 'text' }

/** Past the parts that any adapter numbers. */
const FIRST_CALL_INDEX = 100

const written = ({ name, input }: ToolCall) => `${OPEN}\n${JSON.stringify({ name, arguments: input })}\n${CLOSE}`

function asText(message: Message): Message {
  if (message.kind === 'assistant') {
    const said = [textOf(message.parts), ...rawCalls(message.parts).map(written)].filter(Boolean).join('\n')
    const thoughts = message.parts.filter(({ type }) => type === 'thinking')
    return { ...message, parts: [...thoughts, ...(said ? [text(said)] : [])] }
  }
  if (message.kind !== 'tool_result') return message
  // A file must not be able to end its own block, and go on in the user's voice.
  const body = textOf(message.content).replace(/<(?=\/?tool_result\b)/gi, '&lt;')
  const result = text(`<tool_result${message.isError ? ' error' : ''}>\n${body}\n</tool_result>`)
  return { kind: 'user', origin: 'owner', content: [result, ...message.content.filter(({ type }) => type === 'image')] }
}

export function callsAsText(): (prompt: Prompt) => Prompt {
  const convert = memoize(asText)
  return ({ system, tools, messages, ...rest }) => {
    const list = tools.map(({ name, description, schema }) => `## ${name}\n${description}\n${JSON.stringify(schema)}`)
    const parts = [system, ...(tools.length > 0 ? [guide.trim(), ...list] : [])]
    return { ...rest, system: parts.filter(Boolean).join('\n\n'), tools: [], messages: messages.map(convert) }
  }
}

const callsWrittenIn = ({ parts }: Reply, { tools }: Prompt) =>
  tools.length > 0 ? writtenCalls(textOf(parts), (name) => tools.some((tool) => tool.name === name)) : undefined

/** How much of a reply so far is surely prose. */
function proseLength(said: string): number {
  if (/^\s*([{[`]|$)/.test(said)) return 0
  const lastLine = said.lastIndexOf('\n') + 1
  return firstBlock(said) ?? (OPEN.startsWith(said.slice(lastLine).trimStart()) ? lastLine : said.length)
}

export const readingTextCalls = (provider: Provider): Provider =>
  async function* (prompt, signal) {
    const pieces = provider(prompt, signal)
    let [said, shown, index] = ['', 0, 0]
    function* showTo(end: number) {
      if (end > shown) yield { kind: 'delta', type: 'text', index, text: said.slice(shown, end) } as const
      shown = Math.max(shown, end)
    }

    let next = await pieces.next()
    for (; !next.done; next = await pieces.next()) {
      const piece = next.value
      if (piece.kind === 'delta' && piece.type === 'text') {
        said += piece.text
        index = piece.index
        yield* showTo(proseLength(said))
      } else yield piece
    }
    const reply = next.value
    if (reply.kind === 'failure') return reply
    const found = callsWrittenIn(reply, prompt)
    if (!found) {
      yield* showTo(said.length)
      return reply
    }
    const calls = found.calls.map(({ name, json }) => toolCall(newCallId(), name, json))
    for (const [at, { id, name, input }] of calls.entries())
      yield { kind: 'delta', type: 'call', index: FIRST_CALL_INDEX + at, id, name, text: JSON.stringify(input) }
    const others = reply.parts.filter(({ type }) => type !== 'text')
    return { ...reply, parts: [...others, text(found.prose), ...calls].filter(isWorthKeeping) }
  }

/** A reply that is only a call, as text, must not pass for an answer. */
export const noticingTextCalls = (provider: Provider, model: Model): Provider =>
  async function* (prompt, signal) {
    const reply = yield* provider(prompt, signal)
    if (reply.kind === 'failure' || rawCalls(reply.parts).length > 0) return reply
    const found = callsWrittenIn(reply, prompt)
    if (!found || found.prose) return reply
    const message = `The model wrote its call of ${found.calls[0]?.name} as text, so it did not run. ${textModeAdvice(model)}`
    return { kind: 'failure', type: 'bad_request', message, usage: reply.usage }
  }
