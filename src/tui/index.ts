/** The interactive surface, from taking the terminal to giving it back. */
import { constants } from 'node:os'
import { messageOf, UserError } from '../core/errors'
import { inert } from '../core/inert'
import { loadPreferences, loadSetup, type SessionOptions } from '../runtime'
import type { OpenChat } from './chat'
import { type Display, fullText, type Host, type Message, wantsPlain } from './display'
import { createKeymap } from './input/keymap'
import { remark, unsent } from './remark'

export interface Launch {
  options: SessionOptions
  /** Sent as soon as the session is open. */
  prompt: string
  isPlain: boolean
  /** Starts with the list of sessions. */
  picks: boolean
}

type Ending = { code: number } | { error: unknown }

/** Asks what must be known before a session can open. Undefined if the user would rather leave. */
async function prepare({ options, picks }: Launch, display: Display): Promise<SessionOptions | undefined> {
  const { trustQuestion, firstRun } = await loadSetup()
  const question = await trustQuestion(options)
  if (question && !(await (await import('./dialogs/trust')).askForTrust(question, options, display))) return undefined
  const key = picks ? await (await import('./dialogs/resume')).pickSession(options, display) : ''
  if (key === undefined) return undefined
  const chosen = key ? { ...options, session: { ...options.session, from: { key } } } : options
  const offer = await firstRun(chosen)
  return offer ? (await import('./dialogs/first-run')).setUp(offer, chosen, display) : chosen
}

export async function runTerminal(launch: Launch): Promise<number> {
  const { cwd, env } = launch.options
  const { readPreferences, readKeybindings } = await loadPreferences()
  const warnings: string[] = []
  const warn = (message: string) => void warnings.push(message)
  const [preferences, bindings] = await Promise.all([readPreferences(launch.options), readKeybindings(env, warn)])
  const isPlain = launch.isPlain || preferences.isPlain || wantsPlain(env)
  const open = isPlain ? (await import('./plain')).openPlain : (await import('./inline')).openInline

  const ended = Promise.withResolvers<Ending>()
  const exit = (code = 0) => ended.resolve({ code })
  const fail = (error: unknown) => ended.resolve({ error })
  for (const signal of ['SIGHUP', 'SIGTERM', 'SIGQUIT'] as const)
    process.on(signal, () => exit(128 + constants.signals[signal]))
  process.on('uncaughtException', fail).on('unhandledRejection', fail)

  let chat: OpenChat | undefined
  /** What is sent while a session is being opened. */
  let waiting: Message[] | undefined = launch.prompt ? [launch.prompt] : []
  const host: Host = {
    cwd,
    folder: () => chat?.session.cwd ?? cwd,
    env,
    childEnv: () => chat?.childEnv() ?? env,
    exit,
    submit: (message) => (waiting ? waiting.push(message) : chat?.submit(message)),
    chat: () => chat,
    preferences: () => chat?.preferences() ?? preferences,
  }
  const display = open(host, createKeymap(bindings, warn))

  function stopWaiting(): Message[] {
    const messages = waiting ?? []
    waiting = undefined
    return messages
  }

  async function begin(): Promise<void> {
    const options = await prepare(launch, display)
    if (!options) return exit()
    const { openChat } = await import('./chat')
    async function switchTo(next: SessionOptions): Promise<void> {
      waiting ??= []
      // The old one stays, should the new one fail to open.
      const opened = await openChat(next, { display, exit, switchTo }).catch((error: unknown) => {
        for (const message of stopWaiting().toReversed()) display.refill(message)
        throw error
      })
      await chat?.close('resume')
      chat = opened
      opened.begin()
      for (const message of warnings.splice(0)) display.print(remark(message, 'warning'))
      for (const message of stopWaiting()) host.submit(message)
    }
    await switchTo(options)
  }
  begin().catch(fail)

  const ending = await ended.promise
  try {
    // Whatever was typed goes where it can be copied.
    for (const text of [...stopWaiting().map(fullText), display.unsent()]) if (text) display.print(unsent(text))
    await chat?.close('code' in ending && ending.code === 0 ? 'prompt_input_exit' : 'other')
  } finally {
    await display.close()
  }
  if ('code' in ending) return ending.code
  if (ending.error instanceof UserError) throw ending.error
  const { error } = ending
  throw new UserError(`Latigo hit a bug: ${inert((error instanceof Error && error.stack) || messageOf(error))}`)
}
