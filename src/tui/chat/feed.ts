/** Turns events into blocks, each printed once. The live conversation, a resumed one and the transcript all go through it. */
import { AGENT_TOOL, type AgentInfo, type WorkflowProgress } from '../../core/agent'
import { callsOf } from '../../core/content'
import type { AssistantMessage, Entry, ToolResult } from '../../core/entry'
import type { Event } from '../../core/event'
import type { Delta } from '../../core/model'
import { isBlank } from '../../core/text'
import type { Todo } from '../../core/tool'
import { watchWaking } from '../../core/waking'
import { markdown } from '../markdown'
import { remark } from '../remark'
import { BLANK, type Drawing } from '../text/line'
import { type Call, callHeading, commandOf, gistOf, outcomeLines, type Viewing } from './calls'
import { noteOn } from './notes'
import { type Streaming, streamPart, thought } from './reply'
import { scriptDrawing } from './script'

export interface Feed {
  take(event: Event): void
  /** Prints a call with all that it would do, ahead of the question about it. */
  present(callId: string, detail: Drawing): void
  /** `callId` is for the heading of a call that is not this feed's own. */
  print(drawing: Drawing, callId?: string): void
  /** Adds to a run of one-line blocks, or begins one. */
  printBrief(drawing: Drawing): void
  streaming(): Streaming | undefined
  /** Those that have started and have no result yet. */
  running(): [string, Call][]
  /** What the log does not show yet: the text of the reply so far, and the calls that have no result. */
  unfinished(): { said: Delta[]; calls: [string, Call][] }
  /** Whether the call's heading is the last thing printed. */
  endsWith(callId: string): boolean
}

export function createFeed(output: (drawing: Drawing) => void, viewing: Viewing, isLive: boolean): Feed {
  const calls = new Map<string, Call>()
  const wakingOf = watchWaking()
  const presented = new Set<string>()
  /** The parts of the streaming reply, by their index. */
  const said = new Map<number, Delta>()
  let part: Streaming | undefined
  let hasStreamed = false
  let todos: readonly Todo[] = []
  /** The call whose heading is the last thing printed, or `brief` after a call of one line. */
  let last: string | undefined

  function print(drawing: Drawing, what?: string): void {
    last = what
    output(drawing)
  }

  function endPart(): void {
    part?.end()
    part = undefined
  }

  function stream(delta: Delta): void {
    if (part?.index !== delta.index) endPart()
    part ??= streamPart(delta, print, viewing)
    part.add(delta.text)
    if (delta.type !== 'call')
      said.set(delta.index, { ...delta, text: (said.get(delta.index)?.text ?? '') + delta.text })
    hasStreamed ||= delta.type === 'text'
  }

  function reply({ parts }: AssistantMessage): void {
    for (const each of hasStreamed ? [] : parts) {
      if (each.type === 'call' || isBlank(each.text)) continue
      if (each.type === 'text') print((width) => [BLANK, ...markdown(each.text)(width)])
      else if (!isLive) print(thought(each.text, viewing))
    }
    hasStreamed = false
    for (const { id, name, input } of callsOf(parts)) calls.set(id, { name, input, changes: [] })
  }

  function delegate({ callId = '', parent, isBackground }: AgentInfo): void {
    const call = calls.get(callId)
    if (call?.name === AGENT_TOOL && !parent && !isBackground) call.isDelegated = true
  }

  /** Its bars stand for the call, and then its closing line, unless the result has a problem to tell of. */
  function follow({ callId, ending }: WorkflowProgress): void {
    const call = calls.get(callId)
    if (call) call.isDelegated = !ending || ending.status === 'completed'
  }

  function present(callId: string, detail: Drawing): void {
    const call = calls.get(callId)
    if (call) print((width) => [BLANK, ...callHeading(call, 'accent', width, viewing), ...detail(width)], callId)
    else print(detail)
    presented.add(callId)
  }

  function finish(result: ToolResult, time: string): void {
    const { callId, isError, view, state } = result
    const call = calls.get(callId) ?? { name: 'Tool', input: {}, changes: [] }
    const outcome = {
      result,
      ms: Date.parse(time) - (call.startedAt ?? Infinity),
      wasShown: presented.delete(callId),
      earlierTodos: todos,
    }
    const isBrief = !isError && !view && !state?.todos && commandOf(call) === undefined && !viewing.isFull
    const [hasHeading, follows] = [last === callId, last === 'brief' && isBrief]
    const heading: Drawing = (width) =>
      callHeading(call, isError ? 'error' : 'success', width, viewing, gistOf(call, result))
    if (!call.isDelegated)
      print(
        (width) => [
          ...(hasHeading ? [] : [...(follows ? [] : [BLANK]), ...heading(width)]),
          ...outcomeLines(call, outcome, width, viewing),
        ],
        isBrief && !hasHeading ? 'brief' : undefined,
      )
    todos = state?.todos ?? todos
    calls.delete(callId)
  }

  function take(event: Event): void {
    const call = 'callId' in event ? calls.get(event.callId ?? '') : undefined
    if (['assistant', 'request', 'retry', 'turn_end'].includes(event.kind)) {
      endPart()
      said.clear()
    }
    const cause = wakingOf(event)
    if (cause) print(remark(`↻ Woken by ${cause}`))
    if (event.kind === 'delta') stream(event)
    else if (event.kind === 'agent_start') delegate(event.agent)
    else if (event.kind === 'workflow') follow(event.progress)
    else if (event.kind === 'preview' && !presented.has(event.callId)) present(event.callId, scriptDrawing(event.view))
    else if (event.kind === 'assistant') reply(event)
    else if (event.kind === 'tool_result') finish(event, event.time)
    else if (event.kind === 'changes') call?.changes.push(event)
    else if (event.kind === 'tool_start' && call)
      Object.assign(call, { startedAt: Date.parse(event.time), isDenied: event.decision.verdict === 'deny' })
    else if (event.kind === 'request' && hasStreamed) print(remark('That reply was cut off, and starts again:'))
    if (event.kind === 'request' || event.kind === 'turn_end') hasStreamed = false
    const note = noteOn(event, viewing, isLive)
    if (note) print(note)
  }

  return {
    take,
    print,
    printBrief(drawing) {
      const lead = last === 'brief' ? [] : [BLANK]
      print((width) => [...lead, ...drawing(width)], 'brief')
    },
    present,
    streaming: () => part,
    unfinished: () => ({ said: [...said.values()], calls: [...calls] }),
    endsWith: (callId) => last === callId,
    running: () => [...calls].filter(([, { startedAt, isDelegated }]) => startedAt !== undefined && !isDelegated),
  }
}

/** Stored entries, oldest first, as one drawing. */
export function replay(entries: readonly Entry[], viewing: Viewing): Drawing {
  const drawings: Drawing[] = []
  const feed = createFeed((drawing) => drawings.push(drawing), viewing, false)
  for (const entry of entries) feed.take(entry)
  return (width) => drawings.flatMap((drawing) => drawing(width))
}
