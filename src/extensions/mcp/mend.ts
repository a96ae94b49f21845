/** Sits between a transport and the library, where one flaw in a reply would otherwise cost far more than itself. */
import {
  INTERNAL_ERROR,
  isJSONRPCRequest,
  isJSONRPCResponse,
  specTypeSchemas,
  type Transport,
} from '@modelcontextprotocol/client'
import { isObject, type JsonObject, objectOf } from '../../core/content'

/** The library refuses a whole list for one tool that is off the specification. */
function mendedTool(tool: unknown, note: (text: string) => void): JsonObject[] {
  const { name, description, inputSchema: given, _meta } = objectOf(tool)
  const inputSchema = isObject(given) ? { type: 'object', ...given } : (given ?? { type: 'object' })
  // Nothing else is used. The model reads a result as it comes, so an output schema could only get in the way.
  const kept = {
    name,
    inputSchema,
    ...(typeof description === 'string' && { description }),
    ...(isObject(_meta) && { _meta }),
  }
  const [issue] = specTypeSchemas.Tool['~standard'].validate(kept).issues ?? []
  if (!issue) return [kept]
  note(`its tool ${JSON.stringify(name)} was skipped: ${issue.path?.join('.')} is not valid (${issue.message})`)
  return []
}

/** For a transport that is connected. */
export function mendReplies(transport: Transport, isModern: boolean, note: (text: string) => void): void {
  const [send, deliver] = [transport.send.bind(transport), transport.onmessage]
  const awaited = new Map<unknown, string>()

  transport.send = (message, options) => {
    if (!isJSONRPCRequest(message) || options?.onRequestStreamEnd) return send(message, options)
    const { id, method } = message
    awaited.set(id, method)
    // Or a call to a server that died would wait out its whole time limit.
    const error = { code: INTERNAL_ERROR, message: 'it closed the connection before it answered' }
    const onRequestStreamEnd = () => awaited.delete(id) && deliver?.({ jsonrpc: '2.0', id, error })
    return send(message, { ...options, onRequestStreamEnd })
  }

  transport.onmessage = (message, extra) => {
    const method = isJSONRPCResponse(message) ? awaited.get(message.id) : undefined
    if (method && 'id' in message) awaited.delete(message.id)
    if (method && 'result' in message) {
      const result: JsonObject = message.result
      // The specification has clients assume this.
      if (isModern) result.resultType ??= 'complete'
      if (method === 'tools/list' && Array.isArray(result.tools))
        result.tools = result.tools.flatMap((tool) => mendedTool(tool, note))
    }
    deliver?.(message, extra)
  }
}
