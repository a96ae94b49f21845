/** What a program can ask of a session besides prompts. It is loaded at the first such request. */

import { epochTokens, tokensIn, tokensOf, total, usedTokens } from '../../context/tokens'
import { type JsonObject, objectOf } from '../../core/content'
import { UserError } from '../../core/errors'
import type { Effort } from '../../core/model'
import type { Grant } from '../../core/permission'
import { isBlank } from '../../core/text'
import { BUILT_IN } from '../../extensions/styles/built-in'
import { requireBinding } from '../gate/grants'
import { redactor } from '../observers/redact'
import { modelOptions, answer as switchModel } from '../slash/model'
import { save } from '../slash/saving'
import type { Workings } from '../slash/workings'
import { openServers } from './servers'

export type Remote = ReturnType<typeof openRemote>

/** The estimates are scaled to add up to the size of the next request. */
function contextUse({ log: { conversation }, context, status }: Workings) {
  const { model, context: size } = status()
  const epoch = context.epochFor(model)
  const [notices = [], messages = []] = [true, false].map((wanted) =>
    conversation.messages.filter(({ kind }) => (kind === 'notice') === wanted),
  )
  const parts = [
    { name: 'System prompt', tokens: tokensIn(epoch.system) },
    { name: 'Tools', tokens: total(epoch.tools, tokensIn) },
    { name: 'Instructions', tokens: total(notices, tokensOf) },
    { name: 'Messages', tokens: total(messages, tokensOf) },
  ]
  const used = usedTokens(conversation) + (conversation.epoch ? 0 : epochTokens(epoch))
  const scale = used / total(parts, ({ tokens }) => tokens)
  return {
    model,
    used,
    window: size.window,
    compacts: context.tuning().isAuto,
    parts: parts.map(({ name, tokens }) => ({ name, tokens: Math.round(tokens * scale) })),
  }
}

function settingsOf({ store, mask, env }: Workings): JsonObject {
  const whole: JsonObject = {}
  for (const { key, name, value, shape } of store.current.applied) {
    const path = [...key.split('.'), ...(name === undefined ? [] : [name])]
    const last = path.pop() ?? key
    const holder = path.reduce((outer, step) => (outer[step] = objectOf(outer[step])), whole)
    holder[last] = shape === 'list' || key === 'hooks' ? [holder[last] ?? [], value].flat() : structuredClone(value)
  }
  // Variables and headers hold more secrets than the session's own keys.
  return JSON.parse(redactor(env, mask).json(whole, Number.POSITIVE_INFINITY))
}

export function openRemote(workings: Workings) {
  const { lineup, status, store, gate, extensions, closed } = workings
  const firstModel = status().model.id
  /** A report reads the extension's files afresh. */
  const reportBehind = async (command: string) =>
    (await extensions.all
      .find(({ commands }) => commands?.().some(({ names }) => names.includes(command)))
      ?.report?.()) ?? []
  return {
    servers: openServers(workings),
    agents: () => workings.definitions.all().map(({ name, description }) => ({ name, description })),
    models: async () => (await modelOptions(workings)).filter(({ asks }) => !asks),
    /** Without a name, back to the one that the session had. */
    setModel: (spec: string | undefined, signal: AbortSignal) => switchModel(workings, spec ?? firstModel, signal),
    setEffort: (effort: Effort | undefined) => lineup.choose(status().model.id, effort),
    setThinking: lineup.think,
    requireBinding: (grant: Grant) => requireBinding(grant, gate.policy(), gate.start),
    grant: (grant: Grant) => gate.grant(grant),
    contextUse: () => contextUse(workings),
    settings: () => settingsOf(workings),
    async styles() {
      const rows = await reportBehind('output-style')
      const found = rows.filter(({ status }) => status !== 'fail').map(({ name }) => name)
      const all = [...new Set([...BUILT_IN.map(({ names }) => names[0]), ...found])]
      return { chosen: store.current.get('outputStyle') ?? 'default', all }
    },
    save: (change: Parameters<typeof save>[1]) => save(workings, change),
    reloadSkills: () => reportBehind('reload-skills'),
    async rename(title: string) {
      if (isBlank(title)) throw new UserError('The title is empty.')
      await (await import('../slash/rename')).answer(workings, title, closed)
    },
    stopTask: async (id: string) => (await import('../slash/tasks')).answer(workings, `stop ${id}`),
    readFile: async (path: string, most: number) => (await import('./files')).readFile(workings, path, most),
    markSeen: async (path: string, mtimeMs: number) => (await import('./files')).markSeen(workings, path, mtimeMs),
    suggestFiles: async (query: string) => (await import('./files')).suggestFiles(workings, query),
    rewindFiles: async (uuid: string, isDry: boolean) =>
      (await import('./rewind')).rewindFiles(await workings.workplace(), uuid, isDry),
  }
}
