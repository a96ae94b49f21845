/** An HTTP server with WebSockets. */

export interface Socket {
  send(text: string): void
  /** The bytes that the peer has not taken yet. */
  unsent(): number
  close(code: number, reason: string): void
}

export interface SocketHandler {
  open(socket: Socket): void
  message(): void
  /** There is room to send again. */
  drain(): void
  close(): void
}

/** False if the request is not for a WebSocket. If true, it takes no response. */
export type Upgrade = (handler: SocketHandler) => boolean

interface Listening {
  host: string
  port: number
  largestFrame: number
  /** It must cap the body that it reads. */
  respond(request: Request, upgrade: Upgrade): Promise<Response | undefined>
}

const IDLE_SECONDS = 120

export function listen({ host, port, largestFrame, respond }: Listening): { port: number; stop(): void } {
  const server = Bun.serve<SocketHandler>({
    hostname: host,
    port,
    development: false,
    idleTimeout: IDLE_SECONDS,
    // Bun's own refusal gives no cause.
    maxRequestBodySize: Number.MAX_SAFE_INTEGER,
    fetch: (request, server) => respond(request, (data) => server.upgrade(request, { data })),
    websocket: {
      maxPayloadLength: largestFrame,
      idleTimeout: IDLE_SECONDS,
      open: (socket) =>
        socket.data.open({
          send: (text) => void socket.send(text),
          unsent: () => socket.getBufferedAmount(),
          close: (code, reason) => socket.close(code, reason),
        }),
      message: ({ data }) => data.message(),
      drain: ({ data }) => data.drain(),
      close: ({ data }) => data.close(),
    },
  })
  return { port: server.port ?? port, stop: () => void server.stop(true) }
}
