/**
 * A scripted model on loopback. The tests' fake server judges every request, which takes time;
 * this one answers at once, so that the time between a reply and the next request is all the agent's.
 */
import { gunzipSync } from 'node:zlib'
import type { JsonObject } from '../../src/core/content'

export interface Call {
  name: string
  input: JsonObject
}

export interface ModelRequest {
  receivedAt: number
  bytes: number
  messages: unknown[]
}

/** Text ends the turn. */
type Reply = Call | string
/** Text that comes piece by piece, which only the Messages protocol is given here. */
type Streamed = AsyncIterable<string>
/** Text after thinking, also for the Messages protocol alone. */
interface Thought {
  thinking: string
  text: string
}
/** A `Response` is sent as it is. */
export type Answer = (request: ModelRequest) => Reply | Promise<Reply> | Streamed | Thought | Response
type Event = JsonObject & { type: string }

/** Low and constant, so that no agent compacts. */
const USAGE = { input_tokens: 5000, output_tokens: 20 }

const newId = (prefix: string) => `${prefix}_${crypto.randomUUID().replaceAll('-', '')}`

function messagesEvents(reply: Reply, model: unknown, usage = USAGE): Event[] {
  const isText = typeof reply === 'string'
  const message = {
    id: newId('msg'),
    type: 'message',
    role: 'assistant',
    model,
    content: [],
    stop_reason: null,
    stop_sequence: null,
    usage,
  }
  const block = isText
    ? { type: 'text', text: '' }
    : { type: 'tool_use', id: newId('toolu'), name: reply.name, input: {} }
  const delta = isText
    ? { type: 'text_delta', text: reply }
    : { type: 'input_json_delta', partial_json: JSON.stringify(reply.input) }
  return [
    { type: 'message_start', message },
    { type: 'content_block_start', index: 0, content_block: block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: isText ? 'end_turn' : 'tool_use' }, usage },
    { type: 'message_stop' },
  ]
}

function thoughtEvents({ thinking, text }: Thought, model: unknown): Event[] {
  const [start, ...rest] = messagesEvents(text, model)
  return [
    ...(start ? [start] : []),
    { type: 'content_block_start', index: 0, content_block: { type: 'thinking', thinking: '', signature: '' } },
    { type: 'content_block_delta', index: 0, delta: { type: 'thinking_delta', thinking } },
    { type: 'content_block_delta', index: 0, delta: { type: 'signature_delta', signature: 'signed' } },
    { type: 'content_block_stop', index: 0 },
    ...rest.map((event) => ('index' in event ? { ...event, index: 1 } : event)),
  ]
}

function responsesEvents(reply: Reply): Event[] {
  const id = newId('resp')
  const item =
    typeof reply === 'string'
      ? { type: 'message', id: newId('msg'), role: 'assistant', content: [{ type: 'output_text', text: reply }] }
      : {
          type: 'function_call',
          id: newId('fc'),
          call_id: newId('call'),
          name: reply.name,
          arguments: JSON.stringify(reply.input),
        }
  const usage = { ...USAGE, total_tokens: USAGE.input_tokens + USAGE.output_tokens }
  return [
    { type: 'response.created', response: { id } },
    { type: 'response.output_item.done', output_index: 0, item },
    { type: 'response.completed', response: { id, status: 'completed', output: [item], usage } },
  ]
}

const PROTOCOLS: Record<string, typeof messagesEvents> = {
  '/v1/messages': messagesEvents,
  '/v1/responses': responsesEvents,
}

const encoded = (event: Event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`

/** A reply in the Messages protocol that counts the request's tokens, so that a long session is compacted. */
export const counted = (reply: Reply, { bytes }: ModelRequest): Response =>
  new Response(
    messagesEvents(reply, 'scripted', { ...USAGE, input_tokens: Math.ceil(bytes / 4) })
      .map(encoded)
      .join(''),
    { headers: { 'content-type': 'text/event-stream' } },
  )

async function* streamed(pieces: Streamed, model: unknown) {
  for (const event of messagesEvents('', model)) {
    if (event.type !== 'content_block_delta') yield encoded(event)
    else for await (const text of pieces) yield encoded({ ...event, delta: { type: 'text_delta', text } })
  }
}

/** `answer` gets the requests that offer tools. The others ask for the like of a title. */
export function startModel(answer: Answer) {
  const server = Bun.serve({
    hostname: '127.0.0.1',
    port: 0,
    idleTimeout: 0,
    async fetch(request) {
      const eventsFor = PROTOCOLS[new URL(request.url).pathname]
      if (!eventsFor || request.method !== 'POST') return new Response(null, { status: 404 })
      const sent = await request.bytes()
      const receivedAt = performance.now()
      const plain = request.headers.get('content-encoding') === 'gzip' ? gunzipSync(sent) : sent
      const body: { model?: string; tools?: unknown[]; messages?: unknown[]; input?: unknown[] } = JSON.parse(
        new TextDecoder().decode(plain),
      )
      const messages = body.messages ?? body.input ?? []
      const reply = body.tools?.length ? await answer({ receivedAt, bytes: plain.length, messages }) : 'Scripted work'
      if (reply instanceof Response) return reply
      const stream =
        typeof reply === 'object' && Symbol.asyncIterator in reply
          ? streamed(reply, body.model)
          : (typeof reply === 'object' && 'thinking' in reply
              ? thoughtEvents(reply, body.model)
              : eventsFor(reply, body.model)
            )
              .map(encoded)
              .join('')
      return new Response(stream, { headers: { 'content-type': 'text/event-stream' } })
    },
  })
  return { url: server.url.origin, stop: () => server.stop(true) }
}
