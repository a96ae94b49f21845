/** Answers `mcp_message` as a server with these tools. */
export const serving =
  (tools: Record<string, (input: any) => string | undefined>) =>
  ({ message: { id, method, params } }: any) => {
    const text = method === 'tools/call' ? tools[params.name]!(params.arguments) : ''
    const results: Record<string, object> = {
      initialize: {
        protocolVersion: '2025-06-18',
        capabilities: { tools: { listChanged: true } },
        serverInfo: { name: 'mine', version: '1' },
      },
      'tools/list': { tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: 'object' } })) },
      'tools/call': { content: [{ type: 'text', text }] },
    }
    return text === undefined ? undefined : { mcp_response: { jsonrpc: '2.0', id, result: results[method] ?? {} } }
  }
