/** The conversation in the units that can be kept or dropped: a prompt, a notice, or a reply with its results. */
import { callLabel, callsOf, type ToolCall, textOf } from '../core/content'
import type { Message, ToolResult } from '../core/entry'
import { clip, oneLine } from '../core/text'
import { tokensOf, total } from './tokens'

export interface Item {
  head: Message
  results: readonly ToolResult[]
  tokens: number
  isPinned: boolean
}

export const item = (head: Message, results: readonly ToolResult[] = [], isPinned = false): Item => ({
  head,
  results,
  tokens: total([head, ...results], tokensOf),
  isPinned,
})

export function itemsOf(messages: readonly Message[], pinned: ReadonlySet<string>): Item[] {
  const groups: [Message, ToolResult[]][] = []
  for (const message of messages)
    if (message.kind === 'tool_result') groups.at(-1)?.[1].push(message)
    else groups.push([message, []])
  return groups.map(([head, results]) => item(head, results, pinned.has(head.id ?? '')))
}

export const messagesOf = (items: readonly Item[]): Message[] =>
  items.flatMap(({ head, results }) => [head, ...results])

export const sizeOf = (items: readonly Item[]): number => total(items, ({ tokens }) => tokens)

export const callsIn = ({ head }: Item): ToolCall[] => (head.kind === 'assistant' ? callsOf(head.parts) : [])

export const isReply = ({ head }: Item): boolean => head.kind === 'assistant'

export const isStanding = ({ head }: Item): boolean => head.kind === 'notice' && !!head.standing

export function labelOf(item: Item): string {
  const { head } = item
  if (head.kind === 'notice') return head.label ?? `notice: ${head.topic}`
  if (head.kind !== 'assistant') return `your message "${oneLine(textOf(head.content), 60)}"`
  return (
    clip(
      callsIn(item)
        .map((call) => callLabel(call))
        .join('; '),
      120,
    ) || `reply "${oneLine(textOf(head.parts), 60)}"`
  )
}
