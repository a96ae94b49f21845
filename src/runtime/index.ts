/** Wires the main agent. Surfaces open a session here, send it commands and listen to its events. */
import { resolve } from 'node:path'
import { outfitFor } from '../context/outfit'
import type { Emit } from '../core/event'
import { type Agent, assemble, linksTo } from './agent'
import { toolFilter } from './agents/role'
import { newTree } from './agents/tree'
import { createRecorder } from './checkpoints'
import { openCommands } from './commands'
import { variablesOf } from './environment'
import { type Extensions, openExtensions } from './extensions'
import type { Host } from './extensions/ports'
import { openFoundation } from './foundation'
import { movedGate } from './gate/move'
import { sessionOf } from './handle'
import { openMemory } from './memory'
import { type Observe, withObservers } from './observers'
import type { Input, SessionOptions } from './options'
import { settleCrash } from './reopen'
import { maskedEvent } from './secrets'
import type { Session } from './session'
import { lookAround } from './surroundings'
import { createToolset } from './toolset'
import { openWorktrees, type SessionWorktrees } from './worktrees'
import { continuedIn } from './worktrees/stored'

export type { Ticket } from './inbox'
export type { PipedText } from './input'
export * from './manage'
export type { Status } from './status'
export type { Input, Session, SessionOptions }

/** `emit` must not block: the agent does not wait for its audience. */
export const openSession = (options: SessionOptions, emit: Emit): Promise<Session> => withObservers(options, emit, wire)

async function wire(options: SessionOptions, emit: Emit, observe: Observe): Promise<Session> {
  const { cwd } = options
  const look = options.stay ? undefined : lookAround(cwd, options.env)
  const { plugins, opening, secrets, ...base } = await openFoundation(continuedIn(options), emit)
  let worktrees: SessionWorktrees | undefined
  base.gate = movedGate(base.gate, () => worktrees?.worktree())
  const { store, place, gate, log, lineup, mask, warn } = base
  // A session that fails to open must not stay locked, or leave a process behind.
  using unlessOpened = new DisposableStack()
  unlessOpened.defer(log.close)
  unlessOpened.defer(lineup.models.close)
  await observe(base)
  const [{ model }] = lineup.chosen().routes

  const childEnv = () => secrets.childEnv(options.env)
  const links = linksTo(() => agent)
  const { notify } = links
  const recorder = createRecorder({
    settings: () => store.current,
    policy: gate.policy,
    env: childEnv,
    cwd,
    emit,
    neighbours: options.neighbours,
  })
  const ofCommands: Emit = (event) => {
    recorder.observe(event)
    emit(event)
  }
  const commands = await openCommands({ ...base, secrets, emit: ofCommands, notify, preamble: () => hooks.variables() })
  unlessOpened.defer(commands.close)
  const host: Host = {
    ...base,
    ...links,
    commands,
    self: undefined,
    validators: new Map(),
    mayUse: toolFilter(base.definition),
    plugins: plugins.enabled,
    childEnv: () => secrets.childEnv(variablesOf(options.env, store.current)),
    fireHooks: (...event) => hooks.fire(...event),
    addHooks: (...declared) => hooks.add(...declared),
    callMcpTool: (...call) => extensions.mcp.callTool(...call),
    crons: () => extensions.all.flatMap(({ crons }) => crons?.() ?? []),
  }
  const extensions: Extensions = await openExtensions(host, plugins)
  const { hooks } = extensions
  unlessOpened.defer(extensions.close)
  if (base.definition?.hooks)
    hooks.add({ file: base.definition.source, entries: base.definition.hooks }, base.definition.plugin)
  worktrees = openWorktrees(host)
  const equipment = [...extensions.all, worktrees]
  const [toolset] = await Promise.all([createToolset(host, equipment), lineup.preload(), look?.asked])
  const memory = openMemory({
    conversation: log.conversation,
    policy: gate.policy,
    // A small window has no room for the rules of saving.
    canWrite:
      outfitFor(model, model.window ?? Infinity) !== 'compact' && toolset.tools.some(({ name }) => name === 'Write'),
    smallRoute: lineup.small,
    charge: links.charge,
    warn,
  })
  const closing = new AbortController()
  const tree = newTree(host, { commands, extensions, emit, closed: closing.signal })
  const agent: Agent = assemble({
    host,
    tree,
    hooks,
    toolset,
    recorder,
    equipment,
    surroundings: () => (worktrees.look() ?? look)?.notices(commands.shellPath) ?? [],
    memory: memory.notices,
    isWork: (path) => !memory.holds(resolve(cwd, path)),
    publish(event) {
      emit(maskedEvent(event, mask))
      memory.observe(event)
      hooks.observe(event)
    },
  })
  if (log.recovery) warn(log.recovery.message)
  await settleCrash(host, recorder.store, opening.source?.log !== place.log)
  for (const fact of log.recovery?.facts ?? []) log.append(fact)
  if (options.resumeAt) (await import('./resume-at')).resumeAt(log, options.resumeAt, options.session)
  await worktrees.start(opening.source)

  const session = sessionOf(agent, { opening, childEnv, toolset, worktrees, release })
  for (const { onOpen } of extensions.all) onOpen?.({ prompt: session.prompt, isBusy: agent.driver.isBusy })
  unlessOpened.move()
  return session

  function release(): void {
    closing.abort()
    extensions.close()
    worktrees?.close?.()
    memory.close()
    lineup.models.close()
  }
}
