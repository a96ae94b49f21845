/** One session on a display: commands go in, and events are drawn. */
import { setTimeout as sleep } from 'node:timers/promises'
import type { Outcome } from '../../core/entry'
import { messageOf } from '../../core/errors'
import type { Event } from '../../core/event'
import type { Waiting } from '../../core/model'
import type { Answer, Question } from '../../core/permission'
import { shortened } from '../../core/text'
import { milestones } from '../../core/waiting'
import { userHome } from '../../host/app'
import { loadPreferences, openSession, type Preferences, type Session, type SessionOptions } from '../../runtime'
import { type App, commandsOf, findOwnCommand } from '../commands'
import { type Chat, type Display, fullText, type Message, typedText } from '../display'
import { remark, unsent } from '../remark'
import { wrapItems } from '../text/layout'
import { type Line, span } from '../text/line'
import { activityRows, SPINNER_MS, type Work } from './activity'
import type { Viewing } from './calls'
import { trackCrew } from './crew'
import { crewRows } from './crew-rows'
import { createFeed } from './feed'
import { footerLines } from './footer'
import { closing, opening } from './margins'
import { createOutbox } from './outbox'
import { trackProgress } from './progress'
import { openStatusLine } from './status-line'
import { joinUnwatched } from './unwatched'

/** How long a turn gets to stop and log its end. */
const CLOSING_MS = 2000
/** A child's row counts whole seconds. */
const CLOCK_MS = 1000

const KEY_COMMANDS = {
  rewind: '/rewind',
  'chat:modelPicker': '/model',
  'app:toggleTranscript': '/transcript',
  'task:list': '/tasks',
}

export interface OpenChat extends Chat, Pick<Session, 'childEnv'> {
  /** Nothing is printed until this. */
  begin(): void
  session: Session
  preferences(): Preferences
  /** For when a terminal has come or gone. */
  refresh(): void
  /** Resolves when all that was submitted has been done, with the work that it started. */
  settled(): Promise<void>
  close(reason: Parameters<Session['end']>[0]): Promise<void>
}

/** Follows a chat that may have no terminal. */
export interface Watcher {
  isWatched(): boolean
  take(event: Event): void
  /** Returns what to call when the question is closed. */
  asking(question: Question): () => void
}

