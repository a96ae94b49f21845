/** What a host may ask of a running session. */
import * as z from 'zod/mini'
import { version } from '../../../package.json'
import type { JsonObject } from '../../core/content'
import { UserError } from '../../core/errors'
import { modeNamed } from '../../core/permission'
import { modelName } from '../../core/shapes'
import type { Session } from '../../runtime'
import { anyObject, fieldsOf, type Serve } from './fields'
import { fileRequests } from './file-requests'
import { flagSettings } from './flag-settings'
import type { Inbox } from './inbox'
import { commandsShape, modelsShape } from './initialize'
import { serverRequests } from './server-requests'
import type { Meter } from './usage'

/** These may wait for another process, and nothing that follows them waits for that. */
export const isSlow = (subtype: unknown): boolean => /^(mcp_|stop_task$|file_suggestions$)/.test(String(subtype))

/** Settings files hold hooks and rules, so a host may write only these keys. */
const WRITABLE = {
  localSettings: { key: 'outputStyle', scope: 'local' },
  userSettings: { key: 'effortLevel', scope: 'user' },
} as const

interface Parts {
  session: Session
  inbox: Inbox
  meter: Meter
  warn(message: string): void
}

export function requestServer({ session, inbox, meter, warn }: Parts): Serve {
  const { remote } = session
  const served: Record<string, Serve> = {
    ...fileRequests(session, warn),
    ...serverRequests(session),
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
    async update_settings(request) {
      const { source, settings } = fieldsOf(request, {
        source: z.enum(['localSettings', 'userSettings']),
        settings: anyObject,
      })
      const { key, scope } = WRITABLE[source]
      const text = settings[key]
      if (typeof text !== 'string' || Object.keys(settings).length > 1)
        throw new UserError(`Nothing was written: in ${source}, a host can set only ${key}, to a string.`)
      await (await remote()).save({ key, text, scope })
    },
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

    get_usage: async () => meter.read(session),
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
    async reload_skills() {
      await (await remote()).reloadSkills()
      return { skills: commandsShape(session.slashCommands.filter(({ isSkill }) => isSkill)) }
    },
    reload_plugins: () =>
      Promise.reject(new UserError('Plugins are loaded once, as a session opens. Resume it in a new process.')),
  }

  return async (request, signal) => {
    const { subtype } = request
    if (typeof subtype !== 'string') throw new UserError('A control request needs a subtype, as a string.')
    const serve = Object.hasOwn(served, subtype) && served[subtype]
    if (serve) return serve(request, signal)
    throw new UserError(`Latigo does not support the control request "${subtype}".`)
  }
}

/** Not async, so that the reply goes out ahead of the frame that tells of the change. */
export function setPermissionMode(session: Session, request: JsonObject): JsonObject {
  const mode = modeNamed(fieldsOf(request, { mode: z.string() }).mode)
  if (!mode) throw new UserError(`There is no permission mode "${request.mode}".`)
  session.setMode(mode)
  return { mode }
}
