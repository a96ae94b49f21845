/** The hooks that follow a session's life: its start and end, its prompts, and the events that it emits. */
import { addAbortListener } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { labelIn } from '../../../context/instructions'
import { text, textOf } from '../../../core/content'
import type { Fact, Notice, Outcome } from '../../../core/entry'
import type { Event } from '../../../core/event'
import { ERROR_NAMES, modelName } from '../../../core/shapes'
import { oneLine } from '../../../core/text'
import type { Said } from '../../../extensions/hooks/answer'
import type { Driver, Reception } from '../../driver'
import type { Instructions } from '../../instructions'
import { refreshSettings, watchFiles } from './changes'
import { hookNotice, type PromptIds, type Scene } from './scene'

const IDLE_MS = 60_000
/** For hooks in the background, when the session ends. */
const GRACE_MS = 1500

type StartSource = 'startup' | 'resume' | 'fork'
export type EndReason = 'resume' | 'prompt_input_exit' | 'other'

interface Links {
  driver: Driver
  instructions: Instructions
}

export interface Lifecycle {
  reception: Omit<Reception, 'ready'>
  /** Resolves when the hooks for the start are done. The first turn waits for them in any case. */
  start(source: StartSource, links: Links): Promise<void>
  restart(source: 'compact', signal: AbortSignal): Promise<void>
  /** Takes up changed settings and files, ahead of a step. */
  catchUp(signal?: AbortSignal): Promise<void>
  refreshSettings(): Promise<void>
  observe(event: Event): void
  promptIds(): PromptIds
  wake(news: Notice): void
  end(reason: EndReason): Promise<void>
}

const capitalised = (word: string) => word.replace(/^./, (first) => first.toUpperCase())

