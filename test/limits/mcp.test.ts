// The limits on one message from an MCP server, on each transport.
import { expect, test } from 'bun:test'
import { calling, latigo, mcp, serve, withServers } from '../mcp/helpers'
import { toy } from '../mcp/toy'

const [TOO_LARGE, TOO_DEEP] = [
  'it sent a message of over 50 MB',
  'it sent a message that is nested over 200 levels deep',
]
const EVENTS = { headers: { 'content-type': 'text/event-stream' } }
const MEGABYTE = 'x'.repeat(1e6)
const lists = (depth: number) => '['.repeat(depth) + ']'.repeat(depth)

/** What the tool of that name has in its result, beside the content. */
const EXTRAS: Record<string, () => string> = {
  large: () => `"${MEGABYTE.repeat(51)}"`,
  deep: () => lists(50_000),
  // With the message and its result, 200 levels.
  fitting: () => lists(198),
}

/** The toy's replies as text. `chatty` first sends 60 notifications of a megabyte each. */
function replies() {
  const receive = toy({ tools: ['echo', 'chatty', ...Object.keys(EXTRAS)] })
  const note = JSON.stringify({ jsonrpc: '2.0', method: 'notifications/note', params: { text: MEGABYTE } })
  return (message: any): string[] => {
    const name = message.params?.name
    const sent: string[] = name === 'chatty' ? Array(60).fill(note) : []
    const opening = `"result":{"extra":${EXTRAS[name]?.() ?? 0},`
    receive(message, (reply) => sent.push(JSON.stringify(reply).replace('"result":{', opening)))
    return sent
  }
}

function overHttp(respond: (texts: string[]) => Response, headers = {}) {
  const answer = replies()
  async function fetch(request: Request) {
    if (request.method !== 'POST') return new Response(null, { status: 405 })
    const texts = answer(await request.json())
    return texts.length > 0 ? respond(texts) : new Response(null, { status: 204 })
  }
  return { url: serve({ fetch }), headers }
}

const asJson = (texts: string[]) => new Response(texts.at(-1), { headers: { 'content-type': 'application/json' } })
const asEvents = (end: string) => (texts: string[]) =>
  new Response(texts.map((text) => `data: ${text}${end}${end}`).join(''), EVENTS)

function overSse() {
  const answer = replies()
  let stream: ReadableStreamDefaultController
  async function fetch(request: Request) {
    if (request.method === 'POST') {
      for (const text of answer(await request.json())) stream.enqueue(`data: ${text}\n\n`)
      return new Response(null, { status: 202 })
    }
    function start(opened: ReadableStreamDefaultController) {
      stream = opened
      stream.enqueue('event: endpoint\ndata: /post\n\n')
    }
    return new Response(new ReadableStream({ start }), EVENTS)
  }
  return { type: 'sse', url: serve({ fetch, idleTimeout: 0 }) }
}

function overWebSocket() {
  const answer = replies()
  const url = serve({
    fetch: (request: Request, server: any) => void server.upgrade(request),
    websocket: {
      backpressureLimit: 1e8,
      message(socket: any, data: string) {
        for (const text of answer(JSON.parse(data))) socket.send(text)
      },
    },
  })
  return { url: url.replace('http', 'ws') }
}

const SERVERS: Record<string, () => object> = {
  JSON: () => overHttp(asJson),
  'JSON, with a key of its own': () => overHttp(asJson, { Authorization: 'Bearer abc' }),
  'a stream for each call': () => overHttp(asEvents('\r\n')),
  'one stream for all calls': overSse,
  'a WebSocket': overWebSocket,
}

test.each(Object.keys(SERVERS))(
  'a message past a limit fails its call, and the next call connects again: %s',
  async (kind) => {
    const calls = ['large', 'deep', 'fitting', 'chatty'].map((name) => mcp(name))
    const { texts } = await calling({ toy: SERVERS[kind]!() }, calls)
    expect(texts.map((text) => text.replace(/<.*?>/g, ''))).toEqual([
      `MCP server toy: ${TOO_LARGE}`,
      `MCP server toy: ${TOO_DEEP}`,
      'fitting got {}',
      'chatty got {}',
    ])
  },
  120_000,
)

test('a deep answer to the handshake is refused too', async () => {
  const url = serve({ fetch: () => asJson([`{"jsonrpc":"2.0","id":0,"result":{"a":${lists(50_000)}}}`]) })
  expect((await latigo(await withServers({ toy: { url } }), ['mcp', 'list'])).stdout).toContain(TOO_DEEP)
})
