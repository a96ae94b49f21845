/** Custom tools, and the little of MCP that serves them. */
/** @import * as Api from './types/index.mjs' */
/** @import { McpRequest } from './wire.mjs' */
import { messageOf } from './errors.mjs'
import { jsonSchemaOf, parserOf } from './schema.mjs'

const METHOD_NOT_FOUND = -32601

/** @type {typeof Api.tool} */
export function tool(name, description, schema, handler) {
  const inputSchema = jsonSchemaOf(schema, `the tool ${name}`)
  if (inputSchema.type !== 'object') throw new TypeError(`The schema of the tool ${name} must have the type "object".`)
  const parse = parserOf(schema)
  return {
    name,
    description,
    inputSchema,
    call: async (input, context) => handler(/** @type {Parameters<typeof handler>[0]} */ (await parse(input)), context),
  }
}

/** @type {typeof Api.createSdkMcpServer} */
export function createSdkMcpServer({ name, tools }) {
  const twin = tools.find((each, index) => tools.findIndex((other) => other.name === each.name) !== index)
  if (twin) throw new TypeError(`The server ${name} has two tools named ${twin.name}.`)
  return { type: 'sdk', name, tools }
}

/** @type {(server: Api.SdkMcpServer, params: McpRequest['params'], signal: AbortSignal) => Promise<Api.ToolResult>} */
async function call({ tools }, params, signal) {
  try {
    const called = tools.find(({ name }) => name === params?.name)
    if (!called) throw new Error(`There is no tool ${params?.name}.`)
    const result = await called.call(params?.arguments ?? {}, { signal })
    if (typeof result === 'string') return { content: [{ type: 'text', text: result }] }
    if (Array.isArray(result?.content)) return result
    throw new Error('The tool ran, but returned neither a string nor { content }.')
  } catch (error) {
    return { content: [{ type: 'text', text: messageOf(error) }], isError: true }
  }
}

/** @type {(server: Api.SdkMcpServer) => (message: McpRequest, signal: AbortSignal) => Promise<object>} */
export function mcpResponder(server) {
  /** @type {Map<unknown, AbortController>} */
  const running = new Map()

  return async ({ id = 0, method, params }, signal) => {
    const reply = (/** @type {unknown} */ result) => ({ jsonrpc: '2.0', id, result })
    if (method === 'notifications/cancelled') running.get(params?.requestId)?.abort()
    if (method === 'ping' || method.startsWith('notifications/')) return reply({})
    if (method === 'initialize') {
      const serverInfo = { name: server.name, version: '1.0.0' }
      return reply({ protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo })
    }
    if (method === 'tools/list') {
      // A program's own tools are few and meant to be used, so the model need not search for them.
      const _meta = { 'anthropic/alwaysLoad': true }
      return reply({ tools: server.tools.map(({ call: _, ...described }) => ({ ...described, _meta })) })
    }
    if (method !== 'tools/call')
      return { jsonrpc: '2.0', id, error: { code: METHOD_NOT_FOUND, message: `There is no method ${method}.` } }

    const controller = new AbortController()
    signal.addEventListener('abort', () => controller.abort())
    running.set(id, controller)
    return reply(await call(server, params, controller.signal).finally(() => running.delete(id)))
  }
}
