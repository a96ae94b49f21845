/** Puts the gate's questions to a program: the host, or an MCP tool. Anything but a clear yes is a no. */
import { isObject, type JsonObject, objectsIn, parseJson } from '../../core/content'
import { wholeNumber } from '../../core/env'
import { messageOf } from '../../core/errors'
import { grantOf, suggestionsShape } from '../../core/grants'
import { ELICITATION } from '../../core/mcp'
import type { Answer, Ask, Question } from '../../core/permission'
import { formatDuration } from '../../core/text'
import type { Session } from '../../runtime'
import type { Wire } from './wire'

/** Long, since a host often passes the question on to a person. */
const PATIENCE_MS = 3_600_000

type Warn = (message: string) => void

function answerOf({ tool }: Question, response: unknown, warn: Warn): Answer {
  if (!isObject(response)) return { verdict: 'deny', message: 'the host failed to answer (its reply is not an object)' }
  if (tool === ELICITATION) return { verdict: 'allow', input: response }
  const { behavior, message, interrupt, updatedInput, updatedPermissions } = response
  if (behavior !== 'allow')
    return {
      verdict: 'deny',
      message: typeof message === 'string' ? message : undefined,
      interrupt: interrupt === true,
    }
  // The host meant some other call to run, so the original must not.
  if (updatedInput != null && !isObject(updatedInput))
    return { verdict: 'deny', message: 'the host failed to answer (its updatedInput is not an object)' }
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

function asking(put: (question: Question, signal: AbortSignal) => Promise<unknown>, warn: Warn): Ask {
  const patience = wholeNumber(process.env, 'LATIGO_HOST_TIMEOUT_MS') ?? PATIENCE_MS
  return async (question, signal) => {
    const late = new AbortController()
    const timer = setTimeout(() => late.abort(), patience)
    try {
      return answerOf(question, await put(question, AbortSignal.any([signal, late.signal])), warn)
    } catch (error) {
      if (signal.aborted) return { verdict: 'deny', message: 'the turn was interrupted first' }
      const silence = late.signal.aborted && `the host did not answer within ${formatDuration(patience)}`
      return { verdict: 'deny', message: silence || messageOf(error) }
    } finally {
      clearTimeout(timer)
    }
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

export const askHost = (wire: Wire, warn: Warn): Ask =>
  asking((question, signal) => wire.request(requestOf(question), signal), warn)

/** `--permission-prompt-tool mcp__server__tool`. */
export const askTool = (name: string, session: () => Session | undefined, warn: Warn): Ask =>
  asking(async ({ tool, input, callId }, signal) => {
    const remote = await session()?.remote()
    if (!remote || tool === ELICITATION) throw new Error(`${name} cannot answer this`)
    try {
      return parseJson(await remote.servers.call(name, { tool_name: tool, input, tool_use_id: callId }, signal))
    } catch (error) {
      if (!signal.aborted) warn(`--permission-prompt-tool failed, so ${tool} was denied: ${messageOf(error)}`)
      throw error
    }
  }, warn)
