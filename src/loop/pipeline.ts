/** The one path of a tool call: find, validate, decide, run, mask, cap. The scheduler logs around it. */

import { type Content, isTooDeepJson, type JsonObject, TOOL_SEARCH, type ToolCall, text, textOf } from '../core/content'
import { errorResult, type ToolResult } from '../core/entry'
import { messageOf } from '../core/errors'
import { TOO_DEEP } from '../core/nesting'
import type { Effect, Ruling } from '../core/permission'
import { clip, headAndTail, isBlank } from '../core/text'
import { type Blobs, findTool, type Tool, type ToolOutput } from '../core/tool'
import type { Turn } from './ports'

const RESULT_LIMIT = 30_000

/** A call that is understood and judged, and has not touched anything. */
export interface Plan {
  call: ToolCall
  tool: Tool
  input: unknown
  effects: Effect[]
  ruling: Ruling
  /** The user's reply, if the call is a question. */
  answer?: JsonObject | undefined
  /** Added to the result. */
  note?: string
}

export interface Finished {
  result: ToolResult
  details?: unknown
  /** How long the tool ran. */
  ms?: number
}

export const refuse = (call: ToolCall, message: string): Finished => ({
  result: errorResult(call.id, `<tool_use_error>${clip(message, RESULT_LIMIT)}</tool_use_error>`),
})

export function plan(turn: Turn, call: ToolCall): Plan | Finished {
  const tool = findTool(turn.tools, call.name)
  if (!tool) {
    const names = turn.conversation.epoch?.tools.map(({ name }) => name) ?? []
    const more = names.includes(TOOL_SEARCH) ? ` ${TOOL_SEARCH} finds the deferred ones.` : ''
    return refuse(call, `There is no tool named "${call.name}". The tools are: ${names.join(', ') || 'none'}.${more}`)
  }
  if (call.malformed && isTooDeepJson(call.raw ?? '')) return refuse(call, `Not run: the arguments are ${TOO_DEEP}.`)
  if (call.malformed)
    return refuse(
      call,
      `Not run: the arguments are not a complete JSON object, so your output was probably cut off. They ended with: ${call.raw?.slice(-80)}\nSend the call again, in smaller pieces if it was large.`,
    )
  try {
    if (tool.unwrap) return plan(turn, { ...call, ...tool.unwrap(call.input) })
    const input = tool.validate(call.input)
    const effects = tool.effects(input, turn.toolContext(call.id))
    return { call, tool, input, effects, ruling: turn.decide({ tool: tool.name, input: call.input, effects }) }
  } catch (error) {
    return refuse(call, messageOf(error))
  }
}

/** Never rejects: a tool's problem is a result for the model. */
export async function execute(
  turn: Turn,
  { call, tool, input, answer, note }: Plan,
  signal = turn.signal,
): Promise<Finished> {
  const context = { ...turn.toolContext(call.id), answer, signal }
  const startedAt = performance.now()
  let output: ToolOutput
  try {
    output = await tool.run(input, context)
  } catch (error) {
    return refuse(call, signal.aborted ? 'This call was interrupted before it finished.' : messageOf(error))
  }
  const { content, details, isError = false, ...rest } = output
  const parts = shown(turn, tool, typeof content === 'string' ? [text(content)] : content, context.blobs)
  return {
    result: { kind: 'tool_result', callId: call.id, content: note ? [...parts, text(note)] : parts, isError, ...rest },
    details,
    ms: performance.now() - startedAt,
  }
}

/** What the model gets of an output. Keys are masked ahead of the cap, which could cut one in two, and saves the whole. */
export const shown = ({ mask }: Turn, tool: Tool, content: Content[], blobs: Blobs): Content[] =>
  capped(mask.value(content), tool.resultLimit ?? RESULT_LIMIT, blobs)

function capped(content: Content[], limit: number, blobs: Blobs): Content[] {
  const parts = content.filter((part) => part.type !== 'text' || !isBlank(part.text))
  if (parts.length === 0) return [text('(no output)')]
  const whole = textOf(parts)
  if (whole.length <= limit) return parts
  let rest: string
  try {
    rest = `The whole result is in ${blobs.path(blobs.save(whole))}`
  } catch (error) {
    rest = `They could not be saved: ${messageOf(error)}`
  }
  const shown = headAndTail(
    whole.slice(0, limit / 2),
    `About ${whole.length - limit} characters omitted. ${rest}`,
    whole.slice(-limit / 2),
  )
  return [text(shown), ...parts.filter((part) => part.type === 'image')]
}
