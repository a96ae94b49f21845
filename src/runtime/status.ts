/** A session at a glance. It is asked after every event, so nothing here grows with the session. */

import { usedTokens } from '../context/tokens'
import { marksOf } from '../context/window'
import type { AgentStatus } from '../core/agent'
import type { AssistantMessage, Message } from '../core/entry'
import type { JobInfo } from '../core/event'
import { type Spent, totalTokens } from '../core/ledger'
import { isSameList } from '../core/memoize'
import type { Effort, Model, Usage } from '../core/model'
import type { UserMode } from '../core/permission'
import type { Todo } from '../core/tool'
import type { ContextPorts } from '../loop/ports'
import type { Log } from '../session/log'
import { branchAt } from './branch'
import type { Commands } from './commands'
import type { Gate } from './gate'
import type { Lineup } from './models/lineup'

export interface Status {
  model: Model
  effort: Effort | undefined
  mode: UserMode
  sandbox: 'on' | 'off' | 'unavailable'
  /** In tokens. `last` is the server's count for the latest reply. */
  context: { used: number; window: number | undefined; last: Usage | undefined }
  /** By the whole session, earlier runs too. */
  spent: Spent
  branch: string | undefined
  name: string | undefined
  /** The working directories besides the first. */
  folders: readonly string[]
  todos: readonly Todo[]
  jobs: JobInfo[]
  /** The running children, at any depth, in the order of their start. */
  agents: AgentStatus[]
}

interface Parts {
  log: Log
  gate: Gate
  lineup: Lineup
  commands: Commands
  context: ContextPorts
  spent(): Spent
  agents(): AgentStatus[]
}

const isCounted = (message: Message): message is AssistantMessage =>
  message.kind === 'assistant' && !!message.usage && totalTokens(message.usage) > 0

export function statusReader({ log, gate, lineup, commands, context, spent, agents }: Parts): () => Status {
  const { conversation } = log
  let known: { key: unknown[]; used: number; last: Usage | undefined } | undefined

  /** Without a count from the server, the whole conversation is estimated, so that is done once for each change. */
  function size() {
    const { messages, measured, epoch } = conversation
    const key = [messages, messages.at(-1), measured, epoch]
    if (!known || !isSameList(known.key, key))
      known = { key, used: usedTokens(conversation), last: messages.findLast(isCounted)?.usage }
    return { used: known.used, last: known.last }
  }

  return () => {
    const { routes, terms } = lineup.chosen()
    const [{ model }] = routes
    const { window } = marksOf(model, {}, context.learned.get(model.id))
    return {
      model,
      effort: terms.effort,
      mode: gate.mode(),
      sandbox: commands.sandbox.state(),
      context: { ...size(), window: Number.isFinite(window) ? window : undefined },
      spent: spent(),
      branch: branchAt(gate.folder()),
      name: log.name(),
      folders: gate.policy().working.slice(1),
      todos: conversation.todos,
      jobs: commands.jobs.running(),
      agents: agents(),
    }
  }
}
