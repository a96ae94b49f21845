/** A run's frames as facts that can be compared: their order, and each documented field. */
import { isObject, type JsonObject } from '../../src/core/content'

type Facts = Map<string, string>

const USAGE = ['input_tokens', 'output_tokens', 'cache_creation_input_tokens', 'cache_read_input_tokens']
const MODEL_USAGE =
  'inputTokens outputTokens cacheReadInputTokens cacheCreationInputTokens webSearchRequests costUSD ~contextWindow ~maxOutputTokens'
const under = (parent: string, names: string[]) =>
  names.map((name) => name.replace(/^~?/, (mark) => `${mark}${parent}.`)).join(' ')
const HOOK = '~hook_id hook_name hook_event'
const TASK = '~task_id ~tool_use_id'

/** By a frame's type or subtype. `*` is a first item. After `~` only the type counts: the value is an id, a time or a program's own words. */
const FIELDS: Record<string, string> = {
  init: 'cwd model permissionMode ~tools ~tools.* mcp_servers ~slash_commands.* ~skills ~agents.* ~plugins output_style apiKeySource ~claude_code_version',
  assistant: `~parent_tool_use_id error ${under('message', '~id type role model stop_reason stop_sequence usage.input_tokens ~usage.output_tokens'.split(' '))} ${under('message.content.*', 'type ~id name input text thinking signature'.split(' '))}`,
  user: `~parent_tool_use_id ~tool_use_result message.role ${under('message.content.*', 'type ~tool_use_id ~content is_error'.split(' '))}`,
  stream_event: `parent_tool_use_id ${under('event', 'index content_block.type content_block.name delta.type delta.text delta.thinking delta.signature delta.partial_json delta.stop_reason message.model'.split(' '))}`,
  status: 'status permissionMode',
  api_retry: 'attempt ~max_retries ~retry_delay_ms error_status error',
  permission_denied: 'tool_name ~tool_use_id ~message',
  hook_started: HOOK,
  hook_response: `${HOOK} output stdout stderr exit_code outcome`,
  task_started: `${TASK} description task_type`,
  task_progress: `${TASK} ~description usage.tool_uses last_tool_name`,
  task_updated: '~task_id patch.status',
  task_notification: `${TASK} status ~summary ~output_file`,
  control_request: `~request_id ${under('request', 'subtype tool_name input ~tool_use_id'.split(' '))}`,
  result: `subtype is_error result ~errors.* num_turns ~duration_ms ~duration_api_ms stop_reason terminal_reason api_error_status total_cost_usd structured_output ~permission_denials ${under('permission_denials.*', ['tool_name', '~tool_use_id', 'tool_input'])} ${under('usage', USAGE)} ${under('modelUsage.*', MODEL_USAGE.split(' '))}`,
}

const at = (value: unknown, path: string): unknown =>
  path
    .split('.')
    .reduce<unknown>(
      (inner, name) =>
        typeof inner !== 'object' || !inner
          ? undefined
          : name === '*'
            ? Object.values(inner)[0]
            : Reflect.get(inner, name),
      value,
    )

const typeOf = (value: unknown) => (value === null ? 'null' : Array.isArray(value) ? 'list' : typeof value)

function canonical(_: string, value: unknown): unknown {
  if (typeof value === 'number') return Number(value.toFixed(8))
  return isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => a.localeCompare(b))) : value
}

/** As in `system/init`, `assistant/text` or `child's user/tool_result`. */
export function labelOf(frame: JsonObject): string {
  const paths = frame.type === 'result' ? [] : ['subtype', 'event.type', 'request.subtype', 'message.content.*.type']
  const kind = paths.map((path) => at(frame, path)).find(Boolean)
  return `${frame.parent_tool_use_id ? "child's " : ''}${frame.type}${kind ? `/${kind}` : ''}`
}

export function factsOf(frames: JsonObject[]): Facts {
  const facts: Facts = new Map([['order', frames.map(labelOf).join(', ')]])
  for (const [label, group] of Map.groupBy(frames, labelOf))
    for (const [index, frame] of group.entries()) {
      const own = FIELDS[String(frame.type === 'system' ? frame.subtype : frame.type)]?.split(' ') ?? []
      for (const field of ['~uuid', '~session_id', ...own]) {
        const path = field.replace('~', '')
        const value = at(frame, path)
        if (value !== undefined)
          facts.set(`${label} ${index + 1}: ${path}`, field === path ? JSON.stringify(value, canonical) : typeOf(value))
      }
    }
  return facts
}
