/** The part of Claude Code's control protocol that carries permissions: questions out, answers and mode changes in. */
import { isObject, type JsonObject, objectsIn } from '../core/content'
import { messageOf } from '../core/errors'
import { grantOf, suggestionsShape } from '../core/grants'
import { ELICITATION } from '../core/mcp'
import { type Answer, type Ask, modeNamed, type Question } from '../core/permission'
import type { Session } from '../runtime'

export interface Control {
  ask: Ask
  /** Takes a control frame from the host. */
  receive(frame: JsonObject, session: Session): void
  /** The host can no longer answer, so every question is denied. */
  close(): void
}

/** Anything but a clear yes is a no. */
function answerOf(
  { tool }: Question,
  { subtype, response, error }: JsonObject,
  warn: (message: string) => void,
): Answer {
  if (subtype !== 'success' || !isObject(response))
    return { verdict: 'deny', message: `the host failed to answer (${error ?? 'no reason given'})` }
  if (tool === ELICITATION) return { verdict: 'allow', input: response }
  const { behavior, message, interrupt, updatedInput, updatedPermissions } = response
  if (behavior !== 'allow')
    return {
      verdict: 'deny',
      message: typeof message === 'string' ? message : undefined,
      interrupt: interrupt === true,
    }
  const grants = objectsIn(updatedPermissions).flatMap((update) => {
    const grant = grantOf(update)
    if (!grant) warn(`Latigo cannot apply the permission update ${JSON.stringify(update)}.`)
    return grant ?? []
  })
  return {
    verdict: 'allow',
    input: isObject(updatedInput) && Object.keys(updatedInput).length > 0 ? updatedInput : undefined,
    grants,
  }
}

function requestOf({ tool, input, callId, reason, suggestions, agent }: Question): JsonObject {
  if (tool === ELICITATION) return { subtype: 'elicitation', ...input }
  return {
    subtype: 'can_use_tool',
    tool_name: tool,
    input,
    tool_use_id: callId,
    ...(agent && { agent_id: agent.id }),
    decision_reason: reason,
    permission_suggestions: suggestionsShape(suggestions),
  }
}

function serve(request: JsonObject, session: Session): JsonObject {
  const mode = modeNamed(request.mode)
  if (request.subtype === 'interrupt') {
    session.interrupt()
    return { still_queued: [] }
  }
  if (request.subtype !== 'set_permission_mode')
    throw new Error(`Latigo does not support the control request "${request.subtype}".`)
  if (!mode) throw new Error(`There is no permission mode "${request.mode}".`)
  session.setMode(mode)
  return { mode }
}

export function openControl(output: { out(text: string): void; warn(message: string): void }): Control {
  const send = (frame: JsonObject) => output.out(`${JSON.stringify(frame)}\n`)
  const pending = new Map<unknown, { question: Question; resolve(answer: Answer): void }>()
  const gone: Answer = { verdict: 'deny', message: 'the host closed its input before it answered' }
  let isClosed = false

  const ask: Ask = async (question, signal) => {
    if (isClosed) return gone
    const request_id = crypto.randomUUID()
    const answer = Promise.withResolvers<Answer>()
    const cancel = () => {
      send({ type: 'control_cancel_request', request_id })
      answer.resolve({ verdict: 'deny', message: 'the turn was interrupted first' })
    }
    pending.set(request_id, { question, resolve: answer.resolve })
    signal.addEventListener('abort', cancel)
    send({ type: 'control_request', request_id, request: requestOf(question) })
    return answer.promise.finally(() => {
      pending.delete(request_id)
      signal.removeEventListener('abort', cancel)
    })
  }

  return {
    ask,
    receive({ type, request_id, request, response }, session) {
      if (type === 'control_response' && isObject(response)) {
        const asked = pending.get(response.request_id)
        asked?.resolve(answerOf(asked.question, response, output.warn))
      }
      if (type !== 'control_request') return
      try {
        send({
          type: 'control_response',
          response: { subtype: 'success', request_id, response: serve(isObject(request) ? request : {}, session) },
        })
      } catch (error) {
        send({ type: 'control_response', response: { subtype: 'error', request_id, error: messageOf(error) } })
      }
    },
    close() {
      isClosed = true
      for (const { resolve } of pending.values()) resolve(gone)
    },
  }
}
