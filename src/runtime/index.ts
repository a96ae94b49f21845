/** The only wiring. Surfaces open a session here, send it commands and listen to its events. */

import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { openSettings } from '../config/settings'
import { retryVariables } from '../config/variables'
import { textOf } from '../core/content'
import type { Fact, Notice } from '../core/entry'
import { type Emit, type JobInfo, warning } from '../core/event'
import { type Ledger, record } from '../core/ledger'
import type { Model } from '../core/model'
import type { UserMode } from '../core/permission'
import type { Blobs } from '../core/tool'
import { latigoHome, userHome } from '../host/app'
import type { Turn } from '../loop/ports'
import { decide, mayShow } from '../permissions/decide'
import { preload, secretsOf } from '../providers/routes'
import { openBlobs } from '../session/blobs'
import { rememberPrompt } from '../session/history'
import { openLog } from '../session/log'
import { blobFolder } from '../session/place'
import { briefing } from './briefing'
import { createRecorder } from './checkpoints'
import { openCommands } from './commands'
import { createDriver } from './driver'
import { settingsEnv } from './environment'
import { nextEpoch } from './epoch'
import { openGate } from './gate'
import { createClassifier } from './gate/classifier'
import { settler } from './gate/settle'
import { userMessage } from './input'
import { openRoutes } from './models'
import { chooseLog } from './opening'
import type { Input, SessionOptions } from './options'
import { crashFacts } from './recover'
import { describeSurroundings } from './surroundings'
import { createToolset } from './toolset'

export * from './manage'
export type { Input, SessionOptions }

export interface Session {
  id: string
  cwd: string
  /** The model, then its fallbacks. */
  models: readonly [Model, ...Model[]]
  /** The variable that the model's key came from. */
  keySource: string | undefined
  mode(): UserMode
  /** Throws if the mode is forbidden. */
  setMode(mode: UserMode): void
  toolNames: readonly string[]
  blobs: Blobs
  /** What has been spent since the session was opened. */
  ledger: Ledger
  /** Joins the running turn at its next step, or starts one. Without `startsTurn`, it waits for a later prompt. */
  prompt(input: Input, options?: { startsTurn: boolean }): Promise<void>
  interrupt(): void
  idle(): Promise<void>
  /** Ends every process that the session started, and returns the jobs that were still running. */
  close(): JobInfo[]
}

/** `emit` must not block: the agent does not wait for its audience. */
export async function openSession(options: SessionOptions, emit: Emit): Promise<Session> {
  const { cwd, bare } = options
  const warn = (message: string) => emit(warning(message))
  const store = await openSettings(options, warn)
  const env = { ...options.env, ...settingsEnv(store.current) }
  // Latigo's own folders go by the environment that it was started with.
  const opening = await chooseLog(options.session, options, warn)
  const { place } = opening
  const planFile = join(latigoHome(options.env), 'plans', `${place.id}.md`)
  // Whoever asked for the change is answered first.
  const onModeChange = (mode: UserMode) => queueMicrotask(() => emit({ kind: 'mode', mode }))
  const gate = openGate({ options, store, session: { folder: place.folder, planFile }, warn, onModeChange })
  if (gate.mode() === 'bypassPermissions' && process.getuid?.() === 0)
    warn('Permissions are skipped and Latigo runs as root: the model can change anything on this machine.')
  const log = openLog(opening)
  // A session that fails to open must not stay locked.
  using unlessOpened = new DisposableStack()
  unlessOpened.defer(log.close)
  const { conversation } = log
  const blobs = openBlobs(blobFolder(place))
  // Replies name their model too, should the epoch be among the lost.
  const resumed = (conversation.epoch ?? conversation.messages.findLast((each) => each.kind === 'assistant'))?.model
  const routes = await openRoutes(options, { env, settings: store.current, resumed, blobs })
  const [{ model }, ...fallbacks] = routes

  const secrets = routes.flatMap((route) => secretsOf(route.model, env))
  const notify = (news: Notice) => driver.submit(news)
  const recorder = createRecorder({ settings: () => store.current, policy: gate.policy, env: options.env, cwd, emit })
  const commands = await openCommands({ options, store, gate, place, secrets, emit: recorder.emit, notify })
  // git answers while the SDK loads.
  const [surroundings, toolset] = await Promise.all([
    describeSurroundings({ cwd, env: commands.env, shell: commands.shellPath, bare }, warn),
    createToolset(options, place.id, commands, gate, warn),
    preload(model, env),
  ])
  const epoch = nextEpoch(conversation.epoch, model.id, toolset.tools, options, warn)
  const firstFacts: Fact[] = [...(log.recovery?.facts ?? []), ...(epoch ? [epoch] : [])]
  if (log.recovery) warn(log.recovery.message)
  // Not emitted: they belong to the run that died.
  for (const fact of await crashFacts(conversation, recorder.store)) log.append(fact)

  const ledger: Ledger = new Map()
  const retry = retryVariables(env)
  const workingDirectory = () => (conversation.cwd && existsSync(conversation.cwd) ? conversation.cwd : cwd)

  const append: Turn['append'] = (fact) => {
    if (fact.kind === 'assistant' || fact.kind === 'usage') record(ledger, fact)
    return log.append(fact)
  }
  const classify = createClassifier({
    route: routes[0],
    messages: () => conversation.messages,
    guidance: () => ({
      environment: store.current.list('autoMode.environment'),
      allow: store.current.list('autoMode.allow'),
      block: store.current.list('autoMode.soft_deny'),
    }),
    charge: (charge) => emit(append({ kind: 'usage', ...charge })),
  })
  const settle = settler({ gate, ask: options.ask, classify, interrupt: () => driver.interrupt() })

  const createTurn = (inputs: Pick<Turn, 'signal' | 'takeInput'>): Turn => ({
    ...inputs,
    conversation,
    append,
    sync: log.sync,
    routes,
    retry,
    tools: toolset.tools,
    decide: (request) => decide(gate.policy(), request),
    settle,
    checks: toolset.createChecks(driver.record),
    record: recorder.before,
    limits: options.limits,
    ledger,
    toolContext: (callId) => ({
      callId,
      cwd: workingDirectory(),
      home: userHome(options.env),
      mayShow: (path) => mayShow(gate.policy(), path),
      seen: conversation.seen,
      todos: conversation.todos,
      blobs,
      signal: inputs.signal,
    }),
  })
  const brief = briefing(conversation, firstFacts, surroundings, gate)
  const driver = createDriver({
    log,
    emit,
    createTurn,
    jobChanges: recorder.background,
    brief: () => store.refresh().then(brief),
  })

  unlessOpened.move()
  return {
    id: place.id,
    cwd,
    models: [model, ...fallbacks.map((route) => route.model)],
    keySource: secretsOf(model, env).findLast((name) => env[name]),
    mode: gate.mode,
    setMode: gate.setMode,
    blobs,
    toolNames: toolset.tools.map(({ name }) => name),
    ledger,
    async prompt(input, how) {
      const message = await userMessage(input, blobs)
      if (!opening.isEphemeral) rememberPrompt(options.env, { session: place.id, cwd, text: textOf(message.content) })
      driver.submit(message, how?.startsTurn ?? true)
    },
    interrupt: driver.interrupt,
    idle: driver.idle,
    close() {
      const jobs = commands.close()
      for (const changes of recorder.background()) driver.submit(changes)
      recorder.close()
      driver.close()
      log.close()
      return jobs
    },
  }
}
