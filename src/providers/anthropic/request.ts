/** A prompt as a Messages request, with its cache marks. */
import type { Anthropic } from '@anthropic-ai/sdk'
import type { Content, ReplyPart } from '../../core/content'
import type { AssistantMessage, Message, ToolResult } from '../../core/entry'
import { memoize, memoizeRuns } from '../../core/memoize'
import { type Prompt, providerOf } from '../../core/model'
import { isBlank } from '../../core/text'
import type { Blobs } from '../../core/tool'
import type { Connection } from '../endpoint'
import { base64Of, exchanges, levelFor, MISSING_IMAGE, wireId, wireName } from '../parts'

type Request = Omit<Anthropic.MessageCreateParams, 'stream'> & { stream: boolean }
type Wire = Anthropic.MessageParam
type Block = Anthropic.ContentBlockParam

const LEAST_THINKING_BUDGET = 1024
/** The API refuses an empty message, and an error that says nothing. */
const NOTHING = { type: 'text', text: '(empty)' } as const

const says = (block: Block) => block.type !== 'text' || !isBlank(block.text)
const orNothing = <Item>(blocks: Item[]): (Item | typeof NOTHING)[] => (blocks.length > 0 ? blocks : [NOTHING])

function contentBlock(part: Content, blobs: Blobs): Anthropic.TextBlockParam | Anthropic.ImageBlockParam {
  if (part.type === 'text') return { type: 'text', text: part.text }
  const data = base64Of(part, blobs)
  return data
    ? { type: 'image', source: { type: 'base64', media_type: part.mediaType, data } }
    : { type: 'text', text: MISSING_IMAGE }
}

function replyBlocks(part: ReplyPart): Block[] {
  if (part.type === 'text') return [{ type: 'text', text: part.text }]
  if (part.type === 'call')
    return [{ type: 'tool_use', id: wireId(part.id), name: wireName(part.name), input: part.input }]
  if (part.redacted) return [{ type: 'redacted_thinking', data: part.redacted }]
  return part.signature ? [{ type: 'thinking', thinking: part.text, signature: part.signature }] : []
}

/** A signature is good only with the provider that made it, whose other models skip what they cannot read. */
function assistantBlocks({ parts, model: author }: AssistantMessage, { model }: Connection): Block[] {
  const isOwn = providerOf(author) === providerOf(model.id)
  return parts.filter((part) => isOwn || part.type !== 'thinking').flatMap(replyBlocks)
}

/** An error holds only text, so its images follow it. */
function resultBlocks({ content, callId, isError }: ToolResult, blobs: Blobs): Block[] {
  const blocks = content.map((part) => contentBlock(part, blobs)).filter(says)
  const after = blocks.filter((block) => isError && block.type === 'image')
  const inside = orNothing(blocks.filter((block) => !after.includes(block)))
  const onlyText = inside.length === 1 && inside[0]?.type === 'text' ? inside[0].text : undefined
  const tool_use_id = wireId(callId)
  return [
    { type: 'tool_result', tool_use_id, content: onlyText ?? inside, ...(isError && { is_error: true }) },
    ...after,
  ]
}

function blocksOf(message: Message, connection: Connection): Block[] {
  if (message.kind === 'notice') return [{ type: 'text', text: message.text }]
  if (message.kind === 'assistant') return assistantBlocks(message, connection)
  if (message.kind === 'user') return message.content.map((part) => contentBlock(part, connection.blobs))
  return resultBlocks(message, connection.blobs)
}

const resultsFirst = (a: Block, b: Block) => Number(b.type === 'tool_result') - Number(a.type === 'tool_result')

/** A copy whose last item ends a cached prefix. */
const markLast = <Item>(items: Item[], cache_control: Anthropic.CacheControlEphemeral): Item[] =>
  items.map((item, index) => (index === items.length - 1 ? { ...item, cache_control } : item))

function reasoning(
  { model, effort, thinkingBudget, env }: Connection,
  maxOutput: number,
): Pick<Request, 'thinking' | 'output_config'> {
  const level = levelFor(model, effort)
  const config = level && { output_config: { effort: level } }
  if (thinkingBudget === 0) return { ...config }
  const isOmitted = env.LATIGO_THINKING_DISPLAY === 'omitted'
  if (model.thinking === 'adaptive')
    return { ...config, thinking: { type: 'adaptive', display: isOmitted ? 'omitted' : 'summarized' } }
  const budget = Math.min(Math.max(thinkingBudget ?? 0, LEAST_THINKING_BUDGET), maxOutput - 1)
  return thinkingBudget && budget >= LEAST_THINKING_BUDGET
    ? { ...config, thinking: { type: 'enabled', budget_tokens: budget, ...(isOmitted && { display: 'omitted' }) } }
    : { ...config }
}

export function requestEncoder(connection: Connection): (prompt: Prompt) => Request {
  const encode = memoize((message: Message) => orNothing(blocksOf(message, connection).filter(says)))
  // Five minutes is the default, and some gateways know no `ttl`.
  const mark = { type: 'ephemeral', ...(connection.cacheTtl === '1h' && { ttl: connection.cacheTtl }) } as const
  const replyMessage = memoize((reply: AssistantMessage): Wire => ({ role: 'assistant', content: encode(reply) }))
  const inputBlocks = (run: readonly Message[]) => run.flatMap(encode).sort(resultsFirst)
  const inputMessage = memoizeRuns((run: readonly Message[]): Wire => ({ role: 'user', content: inputBlocks(run) }))
  const toolsOf = memoize((tools: Prompt['tools']) =>
    tools.map(({ name, description, schema }) => ({
      name,
      description,
      input_schema: schema as Anthropic.Tool.InputSchema,
    })),
  )
  return (prompt) => {
    const sides = exchanges(prompt.messages)
    // Marks on the previous request's tail and on this one's: a read looks back only 20 blocks from a mark.
    const isTail = (index: number) => index === sides.length - 1 || index === sides.length - 3
    const messages = sides.map((side, index): Wire => {
      if (!Array.isArray(side)) return replyMessage(side)
      return isTail(index) ? { role: 'user', content: markLast(inputBlocks(side), mark) } : inputMessage(side)
    })
    const tools = toolsOf(prompt.tools)
    return {
      model: connection.model.name,
      max_tokens: prompt.maxOutput,
      ...reasoning(connection, prompt.maxOutput),
      ...(tools.length > 0 && { tools }),
      ...(prompt.system && { system: markLast([{ type: 'text' as const, text: prompt.system }], mark) }),
      messages,
      stream: prompt.stream,
    }
  }
}
