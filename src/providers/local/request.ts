/** A prompt as the chat that the sidecar takes. */
import { markedText, rawCalls, type ToolCall, textOf } from '../../core/content'
import type { Prompt } from '../../core/model'
import type { Connection } from '../endpoint'
import { exchanges, type InputMessage } from '../parts'
import type { Chat, ChatMessage } from './wire'

export const assistantMessage = (content: string, calls: readonly ToolCall[]): ChatMessage => ({
  role: 'assistant',
  content,
  ...(calls.length > 0 && {
    tool_calls: calls.map(({ name, input }) => ({ type: 'function', function: { name, arguments: input } })),
  }),
})

/** Results, then one user message: many templates refuse two in a row. */
function inputMessages(inputs: InputMessage[]): ChatMessage[] {
  const results: ChatMessage[] = []
  const said: string[] = []
  for (const input of inputs) {
    if (input.kind === 'tool_result')
      results.push({ role: 'tool', content: `${input.isError ? 'Error: ' : ''}${markedText(input.content)}` })
    else said.push(input.kind === 'notice' ? input.text : markedText(input.content))
  }
  return said.length > 0 ? [...results, { role: 'user', content: said.join('\n\n') }] : results
}

export const requestEncoder =
  ({ effort, thinkingBudget }: Connection) =>
  ({ system, tools, messages, maxOutput }: Prompt): Chat => ({
    messages: [
      ...(system ? [{ role: 'system' as const, content: system }] : []),
      ...exchanges(messages).flatMap((side) =>
        Array.isArray(side) ? inputMessages(side) : assistantMessage(textOf(side.parts), rawCalls(side.parts)),
      ),
    ],
    tools: tools.map(({ name, description, schema }) => ({ name, description, schema })),
    maxOutput,
    thinks: thinkingBudget === undefined ? !!effort && effort !== 'low' : thinkingBudget > 0,
  })
