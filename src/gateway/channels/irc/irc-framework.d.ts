// The library ships no types. These are the parts that the adapter uses.
declare module 'irc-framework' {
  export interface Line {
    command: string
    params: string[]
  }

  export interface Privmsg {
    nick: string
    ident: string
    hostname: string
    target: string
    message: string
    tags: Record<string, string | undefined>
    batch?: unknown
  }

  export class Client {
    user: { nick: string }
    network: { cap: { isEnabled(name: string): boolean }; isChannelName(name: string): boolean }
    connection: {
      on(event: 'message', listener: (line: Line) => void): void
      end(line: string | null, hadError: boolean): void
    }
    connect(options: object): void
    raw(line: string): void
    quit(): void
    caseLower(name: string): string
    on(event: 'privmsg' | 'action', listener: (message: Privmsg) => void): void
    on(event: 'socket close', listener: (error: Error | false) => void): void
    on(event: 'sasl failed', listener: (event: { reason: string }) => void): void
    on(event: 'registered' | 'pong', listener: () => void): void
  }
}