export function openLifecycle(scene: Scene): Lifecycle {
  const { host, has, fire, announce } = scene
  const { log, options } = host
  const files = watchFiles(scene, () => skip.signal)
  let links: Links | undefined
  /** Hooks that run in order, and that the next step waits for. */
  let pending: Promise<unknown> = Promise.resolve()
  /** Lets the user stop waiting for those. */
  let skip = new AbortController()
  let refreshing = Promise.resolve()
  let ids: PromptIds = { next: crypto.randomUUID() }
  /** Read as a turn starts, since a worktree is entered only after this has opened. */
  let cwd: string | undefined
  let idleTimer: Timer | undefined
  let hasEnded = false

  function enqueue(work: (signal: AbortSignal) => Promise<unknown>): void {
    const { signal } = skip
    pending = pending.then(() => work(signal))
    scene.beside(pending)
  }

  function rename({ specific: { sessionTitle } }: Said): void {
    const name = typeof sessionTitle === 'string' && oneLine(sessionTitle.replace(/\p{Cc}/gu, ' '), 80)
    try {
      if (name) log.rename(name)
    } catch {
      // A log that cannot be written is reported by the turn.
    }
  }

  async function sessionStart(source: string, signal: AbortSignal): Promise<void> {
    if (!has('SessionStart')) return
    const fields = { source, model: modelName(host.lineup.chosen().routes[0].model.id), session_title: log.name() }
    const said = await fire('SessionStart', source, fields, signal)
    const { initialUserMessage: opening } = said.specific
    scene.tell('SessionStart', said.context)
    files.follow(said)
    rename(said)
    if (typeof opening === 'string' && opening.trim() && source !== 'compact' && !options.isSetupOnly && !hasEnded)
      links?.driver.prompt([{ kind: 'user', origin: 'owner', content: [text(opening)] }], true)
  }

  function refresh(): Promise<void> {
    const mine = refreshing.then(() => refreshSettings(scene, skip.signal))
    refreshing = mine.catch(() => {})
    return mine
  }

  async function catchUp(signal?: AbortSignal): Promise<void> {
    function giveUp(): void {
      skip.abort()
      skip = new AbortController()
    }
    using _ = signal && addAbortListener(signal, giveUp)
    await pending
    // After an interrupt, nothing could stop a hook that started now.
    if (!signal?.aborted) await refresh()
    if (!signal?.aborted && has('FileChanged')) await files.look()
  }

  function instructionsLoaded(topic: string): void {
    const label = labelIn(topic)
    const file = label && links?.instructions.instructionFiles().find((each) => each.label === label)
    if (!file) return
    const { path, scope, globs, subfolder, importer } = file
    const route = globs.length > 0 ? 'path_glob_match' : subfolder ? 'nested_traversal' : 'session_start'
    const load_reason = importer ? 'include' : route
    announce('InstructionsLoaded', load_reason, {
      file_path: path,
      memory_type: capitalised(scope),
      load_reason,
      ...(globs.length > 0 && { globs }),
      parent_file_path: importer,
      trigger_file_path: route === 'session_start' ? undefined : links?.instructions.triggerOf(file),
    })
  }

  function turnEnded(outcome: Outcome): void {
    if (outcome.reason === 'interrupted')
      announce('Interrupt', undefined, { source: 'user', reason: 'interrupt', via: outcome.during })
    if (outcome.reason === 'model_error') {
      const error = ERROR_NAMES[outcome.failure]
      announce('StopFailure', error, { error, error_details: outcome.message })
    }
    ids = { last: ids.running, next: ids.next }
    const idle = { message: 'Latigo is waiting for your input', title: 'Latigo', notification_type: 'idle_prompt' }
    if (has('Notification') && !options.isHeadless)
      idleTimer = setTimeout(() => announce('Notification', 'idle_prompt', idle), IDLE_MS).unref()
  }

  function observe(event: Event): void {
    if (event.kind === 'turn_start') {
      clearTimeout(idleTimer)
      ids = { running: ids.next, next: crypto.randomUUID() }
      cwd ??= scene.cwd()
    }
    if (event.kind === 'turn_end') turnEnded(event.outcome)
    if (event.kind === 'notice' && has('InstructionsLoaded')) instructionsLoaded(event.topic)
    if (event.kind === 'compact' && event.stage === 'clear') {
      scene.takeNews()
      cwd = undefined
      enqueue((signal) => fire('SessionEnd', 'clear', { reason: 'clear' }).then(() => sessionStart('clear', signal)))
    }
    if (event.kind === 'tool_result' && event.state?.cwd && event.state.cwd !== cwd) {
      const fields = { old_cwd: cwd ?? host.gate.folder(), new_cwd: event.state.cwd }
      cwd = event.state.cwd
      if (has('CwdChanged')) enqueue((signal) => fire('CwdChanged', undefined, fields, signal).then(files.follow))
    }
  }

  async function screen(prompt: string, signal: AbortSignal): Promise<{ refusal: string } | { facts: Fact[] }> {
    const said = await fire('UserPromptSubmit', undefined, { prompt }, signal)
    const reason = said.blocked ?? said.stop
    if (reason) return { refusal: `A UserPromptSubmit hook blocked the prompt: ${reason}` }
    rename(said)
    return { facts: said.context.map((each) => hookNotice('UserPromptSubmit', each)) }
  }

  /** A reply is held back until it is whole, since a hook may replace what the terminal shows of it. */
  async function display(event: Event, signal: AbortSignal): Promise<Event | undefined> {
    if (event.kind === 'delta') return options.isHeadless || event.type !== 'text' ? event : undefined
    const delta = event.kind === 'assistant' && textOf(event.parts, '\n\n')
    if (event.kind !== 'assistant' || !delta) return event
    const fields = { turn_id: ids.running, message_id: event.id, index: 0, final: true, delta }
    const { displayContent } = (await fire('MessageDisplay', undefined, fields, signal)).specific
    if (typeof displayContent !== 'string' || options.isHeadless) return event
    return { ...event, parts: [text(displayContent), ...event.parts.filter(({ type }) => type !== 'text')] }
  }

  return {
    reception: {
      screens: () => has('UserPromptSubmit'),
      screen,
      display: (event, signal) => (has('MessageDisplay') ? display(event, signal) : event),
    },
    async start(source, given) {
      links = given
      const trigger = options.setup
      if (trigger)
        enqueue(async (signal) => scene.tell('Setup', (await fire('Setup', trigger, { trigger }, signal)).context))
      enqueue((signal) => sessionStart(source, signal))
      await pending
      if (has('FileChanged')) await files.look()
    },
    restart: sessionStart,
    catchUp,
    refreshSettings: refresh,
    observe,
    promptIds: () => ids,
    wake: (news) => void (hasEnded || links?.driver.prompt([news], true)),
    async end(reason) {
      if (hasEnded) return
      hasEnded = true
      clearTimeout(idleTimer)
      if (!has('SessionEnd') && scene.unfinished().length === 0) return
      const graceOver = sleep(GRACE_MS, false, { ref: false })
      await fire('SessionEnd', reason, { reason })
      // One that is just starting may yet turn out to run in the background.
      while (scene.unfinished().length > 0)
        if (!(await Promise.race([Promise.all(scene.unfinished()), graceOver]))) return
    },
  }
}
