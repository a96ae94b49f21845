/** The run's end of `latigo attach`. One terminal is attached at a time, and a new one takes over. */
import type { Env } from '../../core/env'
import { type Channel, serve } from '../../host/background/channel'
import { type FromTerminal, type Greeting, remoteTty, type ToTerminal } from '../../host/background/remote-tty'
import type { OwnRun } from '../../host/background/runs'
import type { OpenChat } from '../chat'
import type { Host } from '../display'
import { openInline } from '../inline'
import type { Keymap } from '../input/keymap'
import { openPlain } from '../plain'
import { remark, unsent } from '../remark'
import type { Switchboard } from './switchboard'
import { terminalVariables } from './variables'

type Connection = Channel<ToTerminal, FromTerminal>

interface Parts {
  run: OwnRun
  cwd: string
  env: Env
  keymap: Keymap
  switchboard: Switchboard
  chat(): OpenChat
  /** A terminal has come or gone. */
  onChange(): void
}

export interface Visits {
  isAttached(): boolean
  /** `why` is the last thing that the terminal shows. */
  detach(why?: string): Promise<void>
}

export async function openVisits({ run, cwd, env, keymap, switchboard, chat, onChange }: Parts): Promise<Visits> {
  let leaveCurrent: ((why?: string) => Promise<void>) | undefined

  function admit(channel: Connection, greeting: Greeting): (message: FromTerminal) => void {
    const gone = new AbortController()
    const exit = () => void leave()
    const variables = terminalVariables(greeting.variables)
    const tty = remoteTty(channel, greeting.size, exit)
    const host: Host = {
      cwd,
      folder: () => chat().session.cwd,
      env: { ...env, ...variables },
      childEnv: () => ({ ...chat().childEnv(), ...variables }),
      exit,
      detaches: true,
      openTty: tty.open,
      submit: (message) => chat().submit(message),
      chat: () => (gone.signal.aborted ? undefined : chat()),
      preferences: () => chat().preferences(),
    }
    const isPlain = greeting.isPlain || chat().preferences().isPlain
    const screen = isPlain ? openPlain(host) : openInline(host, keymap)

    async function leave(why?: string): Promise<void> {
      if (gone.signal.aborted) return
      gone.abort()
      const draft = screen.unsent()
      if (draft) screen.print(unsent(draft))
      if (why) screen.print(remark(why))
      const closed = screen.close()
      if (leaveCurrent === leave) leaveCurrent = undefined
      onChange()
      await closed
    }

    const leavePrevious = leaveCurrent
    leaveCurrent = leave
    void leavePrevious?.('Another terminal has attached, and takes over.')
    void channel.closed.then(exit)
    screen.print(remark(`Attached to ${run.id}. ${screen.keyFor('app:suspend')} detaches, and the run goes on.`))
    switchboard.connect(screen, gone.signal)
    onChange()
    return (message) => gone.signal.aborted || tty.hear(message)
  }

  await serve(run.socket, (channel: Connection) => {
    let hear = (message: FromTerminal): void => {
      if (message.type === 'hello' && message.token === run.token) hear = admit(channel, message)
      else void channel.close()
    }
    channel.listen((message) => hear(message))
  })
  return { isAttached: () => !!leaveCurrent, detach: async (why) => leaveCurrent?.(why) }
}
