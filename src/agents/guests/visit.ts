/** One session with a guest. It acts when it likes, and a log is in order, so what it does is queued as steps. */
import { addAbortListener } from 'node:events'
import {
  PROTOCOL_VERSION,
  RequestError,
  type RequestPermissionResponse,
  type StopReason,
} from '@agentclientprotocol/sdk'
import { type JsonObject, objectOf } from '../../core/content'
import type { Env } from '../../core/env'
import { messageOf } from '../../core/errors'
import { formatDuration, formatTokens, oneLine } from '../../core/text'
import { startProgram } from './program'

const CANCEL_MS = 2000
const MAX_CALLS = 5000
const MAX_WORDS = 1_000_000
const AUTH_REQUIRED = -32000
const CANCELLED: RequestPermissionResponse = { outcome: { outcome: 'cancelled' } }

export interface Step {
  /** What it said ahead of the call. */
  words: string
  /** All that it has said of the call so far. */
  call: JsonObject
  /** If it asks first. Only the first answer counts. */
  request?: { mayAllowOnce: boolean; answer(isAllowed: boolean): void }
}

export interface Visit {
  /** Shakes hands, and returns the session's id. */
  open(earlier: string | undefined, timeoutMs: number): Promise<string>
  /** Yields each call, and returns why it stopped. */
  prompt(text: string): AsyncGenerator<Step, StopReason>
  /** Resolves when the call has ended, or the guest can go no further until the next step is taken. */
  finished(call: JsonObject): Promise<void>
  /** Aborts when the program has died, or been ended. */
  lost: AbortSignal
  /** What it has said since its last step was taken, once. */
  takeWords(): string
  /** Of the whole session, in US dollars, if it has said. */
  cost(): number | undefined
  /** For an error from `open` or `prompt`. */
  explain(error: unknown, mask: (text: string) => string): string
  /** Resolves once the process is gone. */
  close(): Promise<void>
}

export const hasEnded = ({ status }: JsonObject): boolean => status === 'completed' || status === 'failed'

