/** A terminal in another process: the run draws on it as on its own, and `relay` passes the bytes along. */
import { constants } from 'node:os'
import type { Env } from '../../core/env'
import { type OpenTty, openTty, type Tty, terminalSize } from '../tty'
import type { Channel } from './channel'

type Size = ReturnType<Tty['size']>

export interface Greeting {
  type: 'hello'
  token: string
  size: Size
  isPlain: boolean
  /** Those that describe the terminal. */
  variables: Env
}

export type FromTerminal =
  | Greeting
  | { type: 'text'; text: string }
  | { type: 'size'; size: Size }
  | { type: 'interrupt' | 'end' }
  | { type: 'returned'; code: number }

export type ToTerminal =
  | { type: 'open'; lastWords: string }
  | { type: 'write'; text: string }
  | { type: 'raw'; isRaw: boolean }
  | { type: 'lend'; script: string; args: string[]; env: Env }
  | { type: 'bye' }

export interface RemoteTty {
  open: OpenTty
  hear(message: FromTerminal): void
}

/** To suspend it is to `leave`, since the run is a better background than a stopped job. */
export function remoteTty(channel: Channel<ToTerminal, FromTerminal>, size: Size, leave: () => void): RemoteTty {
  let listener: Parameters<OpenTty>[0] | undefined
  let onReturn: ((code: number) => void) | undefined
  return {
    hear(message) {
      if (message.type === 'text') listener?.onText(message.text)
      else if (message.type === 'interrupt') listener?.onInterrupt()
      else if (message.type === 'end') listener?.onEnd()
      else if (message.type === 'returned') onReturn?.(message.code)
      else if (message.type === 'size') {
        size = message.size
        listener?.onResize()
      }
    },
    open(given, lastWords = '') {
      listener = given
      channel.send({ type: 'open', lastWords })
      return {
        size: () => size,
        write: (text) => channel.send({ type: 'write', text }),
        setRaw: (isRaw) => channel.send({ type: 'raw', isRaw }),
        lend: (script, args, env) =>
          new Promise((resolve) => {
            onReturn = resolve
            channel.send({ type: 'lend', script, args, env })
          }),
        recall: async () => onReturn?.(128 + constants.signals.SIGTERM),
        suspend: leave,
        close() {
          channel.send({ type: 'bye' })
          return channel.close()
        },
      }
    },
  }
}

/** Lends this process's terminal until the channel closes. False if the run did not say goodbye. */
export async function relay(
  channel: Channel<FromTerminal, ToTerminal>,
  greeting: Omit<Greeting, 'type' | 'size'>,
): Promise<boolean> {
  const { send } = channel
  let tty: Tty | undefined
  let [lastWords, isParted] = ['', false]
  const leave = () => send({ type: 'end' })
  const listener = {
    onText: (text: string) => send({ type: 'text', text }),
    onResize: () => send({ type: 'size', size: terminalSize() }),
    onInterrupt: () => send({ type: 'interrupt' }),
    onEnd: leave,
  }
  process.on('SIGTSTP', leave)
  // These must not wait for a run that has stopped answering.
  for (const signal of ['SIGHUP', 'SIGTERM', 'SIGQUIT']) process.on(signal, () => void channel.close())
  channel.listen((message) => {
    if (message.type === 'open') {
      lastWords = message.lastWords
      tty = openTty(listener, lastWords)
    } else if (message.type === 'write') tty?.write(message.text)
    else if (message.type === 'raw') tty?.setRaw(message.isRaw)
    else if (message.type === 'bye') isParted = true
    else void tty?.lend(message.script, message.args, message.env).then((code) => send({ type: 'returned', code }))
  })
  send({ type: 'hello', size: terminalSize(), ...greeting })
  await channel.closed
  await tty?.recall()
  if (!isParted) {
    tty?.write(`${lastWords}\r\n`)
    tty?.setRaw(false)
  }
  await tty?.close()
  return isParted
}
