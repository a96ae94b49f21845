/** Claude Code's control protocol: a host program sends prompts and requests on stdin, and answers Latigo's own. */
import * as z from 'zod/mini'
import { type JsonObject, objectOf } from '../../core/content'
import { messageOf, UserError } from '../../core/errors'
import type { Event } from '../../core/event'
import type { Ask } from '../../core/permission'
import type { Session, SessionOptions } from '../../runtime'
import type { Flags } from '../flags'
import { answerer } from '../options'
import type { Output, Printer } from '../printer'
import { openActivity } from './activity'
import { openChannels } from './channels'
import { anyObject, fieldsOf, type Serve } from './fields'
import { type Inbox, openInbox } from './inbox'
import { callbacksOf, flagsWith, initializeReply, readInitialize, shapesSession } from './initialize'
import { askHost } from './questions'
import { isSlow, requestServer, setPermissionMode } from './requests'
import { openMeter } from './usage'
import { openWire } from './wire'

/** How long the start waits for an `initialize` that nothing has announced. */
const FIRST_FRAME_MS = 1000
const KEEP_ALIVE_MS = 1000
const UNGUARDED = "Nothing runs, since the host's initialize was not applied, and its hooks and rules would not hold."

export interface Control {
  /** With what `initialize` has added. */
  flags: Flags
  options: Pick<SessionOptions, 'link' | 'onlySkills'>
  ask: Ask
  /** Answers `initialize`. */
  attach(session: Session, printer: Printer): Promise<void>
  /** For each event, ahead of its frames. */
  observe(event: Event): void
  /** Takes prompts and requests until the input ends and the work is done. False if some input was bad. */
  serve(): Promise<boolean>
  /** Takes no more input. With an error, for a session that could not open. */
  close(error?: unknown): void
}

interface Open {
  session: Session
  printer: Printer
  inbox: Inbox
  serve: Serve
}

const isInitialize = (frame: JsonObject | undefined): frame is JsonObject =>
  frame?.type === 'control_request' && objectOf(frame.request).subtype === 'initialize'

