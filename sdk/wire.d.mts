/** The frames of the control protocol, which the SDK keeps to itself. */
import type { HookInput, PermissionUpdate, SDKMessage } from './types/index.mjs'
import type { JsonObject } from './types/messages.mjs'

export interface McpRequest {
  id?: number | string
  method: string
  params?: { name?: string; arguments?: unknown; requestId?: unknown }
}

export type Request =
  | {
      subtype: 'can_use_tool'
      tool_name: string
      input: JsonObject
      tool_use_id: string
      permission_suggestions?: PermissionUpdate[]
      decision_reason?: string
      agent_id?: string
    }
  | { subtype: 'hook_callback'; callback_id: string; input: HookInput; tool_use_id?: string }
  | { subtype: 'mcp_message'; server_name: string; message: McpRequest }
  | { subtype: 'elicitation' }

/** Answers a request from Latigo. */
export type Serve = (request: Request, signal: AbortSignal) => Promise<object>

/** Any frame but a control frame. */
export type News =
  SDKMessage | { type: 'system'; subtype: 'session_state_changed'; state: 'running' | 'requires_action' | 'idle' }

export type Frame =
  | News
  | { type: 'keep_alive' }
  | { type: 'control_request'; request_id: string; request: Request }
  | { type: 'control_cancel_request'; request_id: string }
  | { type: 'control_response'; response: { subtype: string; request_id: string; response?: unknown; error?: string } }
