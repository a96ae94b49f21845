/** Reads a reply from its chunks. */
import type { GenerateContentResponse, GenerateContentResponseUsageMetadata, Part } from '@google/genai/web'
import { type ReplyPart, type ToolCall, uniqueCallId } from '../../core/content'
import type { CallReady, Delta, Usage } from '../../core/model'
import { type Tally, toolCall } from '../parts'
import { extend, partsFromRun, type Run } from './signatures'

export interface Finished {
  parts: ReplyPart[]
  reason: string
  /** The prompt was refused, and `reason` is why. */
  isBlocked: boolean
}

/** The prompt's count includes the cached tokens, and the reply's leaves out the thoughts. */
function usageOf(counts: GenerateContentResponseUsageMetadata): Usage {
  const cacheRead = counts.cachedContentTokenCount ?? 0
  return {
    input: Math.max((counts.promptTokenCount ?? 0) - cacheRead, 0) + (counts.toolUsePromptTokenCount ?? 0),
    output: (counts.candidatesTokenCount ?? 0) + (counts.thoughtsTokenCount ?? 0),
    cacheRead,
    cacheWrite: 0,
  }
}

/** Undefined if the chunks end with no finish reason, which the SDK lets pass in silence. */
export async function* readReply(
  chunks: AsyncIterable<GenerateContentResponse> | Iterable<GenerateContentResponse>,
  usedCallIds: ReadonlySet<string>,
  spent: Tally,
  onFinish: () => void,
): AsyncGenerator<Delta | CallReady, Finished | undefined> {
  const items: (Run | ToolCall)[] = []
  const isTaken = (id: string) => usedCallIds.has(id) || items.some((item) => item.type === 'call' && item.id === id)
  let counts: GenerateContentResponseUsageMetadata = {}
  let end: Omit<Finished, 'parts'> | undefined

  function* absorb(part: Part): Generator<Delta | CallReady> {
    const { functionCall, thoughtSignature, text } = part
    if (functionCall) {
      const args: unknown = functionCall.args ?? {}
      const json = typeof args === 'string' ? args : JSON.stringify(args)
      const call = toolCall(uniqueCallId(functionCall.id, isTaken), functionCall.name ?? '', json)
      if (thoughtSignature) call.replay = { thoughtSignature }
      yield { kind: 'delta', type: 'call', index: items.push(call) - 1, id: call.id, name: call.name, text: json }
      yield { kind: 'call_ready', call }
    } else if (text || thoughtSignature) {
      const [type, last] = [part.thought ? 'thinking' : 'text', items.at(-1)] as const
      const run: Run = last?.type === type ? last : { type, text: '', signed: [] }
      if (run !== last) items.push(run)
      extend(run, part)
      if (text) yield { kind: 'delta', type, index: items.length - 1, text }
    }
  }

  try {
    // Only fields are read: the SDK's getters write warnings to the console.
    for await (const { candidates, promptFeedback, usageMetadata } of chunks) {
      // The counts are running totals, and a chunk may leave some out.
      counts = { ...counts, ...usageMetadata }
      spent.usage = usageOf(counts)
      const { content, finishReason } = candidates?.[0] ?? {}
      for (const part of content?.parts ?? []) yield* absorb(part)
      const reason = promptFeedback?.blockReason ?? finishReason
      if (!reason || reason === 'FINISH_REASON_UNSPECIFIED') continue
      end = { reason, isBlocked: !!promptFeedback?.blockReason }
      onFinish()
    }
  } catch (error) {
    // What may follow the finish reason is not worth a second request.
    if (!end) throw error
  }
  return (
    end && { ...end, parts: items.flatMap<ReplyPart>((item) => (item.type === 'call' ? item : partsFromRun(item))) }
  )
}
