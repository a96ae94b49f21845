/** What a host may ask of a running session. */
import * as z from 'zod/mini'
import { version } from '../../../package.json'
import type { JsonObject } from '../../core/content'
import { UserError } from '../../core/errors'
import { modeNamed } from '../../core/permission'
import { modelName } from '../../core/shapes'
import type { Session } from '../../runtime'
import { anyObject, fieldsOf } from './fields'
import { flagSettings } from './flag-settings'
import type { Inbox } from './inbox'
import { commandsShape, modelsShape } from './initialize'

export type Serve = (request: JsonObject, signal: AbortSignal) => Promise<JsonObject | undefined>

/** These may wait for another process, and nothing that follows them waits for that. */
export const isSlow = (subtype: unknown): boolean => /^(mcp_|stop_task$)/.test(String(subtype))

const REFUSED = new Map([
  ['update_settings', 'Use apply_flag_settings, or run latigo config.'],
  ['get_usage', 'Each result frame has the usage and the cost.'],
  ['read_file', 'Read the file in the host.'],
  ['seed_read_state', 'The model reads a file again before it edits it.'],
  ['reload_plugins', 'Resume the session in a new process.'],
  ['mcp_call', 'It would run a tool without the permission rules. Call the server from the host.'],
  ['file_suggestions', 'List the files in the host.'],
])

const serverName = z.string()

export function requestServer(session: Session, inbox: Inbox, warn: (message: string) => void): Serve {
  const { remote } = session
  const served: Record<string, Serve> = {
    async interrupt({ cancel_queued }) {
      const queued = await inbox.interrupt(cancel_queued === true)
      return cancel_queued === true ? { still_queued: [], cancelled: queued } : { still_queued: queued }
    },
    cancel_async_message: async (request) => ({
      cancelled: inbox.cancel(fieldsOf(request, { message_uuid: z.string() }).message_uuid),
    }),
    async set_model(request, signal) {
      const { model } = fieldsOf(request, { model: z.nullish(z.string()) })
      await (await remote()).setModel(model && model !== 'default' ? model : undefined, signal)
      return { model: modelName(session.models[0].id) }
    },
    async set_max_thinking_tokens(request) {
      const { max_thinking_tokens: most } = fieldsOf(request, {
        max_thinking_tokens: z.nullish(z.int().check(z.gte(0))),
      })
      await (await remote()).setThinking(most ?? undefined)
    },
    apply_flag_settings: flagSettings(session),
    async rename_session(request) {
      await (await remote()).rename(fieldsOf(request, { title: z.string() }).title)
    },
    async stop_task(request) {
      await (await remote()).stopTask(fieldsOf(request, { task_id: z.string() }).task_id)
    },
    async background_tasks({ tool_use_id: id }) {
      const running = session.foreground().map(({ callId }) => callId)
      if (id && !running.includes(String(id))) return { backgrounded: false }
      if (id && running.length > 1)
        throw new UserError('Latigo moves all running commands together. Leave tool_use_id out.')
      return { backgrounded: session.moveToBackground() }
    },

    async rewind_files(request) {
      const { user_message_id: id, dry_run } = fieldsOf(request, {
        user_message_id: z.string(),
        dry_run: z.nullish(z.boolean()),
      })
      try {
        const { paths, insertions, deletions, left } = await (await remote()).rewindFiles(id, !!dry_run)
        if (!dry_run) for (const { path, reason } of left) warn(`${path} was not put back: ${reason}.`)
        return {
          canRewind: true,
          filesChanged: paths,
          insertions,
          deletions,
          ...(left.length > 0 && { filesLeft: left }),
        }
      } catch (error) {
        if (dry_run && error instanceof UserError) return { canRewind: false, error: error.message }
        throw error
      }
    },

    async get_context_usage() {
      const { model, used, window = 0, compacts, parts } = (await remote()).contextUse()
      const free = { name: 'Free space', tokens: Math.max(window - used, 0), kind: 'free' }
      return {
        categories: [...parts.map((part) => ({ ...part, kind: 'used' })), free].map((each) => ({ ...each, color: '' })),
        totalTokens: used,
        maxTokens: window,
        rawMaxTokens: window,
        percentage: window && Math.round((used / window) * 100),
        model: modelName(model.id),
        isAutoCompactEnabled: compacts,
        // The SDK's types promise these lists.
        ...Object.fromEntries(['gridRows', 'memoryFiles', 'mcpTools', 'agents'].map((list) => [list, []])),
      }
    },
    get_settings: async () => ({ effective: (await remote()).settings() }),
    get_binary_version: async () => ({ version }),
    list_models: async () => ({ models: await modelsShape(session) }),
    reload_skills: async () => ({ skills: commandsShape(session.slashCommands.filter(({ isSkill }) => isSkill)) }),

    mcp_status: async () => ({
      mcpServers: (await (await remote()).servers.list()).map(({ name, status, scope, info, cause, tools }) => ({
        name,
        status,
        scope: scope === 'flag' ? 'dynamic' : scope,
        serverInfo: info,
        error: cause,
        tools: tools.map(({ name, description }) => ({ name, description })),
      })),
    }),
    mcp_set_servers: async (request) =>
      (await remote()).servers.replace(fieldsOf(request, { servers: anyObject }).servers),
    async mcp_reconnect(request) {
      await (await remote()).servers.reconnect(fieldsOf(request, { serverName }).serverName)
    },
    async mcp_toggle(request) {
      const { serverName: name, enabled } = fieldsOf(request, { serverName, enabled: z.boolean() })
      await (await remote()).servers.toggle(name, enabled)
    },
    async mcp_read_resource(request, signal) {
      const { serverName: name, uri } = fieldsOf(request, { serverName, uri: z.string() })
      return { contents: (await (await remote()).servers.readResource(name, uri, signal)).contents }
    },
  }

  return async (request, signal) => {
    const subtype = String(request.subtype)
    const serve = Object.hasOwn(served, subtype) && served[subtype]
    if (serve) return serve(request, signal)
    throw new UserError(
      `Latigo does not support the control request "${subtype}". ${REFUSED.get(subtype) ?? ''}`.trim(),
    )
  }
}

/** Not async, so that the reply goes out ahead of the frame that tells of the change. */
export function setPermissionMode(session: Session, request: JsonObject): JsonObject {
  const mode = modeNamed(request.mode)
  if (!mode) throw new UserError(`There is no permission mode "${request.mode}".`)
  session.setMode(mode)
  return { mode }
}