export async function openControl(given: Flags, { out, warn }: Output): Promise<Control> {
  const wire = openWire(out)
  const [first, serving] = [Promise.withResolvers<JsonObject | undefined>(), Promise.withResolvers<Open>()]
  const answering = new Map<unknown, { stop: AbortController; subtype: unknown }>()
  const slow = new Set<Promise<void>>()
  /** Prompts and requests take effect in the order of their lines. Reading never waits for it. */
  let lane: Promise<unknown> = serving.promise
  let open: Open | undefined
  let channels = openChannels(wire, {})
  let [isLaunched, isClosed, hadBadInput] = [false, false, false]
  /** An `initialize` was lost or refused, and its host may have sent prompts without waiting to hear that. */
  let isUnguarded = false

  const tell = (frame: JsonObject) =>
    wire.send({ ...frame, session_id: open?.session.id, uuid: frame.uuid ?? crypto.randomUUID() })
  const [activity, meter] = [openActivity(tell), openMeter()]
  const ask = activity.watching(askHost(wire, warn))
  function complain(message: string): void {
    hadBadInput = true
    warn(message)
  }
  /** A host waits for a result after each prompt. */
  function refusePrompt(error: unknown): void {
    complain(messageOf(error))
    open?.printer.refuse(new UserError(messageOf(error)))
  }
  function inTurn(work: (open: Open) => unknown): void {
    lane = lane.then(() => !isClosed && open && work(open))
  }

  async function initializeAgain(session: Session, request: JsonObject): Promise<JsonObject> {
    try {
      if (!opening && shapesSession(readInitialize(request)))
        throw new UserError('initialize came after the session had opened. Send it first, and pass --await-initialize.')
    } catch (error) {
      isUnguarded = true
      throw error
    }
    return initializeReply(session, JSON.stringify(request) === JSON.stringify(opening?.request))
  }

  async function answer(id: unknown, request: JsonObject, { session, serve }: Open, signal: AbortSignal) {
    try {
      if (signal.aborted) throw new UserError('The request was cancelled.')
      if (request.subtype === 'set_permission_mode') wire.reply(id, setPermissionMode(session, request))
      else if (request.subtype === 'initialize') wire.reply(id, await initializeAgain(session, request))
      else wire.reply(id, await serve(request, signal))
    } catch (error) {
      wire.fail(id, messageOf(error))
    }
    answering.delete(id)
  }

  /** At once, since the session may be waiting for this very server. */
  function deliver(id: unknown, request: JsonObject): void {
    try {
      const { server_name, message } = fieldsOf(request, { server_name: z.string(), message: anyObject })
      channels.deliver(server_name, message)
      wire.reply(id, undefined)
    } catch (error) {
      wire.fail(id, messageOf(error))
    }
  }

  const isSwitching = () =>
    [...answering.values()].some(({ subtype }) => subtype === 'set_model' || subtype === 'apply_flag_settings')

  function takeRequest(id: unknown, request: JsonObject): void {
    // A hook can hold up a change of model, and the turn must not run on meanwhile.
    if (request.subtype === 'interrupt' && isSwitching()) open?.session.interrupt()
    const stop = new AbortController()
    answering.set(id, { stop, subtype: request.subtype })
    inTurn(async (open) => {
      const answered = answer(id, request, open, stop.signal)
      if (!isSlow(request.subtype)) return answered
      slow.add(answered)
      void answered.then(() => slow.delete(answered))
    })
  }

  function receive(frame: JsonObject, where: string): void {
    const [isFirst, request] = [!isLaunched, objectOf(frame.request)]
    isLaunched = true
    first.resolve(frame)
    if (isFirst && isInitialize(frame)) return
    if (frame.type === 'user')
      inTurn(({ inbox }) => (isUnguarded ? refusePrompt(UNGUARDED) : inbox.take(frame, where).catch(refusePrompt)))
    else if (frame.type === 'control_request' && request.subtype === 'mcp_message') deliver(frame.request_id, request)
    else if (frame.type === 'control_request') takeRequest(frame.request_id, request)
    else if (frame.type === 'control_cancel_request') answering.get(frame.request_id)?.stop.abort()
    else {
      const message =
        frame.type === undefined
          ? `${where} has no type.`
          : `${where} has the type ${JSON.stringify(frame.type)}, which Latigo does not take.`
      wire.fail(frame.request_id, message)
      complain(message)
    }
  }

  function receiveBadLine(message: string, head: string): void {
    if (/^\s*\{\s*"type"\s*:\s*"user"/.test(head)) inTurn(() => refusePrompt(message))
    else complain(message)
    const mayBeInitialize = /"subtype"\s*:\s*"initialize"/.test(head) || (!isLaunched && given.awaitInitialize)
    if (!mayBeInitialize) return
    if (!isLaunched) isUnguarded = true
    else
      inTurn(() => {
        isUnguarded ||= !opening
      })
  }

  const listening = wire
    .listen(receive, receiveBadLine)
    .catch((error: unknown) => complain(messageOf(error)))
    .finally(() => first.resolve(undefined))
  const isAnnounced = given.awaitInitialize || /^sdk-(ts|py)/.test(process.env.CLAUDE_CODE_ENTRYPOINT ?? '')
  const timer = isAnnounced ? undefined : setTimeout(first.resolve, FIRST_FRAME_MS)
  const frame = await first.promise
  clearTimeout(timer)
  isLaunched = true
  const opening = isInitialize(frame) ? frame : undefined
  let isAnswered = !opening
  if (opening) isUnguarded = false

  // The end of the input may be the host's death, which only a failed write can show. A plain pipe of prompts has no host.
  let probe: Timer | undefined
  if (opening || answerer(given) === 'stdio')
    void listening.then(() => {
      if (!isClosed) probe = setInterval(() => wire.send({ type: 'keep_alive' }), KEEP_ALIVE_MS)
    })

  function close(error?: unknown): void {
    isClosed = true
    clearInterval(probe)
    if (error && !isAnswered) wire.fail(opening?.request_id, messageOf(error))
  }

  try {
    if (isUnguarded) throw new UserError(UNGUARDED)
    const initialization = readInitialize(objectOf(opening?.request))
    channels = openChannels(wire, initialization.sdkMcpServerManifests ?? {})
    return {
      flags: flagsWith(initialization, given),
      options: {
        link: { callbacks: callbacksOf(initialization, wire), channel: channels.channel, elicit: opening && ask },
        onlySkills: initialization.skills ?? undefined,
      },
      ask,
      async attach(session, printer) {
        const echo = given.replayUserMessages && tell
        const inbox = openInbox({ session, isBusy: activity.isBusy, echo, refuse: refusePrompt })
        open = { session, printer, inbox, serve: requestServer({ session, inbox, meter, warn }) }
        if (opening) wire.reply(opening.request_id, await initializeReply(session, true))
        isAnswered = true
      },
      observe(event) {
        meter.observe(event)
        if (open && event.kind === 'turn_start') activity.begin(open.session, open.inbox)
        else open?.inbox.catchUp()
      },
      async serve() {
        if (open) serving.resolve(open)
        await listening
        await lane
        await Promise.all([...slow, activity.done()])
        await open?.session.settled()
        close()
        return !hadBadInput
      },
      close,
    }
  } catch (error) {
    close(error)
    throw error
  }
}
