/** Reads a reply as servers really send it, which is looser than the SDK's types say. */
import type { OpenAI } from 'openai'
import { type JsonObject, lookUp, type ReplyPart, type Thinking, text, uniqueCallId } from '../../core/content'
import type { CallReady, Delta, Reply, StopReason, Usage } from '../../core/model'
import { isWorthKeeping, type Tally } from '../parts'
import { argumentsOf, type CallPiece, continued, type Draft, finish } from './calls'
import { mergeDetails, wellFormedDetails } from './details'
import { throwIfError } from './errors'

interface Piece {
  content?: string | null
  refusal?: string | null
  reasoning_content?: string | null
  reasoning?: string | null
  reasoning_details?: unknown
  tool_calls?: CallPiece[] | null
}

type Counts = Partial<OpenAI.CompletionUsage> & { prompt_cache_hit_tokens?: number }

interface Chunk {
  choices?: { delta?: Piece; finish_reason?: string | null; usage?: Counts }[]
  usage?: Counts | null | undefined
}

const REASONING_FIELDS = ['reasoning_content', 'reasoning'] as const
/** Servers have many words for a good end, so only the bad ones are listed. */
const STOPS: Record<string, StopReason> = {
  length: 'output_cap',
  content_filter: 'refusal',
  error: 'other',
  abort: 'other',
  insufficient_system_resource: 'other',
}
const [THINKING_INDEX, TEXT_INDEX, FIRST_CALL_INDEX] = [0, 1, 2]

/** A whole completion as the one chunk that would have streamed it. */
export function chunksOf(completion: OpenAI.ChatCompletion | undefined): Chunk[] | undefined {
  const choice = completion?.choices?.[0]
  throwIfError(choice)
  if (!choice?.message) return undefined
  const tool_calls = choice.message.tool_calls?.map((call, index) => ({ ...call, index })) ?? null
  const delta = { ...choice.message, tool_calls }
  return [{ usage: completion?.usage, choices: [{ delta, finish_reason: choice.finish_reason || 'stop' }] }]
}

function usageOf(counts: Counts): Usage {
  const cacheRead = counts.prompt_tokens_details?.cached_tokens ?? counts.prompt_cache_hit_tokens ?? 0
  const cacheWrite = counts.prompt_tokens_details?.cache_write_tokens ?? 0
  return {
    input: Math.max((counts.prompt_tokens ?? 0) - cacheRead - cacheWrite, 0),
    output: counts.completion_tokens ?? 0,
    cacheRead,
    cacheWrite,
  }
}

/** Some servers leave a model's thinking inside its text. */
function splitThinking(content: string): ReplyPart[] {
  const [, thought, rest = content] = /^\s*<think>(.*?)<\/think>\s*(.*)$/s.exec(content) ?? []
  return [...(thought?.trim() ? [{ type: 'thinking' as const, text: thought }] : []), text(rest)]
}

/** Undefined if the chunks end with no finish reason, which the SDK lets pass in silence. */
export async function* readReply(
  chunks: AsyncIterable<Chunk> | Iterable<Chunk>,
  usedCallIds: ReadonlySet<string>,
  spent: Tally,
): AsyncGenerator<Delta | CallReady, Reply | undefined> {
  const drafts: Draft[] = []
  const details: JsonObject[] = []
  const thinking: Thinking = { type: 'thinking', text: '' }
  let content = ''
  let reason: string | undefined

  function* absorbCall(piece: CallPiece): Generator<Delta | CallReady> {
    let draft = continued(drafts, piece)
    if (!draft) {
      // Nothing marks the end of a call but the start of the next.
      const previous = drafts.at(-1)
      if (previous) {
        previous.call = finish(previous)
        yield { kind: 'call_ready', call: previous.call }
      }
      const id = uniqueCallId(
        piece.id,
        (offered) => usedCallIds.has(offered) || drafts.some((other) => other.id === offered),
      )
      draft = { opening: piece, id, name: '', json: '' }
      drafts.push(draft)
    }
    const json = argumentsOf(piece)
    draft.name ||= piece.function?.name ?? ''
    draft.json += json
    if (piece.extra_content) draft.replay = { extra_content: piece.extra_content }
    draft.call = undefined
    yield {
      kind: 'delta',
      type: 'call',
      index: FIRST_CALL_INDEX + drafts.indexOf(draft),
      id: draft.id,
      name: draft.name,
      text: json,
    }
  }

  try {
    for await (const chunk of chunks) {
      const choice = chunk.choices?.[0]
      const piece = choice?.delta ?? {}
      const counts = chunk.usage ?? choice?.usage
      if (counts) spent.usage = usageOf(counts)
      throwIfError(choice)
      reason = choice?.finish_reason || reason

      const field = REASONING_FIELDS.find((name) => piece[name])
      const detailed = mergeDetails(details, piece.reasoning_details)
      const [thought, said] = [field ? piece[field] : detailed, piece.content || piece.refusal]
      if (field) thinking.field = field
      if (thought) {
        thinking.text += thought
        yield { kind: 'delta', type: 'thinking', index: THINKING_INDEX, text: thought }
      }
      if (said) {
        content += said
        yield { kind: 'delta', type: 'text', index: TEXT_INDEX, text: said }
      }
      for (const call of piece.tool_calls ?? []) yield* absorbCall(call)
    }
  } catch (error) {
    // Only the usage can follow the finish reason, and that is not worth a second request.
    if (!reason) throw error
  }
  if (!reason) return undefined
  if (details.length > 0) thinking.replay = { reasoning_details: wellFormedDetails(details) }
  const thoughts = thinking.text || thinking.replay ? [{ ...thinking, text: thinking.text.toWellFormed() }] : []
  const parts = [...thoughts, ...splitThinking(content), ...drafts.map(finish)].filter(isWorthKeeping)
  return { kind: 'reply', parts, stop: lookUp(STOPS, reason) ?? 'end', stopDetail: reason, usage: spent.usage }
}
