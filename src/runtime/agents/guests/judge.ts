/** Puts what a guest does into its log, and what it asks for through the pipeline of any other call. */
import { isDeepStrictEqual } from 'node:util'
import { GUEST_CALL, outputOf, requestsFor } from '../../../agents/guests/calls'
import { hasEnded, type Step, type Visit } from '../../../agents/guests/visit'
import { type JsonObject, type ToolCall, text, uniqueCallId } from '../../../core/content'
import type { AssistantMessage, Outcome, ToolResult } from '../../../core/entry'
import type { Event } from '../../../core/event'
import { NO_USAGE } from '../../../core/ledger'
import type { Request } from '../../../core/permission'
import { firstVerdict } from '../../../core/step'
import { clip, isBlank } from '../../../core/text'
import { findTool, type Tool, type ToolOutput } from '../../../core/tool'
import type { Turn } from '../../../loop/ports'
import { createScheduler } from '../../../loop/schedule'
import type { Host } from '../../extensions/ports'

const RESULT_LIMIT = 30_000

export const modelOf = ({ self }: Host): string => `acp/${self?.type}`

/** Its cost is logged apart, once it has ended. */
export const replyOf = (host: Host, words: string, ...calls: ToolCall[]): AssistantMessage => ({
  kind: 'assistant',
  model: modelOf(host),
  parts: [...(isBlank(words) ? [] : [text(words)]), ...calls],
  stop: 'end',
  usage: NO_USAGE,
  cost: 0,
})

const callFor = ({ tool, input }: Request): ToolCall => ({
  type: 'call',
  id: uniqueCallId(undefined, () => false),
  name: tool,
  input,
})

interface Proposal {
  words: string
  request: Request
  /** Asked again after any question. */
  obstacle(): string | undefined
  run(callId: string): Promise<ToolOutput>
}

/** `run` is called only if hooks, rules and the user let it be. */
export async function* propose(
  host: Host,
  turn: Turn,
  { words, request, obstacle, run }: Proposal,
): AsyncGenerator<Event, { results: ToolResult[]; reply: AssistantMessage }> {
  function unchanged(input: JsonObject): void {
    if (!isDeepStrictEqual(input, request.input))
      throw new Error('Not run: its input was rewritten, and another program can only be told yes or no.')
  }
  const tool: Tool = {
    name: request.tool,
    description: '',
    schema: {},
    validate(input) {
      unchanged(input)
      return input
    },
    effects() {
      const reason = obstacle()
      if (reason) throw new Error(`Not run: ${reason}.`)
      return [...request.effects]
    },
    run(_, { callId, answer = request.input }) {
      unchanged(answer)
      return run(callId)
    },
  }
  const reply = replyOf(host, words, callFor(request))
  yield turn.append(turn.mask.value(reply))
  // One checkpoint covers the guest's whole run.
  const results = yield* createScheduler({ ...turn, tools: [tool], record: async () => undefined }).run(reply)
  return { reply, results: 'reason' in results ? [] : results }
}

async function resultOf(visit: Visit, call: JsonObject): Promise<{ content: string; isError: boolean }> {
  await visit.finished(call)
  if (!hasEnded(call)) return { content: 'The program had not said how this call ended.', isError: false }
  return { content: outputOf(call), isError: call.status === 'failed' }
}

/** Returns an outcome if a hook or a check ends the turn. */
export async function* takeStep(
  host: Host,
  turn: Turn,
  visit: Visit,
  { words, call, request: asking }: Step,
): AsyncGenerator<Event, Outcome | undefined> {
  // It may have been given a key, which no question, hook or saved rule must hold.
  const requests = requestsFor(turn.mask.value(call), host.gate.folder())
  if (!asking) {
    const calls = requests.map(callFor)
    const decision = { verdict: 'allow', reason: 'the program did not ask' } as const
    yield turn.append(turn.mask.value(replyOf(host, words, ...calls)))
    for (const { id, name } of calls) yield turn.append({ kind: 'tool_start', callId: id, tool: name, decision })
    const { content, isError } = await resultOf(visit, call)
    const shown = [text(clip(turn.mask.value(content), RESULT_LIMIT) || '(no output)')]
    for (const { id } of calls) yield turn.append({ kind: 'tool_result', callId: id, content: shown, isError })
    return undefined
  }

  function obstacle({ tool, effects }: Request): string | undefined {
    if (!asking?.mayAllowOnce) return 'the program offers no single way to allow this call alone'
    if (!(tool === GUEST_CALL ? host.mayUse(tool) : findTool(turn.tools, tool))) return `this agent may not use ${tool}`
    const isUnclear = effects.some(({ kind }) => kind === 'question')
    return isUnclear && host.gate.mode() === 'plan' ? 'plan mode changes nothing' : undefined
  }
  // A question is withdrawn when the program dies.
  const signal = AbortSignal.any([turn.signal, visit.lost])
  for (const [at, request] of requests.entries()) {
    let isAllowed = false
    const step = yield* propose(
      host,
      { ...turn, signal },
      {
        words: at === 0 ? words : '',
        request,
        obstacle: () => obstacle(request),
        async run() {
          isAllowed = true
          if (at < requests.length - 1) return { content: 'Allowed, if the rest of the call is.' }
          asking.answer(true)
          return resultOf(visit, call)
        },
      },
    )
    const verdict = signal.aborted ? undefined : await firstVerdict(turn.checks, { ...step, signal })
    if (verdict && 'reason' in verdict) return verdict
    if (!isAllowed) break
  }
  asking.answer(false)
  return undefined
}
