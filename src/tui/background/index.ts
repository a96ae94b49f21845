/** A background run: the terminal's own chat, on a display that terminals attach to and leave. */
import type { Outcome } from '../../core/entry'
import { messageOf } from '../../core/errors'
import type { Event } from '../../core/event'
import type { Waiting } from '../../core/model'
import type { Question } from '../../core/permission'
import { createRun } from '../../host/background/runs'
import { type Input, loadPreferences, type SessionOptions } from '../../runtime'
import { type OpenChat, openChat, type Watcher } from '../chat'
import { createKeymap } from '../input/keymap'
import { remark } from '../remark'
import { endingOf, type Standing, titleIn, waitingFor } from './standing'
import { createSwitchboard } from './switchboard'
import { openVisits, type Visits } from './visits'

/** What the launching command hears, until the run has started. */
export type News = { warning: string } | { waiting: Waiting } | { error: string } | { started: string }

/** Throws if it cannot start. It ends once there is nothing to do, and no terminal is attached. */
export async function runInBackground(
  options: SessionOptions,
  input: Input,
  tell: (news: News) => void,
): Promise<void> {
  const { cwd, env } = options
  const warn = (warning: string) => tell({ warning })
  const keymap = createKeymap(await (await loadPreferences()).readKeybindings(env, warn), warn)
  const switchboard = createSwitchboard(keymap.keyFor)
  const run = createRun(env, cwd, options.session.name)
  const ended = Promise.withResolvers<Standing>()
  const failure = (error: unknown): Standing => ({ state: 'failed', detail: `Latigo hit a bug: ${messageOf(error)}` })
  const fail = (error: unknown) => ended.resolve(failure(error))
  for (const signal of ['SIGHUP', 'SIGINT', 'SIGTERM', 'SIGQUIT'])
    process.on(signal, () => ended.resolve({ state: 'stopped', detail: '' }))
  process.on('uncaughtException', fail).on('unhandledRejection', fail)

  const questions = new Set<Question>()
  let chat: OpenChat | undefined
  let visits: Visits | undefined
  let outcome: Outcome | undefined
  let [title, isInTurn, hasStarted, changes] = ['', false, false, 0]

  function publish(): void {
    if (!hasStarted || !chat) return
    const [question] = questions
    const { id: session, logPath: log, tasks } = chat.session
    const isIdle = !isInTurn && visits?.isAttached() && tasks().length === 0
    const usual: Standing = isIdle
      ? { state: 'waiting', detail: 'a prompt from the attached terminal' }
      : { state: 'working', detail: '' }
    try {
      run.update({ ...(question ? waitingFor(question) : usual), title, session, log })
    } catch (error) {
      switchboard.display.print(remark(`latigo agents will be out of date: ${messageOf(error)}`, 'warning'))
    }
  }

  const watcher: Watcher = {
    isWatched: () => !!visits?.isAttached(),
    take(event: Event) {
      if (!hasStarted && event.kind === 'warning') warn(event.message)
      if (!hasStarted && event.kind === 'waiting') tell({ waiting: event })
      if (event.kind === 'turn_start' || event.kind === 'turn_end') isInTurn = event.kind === 'turn_start'
      if (event.kind === 'turn_end') outcome = event.outcome
      title ||= titleIn(event)
      if (['user', 'turn_start', 'turn_end', 'agent_end'].includes(event.kind)) publish()
    },
    asking(question) {
      questions.add(question)
      publish()
      return () => {
        questions.delete(question)
        publish()
      }
    },
  }

  function onChange(): void {
    const change = ++changes
    publish()
    chat?.refresh()
    if (!visits?.isAttached()) chat?.settled().then(() => change === changes && ended.resolve(endingOf(outcome)), fail)
  }

  async function switchTo(next: SessionOptions): Promise<void> {
    const opened = await openChat(
      next,
      { display: switchboard.display, exit: () => void visits?.detach(), switchTo },
      watcher,
    )
    await chat?.close('resume')
    chat = opened
    opened.begin()
    if (hasStarted) onChange()
  }

  async function start(): Promise<undefined> {
    await switchTo(options)
    const first = chat as OpenChat
    visits = await openVisits({ run, cwd, env, keymap, switchboard, chat: () => chat ?? first, onChange })
    await first.session.started
    await first.session.prompt(input)
    run.update({ session: first.session.id, log: first.session.logPath })
    hasStarted = true
    onChange()
    tell({ started: run.id })
  }

  let ending: Standing | undefined
  try {
    const early = await Promise.race([start(), ended.promise])
    if (early) tell({ error: early.detail || 'The run was stopped as it started.' })
    else ending = await ended.promise
  } finally {
    try {
      await chat?.close(ending?.state === 'done' ? 'prompt_input_exit' : 'other')
    } finally {
      hasStarted = false
      run.close(ending)
      await visits?.detach()
    }
  }
}
