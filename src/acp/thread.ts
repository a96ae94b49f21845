/** One open session, and its prompts. */
import { join, relative, resolve } from 'node:path'
import { type ContentBlock, RequestError, type SessionUpdate, type StopReason } from '@agentclientprotocol/sdk'
import type { AssistantMessage, Outcome } from '../core/entry'
import type { Event } from '../core/event'
import { isInside } from '../core/text'
import { unlessAborted } from '../host/abort'
import { openSession, type Session, type SessionOptions } from '../runtime'
import { asker } from './ask'
import { openBuffers } from './buffers'
import { openCalls } from './calls'
import { commandsOf, configOf, modesOf, usageOf } from './controls'
import { type Connection, editorOn, sendUpdate } from './editor'
import { inputOf } from './input'
import { reverse, UNDO_COMMANDS } from './undo'
import { openUpdates } from './updates'

export type Thread = Awaited<ReturnType<typeof openThread>>

function stopReasonOf(outcome: Outcome | undefined, stop: AssistantMessage['stop'] | undefined): StopReason {
  if (outcome?.reason === 'model_error' || outcome?.reason === 'internal_error') {
    const { code } =
      'failure' in outcome && outcome.failure === 'auth' ? RequestError.authRequired() : RequestError.internalError()
    throw new RequestError(code, outcome.message)
  }
  if (outcome?.reason === 'interrupted') return 'cancelled'
  if (outcome?.reason === 'max_turns' || outcome?.reason === 'budget') return 'max_turn_requests'
  if (outcome?.reason === 'context_full' || stop === 'output_cap') return 'max_tokens'
  return stop === 'refusal' ? 'refusal' : 'end_turn'
}

/** `folder` is `options.cwd` as the editor spells it, which may be through a link. */
export async function openThread(options: SessionOptions, folder: string, connection: Connection) {
  const { cwd } = options
  const editor = editorOn(connection)
  const opened = Promise.withResolvers<Session>()
  let known: Session | undefined
  const here = () => known?.cwd ?? cwd
  const calls = openCalls(editor, here)
  const updates = openUpdates(editor, calls)
  const buffers = openBuffers(editor, (path) => (isInside(cwd, path) ? join(folder, relative(cwd, path)) : path))
  /** The last update of each kind that describes the session. */
  const sent = new Map<string, string>()
  const last: { outcome?: Outcome | undefined; stop?: AssistantMessage['stop'] | undefined } = {}
  const prompts = new Set<Promise<unknown>>()
  let cancelling = new AbortController()

  function ifNew(update: SessionUpdate | undefined): void {
    if (!update || sent.get(update.sessionUpdate) === JSON.stringify(update)) return
    sent.set(update.sessionUpdate, JSON.stringify(update))
    editor.update(update)
  }

  function observe(event: Event): void {
    updates.show(event)
    if (event.kind === 'turn_start') last.stop = undefined
    if (event.kind === 'assistant') last.stop = event.stop
    if (event.kind === 'turn_end') last.outcome = event.outcome
    if (event.kind === 'changes') for (const { path } of event.files) buffers.noteChange(resolve(cwd, path))
    if (known && (event.kind === 'assistant' || event.kind === 'turn_end')) ifNew(usageOf(known))
    if (known && event.kind === 'mode') void refresh()
  }

  const toolSources = editor.can.fs?.readTextFile ? [{ wrap: buffers.wrap }] : []
  const session = await openSession({ ...options, toolSources, ask: asker(editor, calls, opened.promise) }, observe)
  known = session
  opened.resolve(session)

  /** A command, a hook or a server can have changed any of these. */
  async function refresh(): Promise<void> {
    ifNew({ sessionUpdate: 'config_option_update', configOptions: await configOf(session) })
    ifNew({ sessionUpdate: 'available_commands_update', availableCommands: [...UNDO_COMMANDS, ...commandsOf(session)] })
    const { name } = session.status()
    if (name) ifNew({ sessionUpdate: 'session_info_update', title: name })
  }

  async function run(blocks: ContentBlock[], signal: AbortSignal): Promise<StopReason> {
    const input = inputOf(blocks)
    const typed = input[0]?.type === 'text' ? input[0].text.trim() : ''
    const undoing = UNDO_COMMANDS.find(({ name }) => typed === `/${name}`)
    await unlessAborted(session.started, signal)
    if (undoing) {
      updates.say(await reverse(undoing.name, { session, editor, signal }))
      return 'end_turn'
    }
    last.outcome = undefined
    const earlier = session.tasks().map(({ id }) => id)
    const ticket = await session.prompt(input)
    // The cancellation came ahead of the turn.
    if (signal.aborted) session.interrupt()
    await unlessAborted(session.idle(), signal)
    // The background work of this prompt starts more turns, and some editors listen only while a prompt is open.
    if (earlier.length === 0 || session.tasks().some(({ id }) => !earlier.includes(id)))
      await unlessAborted(session.settled(), signal)
    return ticket.wasRefused() ? 'refusal' : stopReasonOf(last.outcome, last.stop)
  }

  async function answer(blocks: ContentBlock[], signal: AbortSignal): Promise<StopReason> {
    try {
      return await run(blocks, signal)
    } catch (error) {
      if (!signal.aborted) throw error
      await session.idle()
      return 'cancelled'
    } finally {
      await refresh()
    }
  }

  function cancel(): void {
    cancelling.abort()
    cancelling = new AbortController()
    session.interrupt()
  }

  return {
    session,
    cancel,

    /** For the reply that opens it, or that changes an option. */
    async describe() {
      const configOptions = await configOf(session)
      sent.set('config_option_update', JSON.stringify({ sessionUpdate: 'config_option_update', configOptions }))
      return { modes: modesOf(session), configOptions }
    },

    /** For when the editor has that reply. */
    async begin(): Promise<void> {
      sent.delete('available_commands_update')
      editor.open(session.id)
      if (session.isStored()) ifNew(usageOf(session))
      await refresh()
    },

    replay(): void {
      const direct = { can: editor.can, update: (update: SessionUpdate) => sendUpdate(connection, session.id, update) }
      const { show } = openUpdates(direct, openCalls(direct, here), session.blobs)
      for (const entry of [...session.history()].reverse()) show(entry)
    },

    prompt(blocks: ContentBlock[]): Promise<StopReason> {
      const pending = answer(blocks, cancelling.signal).finally(() => prompts.delete(pending))
      prompts.add(pending)
      return pending
    },

    async close(): Promise<void> {
      cancel()
      try {
        await session.end('other')
        await Promise.allSettled([session.idle(), ...prompts])
      } finally {
        session.close()
      }
    },
  }
}
