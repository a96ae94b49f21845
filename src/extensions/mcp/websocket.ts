/** One message a frame, under the subprotocol `mcp`. The library has no such transport. */
import { deserializeMessage, type Transport } from '@modelcontextprotocol/client'
import { MAX_MESSAGE, type Refuse, TOO_LARGE } from './limits'

export function webSocketTransport(url: string, headers: Record<string, string>, refuse: Refuse): Transport {
  let socket: WebSocket | undefined
  const transport: Transport = {
    start: () =>
      new Promise((resolve, reject) => {
        socket = new WebSocket(url, { protocols: ['mcp'], headers })
        socket.onopen = () => resolve()
        socket.onclose = ({ reason }) => {
          reject(new Error(`its WebSocket did not open${reason && `: ${reason}`}`))
          transport.onclose?.()
        }
        socket.onmessage = ({ data }) => {
          if (data.length > MAX_MESSAGE) return refuse(TOO_LARGE)
          try {
            transport.onmessage?.(deserializeMessage(String(data)))
          } catch {
            transport.onerror?.(new Error(`Not a message: ${data}`))
          }
        }
      }),
    send: async (message) => socket?.send(JSON.stringify(message)),
    close: async () => socket?.close(),
  }
  return transport
}