const viewingFor = (folder: () => string, home: string, display: Display): Viewing => ({
  isFull: false,
  unfoldKey: display.keyFor('app:toggleTranscript'),
  shorten: (text) => text.replace(/(?<=^|[\s`])\/[^\s`]+/g, (path) => shortened(path, { cwd: folder(), home })),
})

export async function openChat(
  options: SessionOptions,
  shell: Pick<App, 'display' | 'exit' | 'switchTo'>,
  watcher?: Watcher,
): Promise<OpenChat> {
  const { display } = shell
  const viewing = viewingFor((): string => session.cwd, userHome(options.env), display)
  const feed = createFeed(display.print, viewing, true)
  const progress = trackProgress()
  const crew = trackCrew(feed.printBrief, display.hasLiveRows)
  const isWatched = () => watcher?.isWatched() ?? true
  const events = joinUnwatched(take, isWatched)
  let early: Event[] | undefined = []
  const { preferencesOf } = await loadPreferences()
  const milestone = milestones(4)
  /** Within a turn the spinner tells of a wait. A download is also printed, for plain mode has no spinner. */
  function announce(news: Waiting): void {
    const line = (news.bytes || !progress.work) && milestone(news)
    if (line) feed.print(remark(line))
  }
  async function ask(question: Question, signal: AbortSignal): Promise<Answer> {
    const dialogs = await import('../dialogs/ask')
    const onClosed = watcher?.asking(question)
    return dialogs.ask(question, signal, app).finally(onClosed)
  }
  const session = await openSession({ ...options, ask, hasLoops: true }, (event) => {
    watcher?.take(event)
    if (event.kind === 'waiting') announce(event)
    return early ? early.push(event) : events.take(event)
  })
  const outbox = createOutbox(session)
  const preferences = () => preferencesOf(session.settings())
  const setting = () => (isWatched() ? preferences().statusLine : undefined)
  const statusLine = openStatusLine({
    session,
    tally: progress.tally,
    setting,
    redraw: display.redraw,
  })
  /** Work beside the turn, such as a side question. */
  const asides = new Map<Work, AbortController>()
  const submitted = new Set<Promise<unknown>>()
  let showsTodos = true
  let spinner: Timer | undefined

  const app: App = {
    ...shell,
    session,
    options,
    feed,
    viewing,
    submit,
    work: () => progress.work,
    interrupt() {
      unqueue()
      session.interrupt()
    },
    async beside(label, task) {
      const [work, controller] = [{ label, startedAt: Date.now() }, new AbortController()]
      asides.set(work, controller)
      display.redraw()
      return task(controller.signal).finally(() => asides.delete(work))
    },
  }

  function take(event: Event): void {
    const wasTurn = !progress.work?.command
    progress.take(event)
    feed.take(event)
    crew.take(event)
    const inner = event.kind === 'agent_event' ? event.event : event
    if (inner.kind === 'terminal') display.signal(inner.sequence)
    if (['assistant', 'turn_end', 'mode', 'agent_end'].includes(event.kind)) statusLine.refresh()
    if (event.kind === 'turn_end' && wasTurn && outbox.queued().length === 0) notify(event.outcome)
    display.redraw()
  }

  function notify({ reason }: Outcome): void {
    if (reason === 'interrupted') return
    if (reason !== 'completed') display.finished('The agent has stopped.')
    // With children at work, it waits for them and not for the user.
    else if (session.status().agents.length === 0) display.finished('The agent has finished.')
  }

  async function carryOut(message: Message): Promise<void> {
    const isCommand = typedText(message).trimStart().startsWith('/')
    // Mid-turn, the text of `/plan` must wait in the outbox, where it can be seen and taken back.
    const toPlan = isCommand && progress.work ? /^\s*\/plan\s+(\S.*)/s.exec(fullText(message))?.[1] : undefined
    const run = isCommand && !toPlan && findOwnCommand(fullText(message), app)
    try {
      if (toPlan) session.setMode('plan')
      await (run ? run() : outbox.send(message, toPlan))
    } catch (error) {
      feed.print(remark(messageOf(error), 'error'))
      if (!run) display.refill(message)
    }
    statusLine.refresh()
    display.redraw()
  }

  function submit(message: Message): void {
    const work: Promise<unknown> = carryOut(message).finally(() => submitted.delete(work))
    submitted.add(work)
  }

  /** For while the turn has the spinner. */
  function asideRows(width: number): Line[] {
    const hint = [span(`${display.keyFor('chat:cancel')} cancels this first`, 'dim')]
    return [...asides.keys()].flatMap(({ label }) => wrapItems([[span(`… ${label}`, 'accent')], hint], width))
  }

  function unqueue(): boolean {
    const messages = outbox.withdraw()
    for (const message of messages.toReversed()) display.refill(message)
    return messages.length > 0
  }

  function act(action: Parameters<Chat['act']>[0]): boolean {
    const command = action.startsWith('command:')
      ? action.replace('command:', '/')
      : new Map(Object.entries(KEY_COMMANDS)).get(action)
    if (action === 'unqueue') return unqueue()
    if (action === 'task:background') return session.moveToBackground()
    if (action === 'chat:cycleMode') session.cycleMode()
    else if (action === 'app:toggleTodos') showsTodos = !showsTodos
    else if (command) submit(command)
    else return false
    return true
  }

  return {
    submit,
    act,
    session,
    preferences,
    refresh() {
      events.flush()
      statusLine.refresh()
    },
    async settled() {
      while (submitted.size > 0) await Promise.all(submitted)
      await session.settled()
    },
    childEnv: session.childEnv,
    commands: () => commandsOf(session),
    isBusy: () => !!progress.work || asides.size > 0,
    taskCount: () => session.tasks().length,
    interrupt() {
      if (asides.size === 0) app.interrupt()
      for (const controller of asides.values()) controller.abort()
    },
    activity(width, height, hasDialog) {
      const work = hasDialog ? undefined : (progress.work ?? [...asides.keys()].at(-1))
      // Each frame of the spinner asks for the next, so no timer outlives the work.
      clearTimeout(spinner)
      const { agents, todos: allTodos } = session.status()
      const tick = work ? SPINNER_MS : agents.length > 0 && !hasDialog && CLOCK_MS
      if (tick) spinner = setTimeout(display.redraw, tick - (Date.now() % tick))
      const todos = showsTodos && !hasDialog ? allTodos : []
      const rows = hasDialog ? [] : crewRows({ agents, crew, viewing }, width, Math.max(height >> 1, 1))
      const scene = { session, feed, viewing, work, todos, crew: rows, keyFor: display.keyFor, queued: outbox.queued() }
      const beside = work && work === progress.work ? asideRows(width).slice(0, Math.max(height, 0)) : []
      return [...activityRows(scene, width, height - beside.length), ...beside]
    },
    footer(width) {
      const status = session.status()
      const tasks = session.tasks().filter(({ id }) => !status.agents.some(({ agent }) => agent.id === id)).length
      return footerLines(status, { tasks, key: display.keyFor('task:list') }, statusLine.lines(), width)
    },
    begin() {
      feed.print(opening(session, viewing))
      for (const event of early?.splice(0) ?? []) take(event)
      early = undefined
      statusLine.refresh()
    },
    async close(reason) {
      statusLine.close()
      for (const message of outbox.withdraw()) feed.print(unsent(fullText(message)))
      session.interrupt()
      await Promise.race([session.idle(), sleep(CLOSING_MS, undefined, { ref: false })])
      const tasks = session.tasks()
      await session.end(reason)
      feed.print(closing(session, tasks, session.close()))
    },
  }
}
