/** Makes a child out of its parent: the same ports, each narrowed or given to it alone. */
import type { Kind } from '../../agents/guests/kind'
import childPrompt from '../../agents/prompts/child.md' with { type: 'text' }
import type { AgentInfo } from '../../core/agent'
import type { Emit } from '../../core/event'
import type { Turn } from '../../loop/ports'
import type { WrittenRule } from '../../permissions/rules/parse'
import type { ChildRecord } from '../../session/children'
import type { Log } from '../../session/log'
import { type Agent, assemble, linksTo } from '../agent'
import type { Watchers } from '../catch-up'
import { createRecorder } from '../checkpoints'
import type { Host } from '../extensions/ports'
import { narrowGate } from '../gate/narrow'
import type { Lineup } from '../models/lineup'
import type { SessionOptions } from '../options'
import { placeNotice } from '../surroundings'
import { createToolset } from '../toolset'
import type { Isolation } from './isolation'
import { denyRulesOf, policyChanges, toolFilter } from './role'

interface Parts {
  self: AgentInfo
  record: ChildRecord
  /** None for a fork. */
  definition: Kind | undefined
  lent: readonly WrittenRule[]
  isolation: Isolation | undefined
  lineup: Lineup
  log: Log
  hear: Emit
}

/** No prompt of a child is the user's, and none of its replies is shown as one. */
const UNSCREENED: Watchers['reception'] = {
  screens: () => false,
  screen: async () => ({ facts: [] }),
  display: (event) => event,
}

function optionsOf(parent: Agent, { self, record, definition }: Parts): SessionOptions {
  const { options } = parent.host
  const { ask, limits } = options
  return {
    ...options,
    ...(definition && {
      systemPrompt: { replace: definition.prompt.trim(), append: childPrompt.trim() },
      systemPromptFiles: {},
    }),
    answerSchema: record.answerSchema,
    verify: undefined,
    limits: { ...limits, maxTurns: Math.min(limits.maxTurns ?? Infinity, definition?.maxTurns ?? Infinity) },
    // Nobody could resume a call that a hook deferred, so that asks instead.
    isHeadless: false,
    ask: ask && ((question, signal) => ask({ ...question, agent: question.agent ?? self }, signal)),
  }
}

/** For a child whose loop runs on a worker, or in another program. */
async function loopElsewhere(host: Host, parent: Host, { record, definition }: Parts) {
  if (record.isolation === 'remote') {
    const { remoteTurn } = await import('../board/remote')
    return (turn: Turn) => remoteTurn(turn, host, record)
  }
  const acp = definition?.acp
  if (!acp) return undefined
  const { guestTurn } = await import('./guests')
  return (turn: Turn) => guestTurn(turn, { host, parent, record, acp })
}

export async function openChild(parent: Agent, parts: Parts): Promise<Agent & { close(): Promise<void> }> {
  const { self, record, definition, isolation, lineup, log, hear } = parts
  const { tree, host: above } = parent
  const { store } = above
  const options = optionsOf(parent, parts)
  const gate = narrowGate(isolation?.gate ?? above.gate, {
    mode: definition?.permissionMode,
    rules: [...(definition ? denyRulesOf(definition, options.cwd) : []), ...parts.lent],
    changes: policyChanges(definition, above),
    mayAllow: () => !store.current.get('allowManagedPermissionRulesOnly'),
  })
  const recorder = isolation
    ? createRecorder({
        settings: () => store.current,
        policy: gate.policy,
        env: above.childEnv,
        cwd: gate.folder(),
        emit: hear,
      })
    : // A hook's child would take the edit that it checks for a job's.
      { ...parent.recorder, ...(self.purpose === 'hook' && { background: () => [] }) }
  const emit: Emit = (event) => {
    recorder.observe(event)
    hear(event)
  }
  const links = linksTo(() => agent)
  const isWanted = toolFilter(definition)
  const host: Host = {
    ...above,
    ...links,
    options,
    self,
    definition,
    mayUse: (tool) => isWanted(tool) && above.mayUse(tool),
    log,
    gate,
    lineup,
    emit,
    commands: tree.commands.forChild({ gate, emit, notify: links.notify }),
    fireHooks: (...event) => hooks.fire(...event),
    addHooks: (...declared) => hooks.add(...declared),
  }
  const hooks = parent.hooks.below(host)
  if (definition?.hooks) hooks.add({ file: definition.source, entries: definition.hooks }, definition.plugin)
  const { refreshSettings } = tree.extensions.hooks
  // A remote child calls nothing here, so no server is started for it.
  const extensions = record.isolation === 'remote' ? [] : tree.extensions.all
  const equipment = await Promise.all(extensions.flatMap(({ forChild }) => forChild?.(host) ?? []))
  const surroundings = [placeNotice(gate.folder(), tree.commands.shellPath), ...(isolation?.notices ?? [])]
  const agent = assemble({
    host,
    tree,
    parent,
    equipment,
    recorder,
    // Whoever waits for a verdict may hold what the seated children are waiting for.
    ...(!self.purpose && { seat: tree.seats.seat() }),
    toolset: await createToolset(host, equipment),
    hooks: { ...hooks, reception: UNSCREENED, refreshSettings, catchUp: refreshSettings },
    epochFor: definition ? undefined : parent.context.epochFor,
    surroundings: () => surroundings,
    isWork: parent.isWork,
    loop: await loopElsewhere(host, above, parts),
    publish: hear,
  })

  async function close(): Promise<void> {
    const { jobs } = host.commands
    await Promise.allSettled(jobs.running().map(({ id }) => jobs.stop(id)))
    for (const { close } of equipment) close?.()
    try {
      for (const changes of recorder.background()) agent.driver.adopt(changes)
      agent.driver.close()
    } finally {
      if (isolation) recorder.close()
    }
  }
  return { ...agent, close }
}
