/** An MCP server on loopback. It runs in the benchmark's process, so that its own cost does not count as Latigo's. */
import type { JsonObject } from '../../../src/core/content'

interface Asked {
  id?: number | string
  method: string
  params?: { protocolVersion?: string; name?: string; arguments?: { query?: string } }
}

export const toolName = (tool: number) => `look_up_${tool}`

export const answerOf = (name: string | undefined, query: string | undefined) => `${name} found ${query}.`

const definition = (tool: number) => ({
  name: toolName(tool),
  description: `Finds the records of kind ${tool} that match a query. ${'It changes nothing, and may be called again. '.repeat(5)}`,
  inputSchema: {
    type: 'object',
    properties: {
      query: { type: 'string', description: 'The words to look for' },
      limit: { type: 'integer', description: 'How many records to return' },
      order: { enum: ['newest', 'oldest'], description: 'Which come first' },
    },
    required: ['query'],
  },
})

export function startToolServer(tools: number, signal: AbortSignal): string {
  function resultOf({ method, params }: Asked): JsonObject | undefined {
    if (method === 'tools/list') return { tools: Array.from({ length: tools }, (_, tool) => definition(tool)) }
    if (method === 'tools/call')
      return { content: [{ type: 'text', text: answerOf(params?.name, params?.arguments?.query) }] }
    if (method !== 'initialize') return undefined
    const serverInfo = { name: 'records', version: '1' }
    return { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo }
  }
  const server = Bun.serve({
    hostname: '127.0.0.1',
    port: 0,
    async fetch(request) {
      if (request.method !== 'POST') return new Response(null, { status: 405 })
      const asked = (await request.json()) as Asked
      if (asked.id === undefined) return new Response(null, { status: 202 })
      const result = resultOf(asked)
      const error = { code: -32601, message: 'Method not found' }
      return Response.json({ jsonrpc: '2.0', id: asked.id, ...(result ? { result } : { error }) })
    },
  })
  signal.addEventListener('abort', () => server.stop(true))
  return server.url.href
}