export function startVisit(
  argv: string[],
  { cwd, env, signal }: { cwd: string; env: Env; signal: AbortSignal },
): Visit {
  const calls = new Map<unknown, JsonObject>()
  const queued = new Set<JsonObject>()
  const steps: Step[] = []
  const unanswered = new Set<(response: RequestPermissionResponse) => void>()
  let [sessionId, words, count] = ['', '', 0]
  let cost: number | undefined
  /** Outside a prompt, updates are the replay of a session that is being loaded. */
  let isPrompting = false
  let isCancelled = false
  let change = Promise.withResolvers<void>()

  function changed(): void {
    change.resolve()
    change = Promise.withResolvers()
  }
  function takeWords(): string {
    const taken = words
    words = ''
    return taken
  }
  function merged(update: JsonObject): JsonObject {
    const call = calls.get(update.toolCallId) ?? {}
    calls.set(update.toolCallId, call)
    for (const key of ['title', 'kind', 'status', 'content', 'locations', 'rawInput', 'rawOutput'])
      call[key] = update[key] ?? call[key]
    return call
  }
  function queue(step: Omit<Step, 'words'>): void {
    queued.add(step.call)
    steps.push({ ...step, words: takeWords() })
    if (++count > MAX_CALLS) program.end(`it made over ${formatTokens(MAX_CALLS)} calls`)
    changed()
  }

  function onUpdate(update: JsonObject): void {
    const [kind, price, { text }] = [update.sessionUpdate, objectOf(update.cost), objectOf(update.content)]
    if (!isPrompting) return
    if (kind === 'usage_update' && price.currency === 'USD' && Number.isFinite(price.amount))
      cost = Math.max(0, Number(price.amount))
    if (kind === 'agent_message_chunk' && typeof text === 'string') {
      if (words.length + text.length <= MAX_WORDS) words += text
      else program.end(`it said over ${formatTokens(MAX_WORDS)} characters at once`)
    }
    if (kind !== 'tool_call' && kind !== 'tool_call_update') return
    // Some programs number their calls anew in each reply.
    if (kind === 'tool_call' && hasEnded(calls.get(update.toolCallId) ?? {})) calls.delete(update.toolCallId)
    const call = merged(update)
    if (!queued.has(call) && (hasEnded(call) || call.status === 'in_progress')) queue({ call })
    changed()
  }

  const program = startProgram(argv, {
    cwd,
    env,
    onUpdate,
    async onPermission({ toolCall, options }) {
      if (!isPrompting || isCancelled) return CANCELLED
      const { promise, resolve } = Promise.withResolvers<RequestPermissionResponse>()
      // Never an "always": it would stop asking, and our rules can change.
      const [first, ...others] = options.filter(({ kind }) => kind === 'allow_once')
      // Several are the answers to a question, and a yes would choose one in the user's name.
      const yes = others.length === 0 ? first : undefined
      const no = options.find(({ kind }) => kind === 'reject_once')
      function answer(isAllowed: boolean): void {
        const option = isAllowed ? yes : no
        resolve(option ? { outcome: { outcome: 'selected', optionId: option.optionId } } : CANCELLED)
      }
      unanswered.add(resolve)
      queue({ call: merged({ ...toolCall, status: 'pending' }), request: { mayAllowOnce: !!yes, answer } })
      return promise.finally(() => unanswered.delete(resolve))
    },
  })
  const { agent, during } = program

  async function close(): Promise<void> {
    if (!isCancelled) {
      isCancelled = true
      if (isPrompting) agent.notify('session/cancel', { sessionId }).catch(() => {})
      for (const answer of unanswered) answer(CANCELLED)
    }
    const timer = setTimeout(() => program.end('it did not stop when it was told to'), CANCEL_MS)
    while (isPrompting) await change.promise
    clearTimeout(timer)
    program.end('it was stopped')
    await program.ended
    stopping[Symbol.dispose]()
  }
  const stopping = addAbortListener(signal, close)

  async function sessionFor(earlier: string | undefined): Promise<string> {
    // No files and no terminal are offered. A guest that would use them can as well do without.
    const hello = await agent.request('initialize', { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} })
    if (hello?.protocolVersion !== PROTOCOL_VERSION)
      throw new Error(
        `it speaks version ${hello?.protocolVersion} of the protocol, and Latigo version ${PROTOCOL_VERSION}`,
      )
    const place = { cwd, mcpServers: [] }
    if (!earlier) {
      const { sessionId: id } = objectOf(await agent.request('session/new', place))
      if (typeof id !== 'string') throw new Error('it gave its session no id')
      return id
    }
    const { sessionCapabilities, loadSession } = hello.agentCapabilities ?? {}
    if (sessionCapabilities?.resume) await agent.request('session/resume', { ...place, sessionId: earlier })
    else if (loadSession) await agent.request('session/load', { ...place, sessionId: earlier })
    else throw new Error('it cannot resume a session. Start a new agent, and give it the whole task')
    return earlier
  }

  return {
    async open(earlier, timeoutMs) {
      const late = `it had not started a session after ${formatDuration(timeoutMs)}. Check that the command speaks ACP, or raise LATIGO_ACP_START_MS`
      const timer = setTimeout(() => program.end(late), timeoutMs)
      sessionId = await during(sessionFor(earlier)).finally(() => clearTimeout(timer))
      return sessionId
    },
    async *prompt(text) {
      isPrompting = true
      const reply = during(agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] }))
      void Promise.allSettled([reply]).then(() => {
        isPrompting = false
        for (const answer of unanswered) answer(CANCELLED)
        changed()
      })
      while (isPrompting || (steps.length > 0 && count <= MAX_CALLS)) {
        const step = steps.shift()
        // Nobody is asked on behalf of a guest that no longer waits for the answer.
        if (!step) await change.promise
        else if (isPrompting || !step.request) yield step
        else words = step.words + words
      }
      return (await reply)?.stopReason
    },
    async finished(call) {
      while (isPrompting && !hasEnded(call) && !steps.some(({ request }) => request)) await change.promise
    },
    lost: program.lost,
    takeWords,
    cost: () => cost,
    explain(error, mask) {
      const needsLogin = error instanceof RequestError && error.code === AUTH_REQUIRED
      const details = error instanceof RequestError && error.data ? ` ${JSON.stringify(error.data)}` : ''
      const said = oneLine(mask(messageOf(error) + details), 500).replace(/\.$/, '')
      const tail = mask(program.tail()).trim().slice(-500)
      return [
        error instanceof RequestError ? `it answered with the error "${said}".` : `${said}.`,
        needsLogin && 'Sign in with the program itself, or name the variable of its key in acpEnv.',
        said === 'it exited with code 127' && 'Install the program, or give its full path in acp.',
        tail && `The last that it printed: ${tail}`,
      ]
        .filter(Boolean)
        .join(' ')
    },
    close,
  }
}
