/** Answers Latigo's requests with the program's own functions. */
/** @import { HookCallback, HookEvent, Options } from './types/index.mjs' */
/** @import { Request, Serve } from './wire.mjs' */
import { messageOf } from './errors.mjs'
import { mcpResponder } from './tools.mjs'

/**
 * What follows when a hook throws, times out or answers wrongly.
 * @type {Record<HookEvent, 'block' | 'continue'>}
 */
const ON_FAILURE = {
  PreToolUse: 'block',
  PermissionRequest: 'block',
  UserPromptSubmit: 'block',
  PreCompact: 'block',
  PostToolUse: 'continue',
  PostToolUseFailure: 'continue',
  Stop: 'continue',
  SubagentStart: 'continue',
  SubagentStop: 'continue',
  PostCompact: 'continue',
}

/** @type {(options: Options, request: Extract<Request, { subtype: 'can_use_tool' }>, signal: AbortSignal) => Promise<object>} */
async function permission({ canUseTool }, request, signal) {
  try {
    const answer = await canUseTool?.(request.tool_name, request.input, {
      signal,
      toolUseID: request.tool_use_id,
      decisionReason: request.decision_reason,
      suggestions: request.permission_suggestions ?? [],
      agentID: request.agent_id,
    })
    if (answer?.behavior === 'allow' || answer?.behavior === 'deny') return answer
    throw new Error('it returned no behavior')
  } catch (error) {
    return { behavior: 'deny', message: `canUseTool failed: ${messageOf(error)}` }
  }
}

/**
 * `declared` is what `initialize` says of the callbacks.
 * @type {(options: Options) => { declared: object, serve: Serve }}
 */
export function callbacksOf(options) {
  /** @type {Map<string, HookCallback>} */
  const byId = new Map()
  const register = (/** @type {unknown} */ hook) => {
    if (typeof hook !== 'function') throw new TypeError('Each hook must be a function.')
    const id = `hook_${byId.size}`
    byId.set(id, /** @type {HookCallback} */ (hook))
    return id
  }
  const hooks = Object.entries(options.hooks ?? {}).map(([event, groups = []]) => {
    if (!Object.hasOwn(ON_FAILURE, event))
      throw new TypeError(`There is no hook event ${event}. The events are ${Object.keys(ON_FAILURE).join(', ')}.`)
    if (!Array.isArray(groups) || !groups.every((group) => Array.isArray(group?.hooks)))
      throw new TypeError(`Give hooks as { ${event}: [{ hooks: [callback] }] }.`)
    const declared = groups.map(({ matcher, timeout, hooks }) => {
      // Latigo would only warn of a broken pattern, and run on without the hook.
      if (matcher && matcher !== '*') new RegExp(matcher)
      const onFailure = ON_FAILURE[/** @type {HookEvent} */ (event)]
      return { matcher, timeout, onFailure, hookCallbackIds: hooks.map(register) }
    })
    return [event, declared]
  })
  const servers = new Map(
    Object.entries(options.mcpServers ?? {}).flatMap(([name, server]) =>
      server.type === 'sdk' ? [/** @type {const} */ ([name, mcpResponder(server)])] : [],
    ),
  )

  return {
    declared: { hooks: Object.fromEntries(hooks), sdkMcpServers: [...servers.keys()] },
    async serve(request, signal) {
      if (request.subtype === 'can_use_tool') return permission(options, request, signal)
      if (request.subtype === 'elicitation') return { action: 'decline' }
      const hook = request.subtype === 'hook_callback' && byId.get(request.callback_id)
      if (hook) return (await hook(request.input, request.tool_use_id, { signal })) ?? {}
      const respond = request.subtype === 'mcp_message' && servers.get(request.server_name)
      if (respond) return { mcp_response: await respond(request.message, signal) }
      throw new Error(`The SDK cannot answer this ${request.subtype} request.`)
    },
  }
}
