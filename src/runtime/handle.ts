/** Makes of the main agent what a surface holds. */
import { TOOL_SEARCH } from '../core/content'
import { rememberPrompt } from '../session/history'
import type { Opening } from '../session/log'
import type { Agent } from './agent'
import { liveWorkplace } from './live-workplace'
import { prompter } from './prompter'
import type { Session } from './session'
import { builtInCommands } from './slash'
import type { Workings } from './slash/workings'
import { statusReader } from './status'
import type { Toolset } from './toolset'
import { runUserCommand } from './user-shell'
import type { SessionWorktrees } from './worktrees'

interface Parts extends Pick<Session, 'childEnv'> {
  opening: Opening
  toolset: Toolset
  worktrees: SessionWorktrees
  /** Closes what the agent was given: its extensions, memory and models. */
  release(): void
}

export function sessionOf(agent: Agent, { opening, childEnv, toolset, worktrees, release }: Parts): Session {
  const { host, tree, recorder, driver, context, instructions, brief, spent } = agent
  const { options, store, place, gate, log, blobs, lineup, mask, warn, tasks } = host
  const { commands, extensions, ledger, closed } = tree
  const { hooks } = extensions
  const { cwd } = options

  const agents = () => [...tree.running.values()].map((child) => child.status())
  const status = statusReader({ log, gate, lineup, commands, context, spent, agents })
  const keepInHistory = (text: string) =>
    opening.isEphemeral || rememberPrompt(options.env, { session: place.id, cwd, text: mask.value(text) })
  const prompt: Session['prompt'] = prompter({
    blobs,
    gate,
    driver,
    slashCommands: () => slashCommands(),
    instructions,
    keepInHistory,
    warn,
  })
  const workplace = () => liveWorkplace({ opening, log, recorder, driver, tasks })
  const workings: Workings = {
    ...host,
    tree,
    driver,
    context,
    instructions,
    brief,
    commands,
    extensions,
    ledger,
    closed,
    prompt,
    status,
    workplace,
  }
  const builtIn = builtInCommands(workings)
  const slashCommands = () => [...builtIn, ...extensions.commands()]

  let remote: ReturnType<Session['remote']> | undefined
  options.onOpen?.({ driver, log, commands, gate, tasks })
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
    mask,
    mode: gate.mode,
    setMode: gate.setMode,
    mayHaveMode: gate.mayHave,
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
    plugins: host.plugins,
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
    lateReceipt: driver.lateReceipt,
    status,
    history: log.history,
    logPath: place.log,
    transcriptPath: hooks.transcriptPath,
    isStored: log.isStored,
    settings: () => store.current,
    refreshSettings: hooks.refreshSettings,
    workplace,
    remote: () => (remote ??= import('./remote').then(({ openRemote }) => openRemote(workings))),
    started: hooks.start(source, { driver, instructions }),
    resumeDeferred: driver.resume,
    interrupt: driver.interrupt,
    idle: driver.idle,
    settled: agent.settled,
    async end(reason) {
      // Mail can still come, from a teammate that is being stopped or from another session.
      driver.retire()
      await agent.stopTasks()
      await hooks.end(reason)
      await worktrees.end()
    },
    close() {
      for (const child of tree.running.values()) child.stop()
      release()
      const jobs = commands.close()
      for (const changes of recorder.background()) driver.submit(changes)
      recorder.close()
      driver.close()
      log.close()
      return jobs
    },
  }
}
