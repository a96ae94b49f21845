/** The only wiring. Surfaces open a session here, send it commands and listen to its events. */

import { resolve } from 'node:path'
import { outfitFor } from '../context/outfit'
import { TOOL_SEARCH } from '../core/content'
import { notice } from '../core/entry'
import type { Emit } from '../core/event'
import { rememberPrompt } from '../session/history'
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
import { liveWorkplace } from './live-workplace'
import { openMemory } from './memory'
import type { Input, SessionOptions } from './options'
import { prompter } from './prompter'
import { settleCrash } from './reopen'
import { maskedEvent } from './secrets'
import type { Session } from './session'
import { builtInCommands } from './slash'
import { statusReader } from './status'
import { lookAround } from './surroundings'
import { createToolset } from './toolset'
import { runUserCommand } from './user-shell'
import { openWorktrees, type SessionWorktrees } from './worktrees'
import { continuedIn } from './worktrees/stored'

export type { Ticket } from './driver'
export type { PipedText } from './input'
export * from './manage'
export type { Status } from './status'
export type { Input, Session, SessionOptions }

/** `emit` must not block: the agent does not wait for its audience. */
export async function openSession(options: SessionOptions, emit: Emit): Promise<Session> {
  const { cwd } = options
  const describeSurroundings = lookAround(cwd, options.env)
  const { plugins, opening, secrets, ...base } = await openFoundation(continuedIn(options), emit)
  let worktrees: SessionWorktrees | undefined
  base.gate = movedGate(base.gate, () => worktrees?.worktree())
  const { store, place, gate, log, blobs, lineup, mask, warn } = base
  // A session that fails to open must not stay locked.
  using unlessOpened = new DisposableStack()
  unlessOpened.defer(log.close)
  const [{ model }] = lineup.chosen().routes

  const childEnv = () => secrets.childEnv(options.env)
  const links = linksTo(() => agent)
  const { notify, tasks } = links
  const recorder = createRecorder({ settings: () => store.current, policy: gate.policy, env: childEnv, cwd, emit })
  const ofCommands: Emit = (event) => {
    recorder.observe(event)
    emit(event)
  }
  const commands = await openCommands({ ...base, secrets, emit: ofCommands, notify, preamble: () => hooks.variables() })
  const host: Host = {
    ...base,
    ...links,
    commands,
    self: undefined,
    mayUse: toolFilter(base.definition),
    plugins: plugins.enabled,
    childEnv: () => secrets.childEnv(variablesOf(options.env, store.current)),
    fireHooks: (...event) => hooks.fire(...event),
    addHooks: (...declared) => hooks.add(...declared),
    callMcpTool: (...call) => extensions.mcp.callTool(...call),
  }
  const extensions: Extensions = await openExtensions(host, plugins)
  const { hooks } = extensions
  unlessOpened.defer(extensions.close)
  if (base.definition?.hooks)
    hooks.add({ file: base.definition.source, entries: base.definition.hooks }, base.definition.plugin)
  worktrees = openWorktrees(host, commands.shellPath)
  const equipment = [...extensions.all, worktrees]
  const [surroundings, toolset] = await Promise.all([
    describeSurroundings(commands.shellPath),
    createToolset(host, equipment),
    lineup.preload(),
  ])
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
  const tree = newTree(host, { commands, extensions, emit })
  const { ledger } = tree
  const agent: Agent = assemble({
    host,
    tree,
    hooks,
    toolset,
    recorder,
    equipment,
    surroundings: () => worktrees.surroundings() ?? surroundings,
    memory: memory.notices,
    isWork: (path) => !memory.holds(resolve(cwd, path)),
    publish(event) {
      emit(maskedEvent(event, mask))
      memory.observe(event)
      hooks.observe(event)
    },
  })
  const { driver, context, instructions, brief, charge, spent } = agent
  if (log.recovery) warn(log.recovery.message)
  await settleCrash(log, place, recorder.store, opening.source?.log !== place.log)
  for (const fact of log.recovery?.facts ?? []) log.append(fact)
  await worktrees.start(opening.source)

  const agents = () => [...tree.running.values()].map((child) => child.status())
  const status = statusReader({ log, gate, lineup, commands, context, spent, agents })
  const keepInHistory = (text: string) =>
    opening.isEphemeral || rememberPrompt(options.env, { session: place.id, cwd, text: mask.value(text) })
  const closing = new AbortController()
  const prompt: Session['prompt'] = prompter({
    blobs,
    gate,
    driver,
    slashCommands: () => slashCommands(),
    instructions,
    keepInHistory,
    warn,
  })
  const reach = {
    commands,
    extensions,
    driver,
    instructions,
    context,
    brief,
    charge,
    status,
    prompt,
    ledger,
    tasks,
    tree,
  }
  const builtIn = builtInCommands({ ...base, ...reach, closed: closing.signal })
  const slashCommands = () => [...builtIn, ...extensions.commands()]

  options.onOpen?.({ driver, log })
  unlessOpened.move()
  const source = !opening.source ? 'startup' : options.session.fork ? 'fork' : 'resume'
  return {
    id: place.id,
    get cwd() {
      return gate.folder()
    },
    get models() {
      const [first, ...fallbacks] = lineup.chosen().routes
      return [first.model, ...fallbacks.map((route) => route.model)] as const
    },
    get keySource() {
      const { apiKey, authToken, keySource } = lineup.chosen().first.endpoint
      return (apiKey ?? authToken) && keySource
    },
    childEnv,
    mode: gate.mode,
    setMode: gate.setMode,
    cycleMode: gate.cycleMode,
    objectionToAllowing: gate.objectionToAllowing,
    blobs,
    get toolNames() {
      const { tools } = context.epochFor(lineup.chosen().routes[0].model)
      const deferred = tools.some(({ name }) => name === TOOL_SEARCH) ? toolset.deferral.offered() : []
      return [...new Set([...tools, ...deferred].map(({ name }) => name))]
    },
    get slashCommands() {
      return slashCommands()
    },
    plugins: plugins.enabled,
    agentTypes: () => host.definitions.all().map(({ name }) => name),
    mcpServers: extensions.mcp.servers,
    ledger,
    prompt,
    runShell(command) {
      keepInHistory(`!${command}`)
      return driver.perform(`!${command}`, (turn) => runUserCommand(commands, command, turn))
    },
    foreground: commands.watched.tails,
    moveToBackground: commands.watched.moveAll,
    tasks: tasks.running,
    status,
    history: log.history,
    logPath: place.log,
    transcriptPath: hooks.transcriptPath,
    isStored: log.isStored,
    settings: () => store.current,
    refreshSettings: hooks.refreshSettings,
    workplace: () => liveWorkplace({ opening, log, recorder, driver, tasks }),
    started: hooks.start(source, { driver, instructions }),
    resumeDeferred: driver.resume,
    interrupt: driver.interrupt,
    idle: driver.idle,
    settled: agent.settled,
    async end(reason) {
      for (const words of await tasks.stopAll()) notify(notice('task', `The run ended. ${words}`))
      await hooks.end(reason)
      await worktrees.end()
    },
    close() {
      closing.abort()
      for (const child of tree.running.values()) child.stop()
      extensions.close()
      worktrees.close?.()
      memory.close()
      lineup.models.close()
      const jobs = commands.close()
      for (const changes of recorder.background()) driver.submit(changes)
      recorder.close()
      driver.close()
      log.close()
      return jobs
    },
  }
}
