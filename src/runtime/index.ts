/** The only wiring. Surfaces open a session here, send it commands and listen to its events. */
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { loadSettings } from '../config/settings'
import { retryVariables, shellVariables } from '../config/variables'
import { dateNotice } from '../context/notices'
import type { Fact, Notice } from '../core/entry'
import { type Emit, warning } from '../core/event'
import { type Ledger, record } from '../core/ledger'
import type { Model } from '../core/model'
import type { Blobs } from '../core/tool'
import { projectFolder, userHome } from '../host/app'
import type { Turn } from '../loop/ports'
import { preload, secretsOf } from '../providers/routes'
import { openBlobs } from '../session/blobs'
import { findSession } from '../session/find'
import { openLog } from '../session/log'
import { shellTools } from '../tools/bash'
import { createDriver } from './driver'
import { nextEpoch } from './epoch'
import { userMessage } from './input'
import { openRoutes } from './models'
import type { Input, SessionOptions } from './options'
import { commandEnv, lazyShell } from './shell'
import { describeSurroundings } from './surroundings'
import { createToolset } from './toolset'

export type { Input, SessionOptions }

export interface Session {
  id: string
  cwd: string
  /** The model, then its fallbacks. */
  models: readonly [Model, ...Model[]]
  /** The variable that the model's key came from. */
  keySource: string | undefined
  permissionMode: 'default' | 'bypassPermissions'
  toolNames: readonly string[]
  blobs: Blobs
  /** What has been spent since the session was opened. */
  ledger: Ledger
  /** Joins the running turn at its next step, or starts one. Without `startsTurn`, it waits for a later prompt. */
  prompt(input: Input, options?: { startsTurn: boolean }): Promise<void>
  interrupt(): void
  idle(): Promise<void>
  /** Ends every process that the session started. */
  close(): void
}

/** `emit` must not block: the agent does not wait for its audience. */
export async function openSession(options: SessionOptions, emit: Emit): Promise<Session> {
  const { cwd, env, bare } = options
  const warn = (message: string) => emit(warning(message))
  const settings = await loadSettings(env, options.settings, warn)
  const place = findSession(projectFolder(env, cwd), options.session)
  const log = openLog(place.log, place.id, cwd)
  const { conversation } = log
  const blobs = openBlobs(join(place.folder, 'blobs'))
  // Replies name their model too, should the epoch be among the lost.
  const resumed = (conversation.epoch ?? conversation.messages.findLast((each) => each.kind === 'assistant'))?.model
  const routes = openRoutes(options, { resumed, setting: settings.model }, blobs)
  const [{ model }, ...fallbacks] = routes

  const childEnv = commandEnv(
    env,
    place.id,
    routes.flatMap((route) => secretsOf(route.model, env)),
  )
  const shell = lazyShell(childEnv, emit)
  const commands = shellTools({
    ...shellVariables(env),
    shell: shell.open,
    outputFolder: join(place.folder, 'output'),
    autoBackgroundSeconds: settings.autoBackgroundSeconds,
    emit,
    notify: (news) => driver.submit(news),
  })
  // git answers while the SDK loads.
  const [surroundings, toolset] = await Promise.all([
    describeSurroundings({ cwd, env: childEnv, shell: shell.path, bare }, warn),
    createToolset(options, commands, place.folder, emit),
    preload(model, env),
  ])
  const epoch = nextEpoch(conversation.epoch, model.id, toolset.tools, options)
  const firstFacts: Fact[] = [...(log.recovery?.facts ?? []), ...(epoch ? [epoch] : [])]
  if (log.recovery) warn(log.recovery.message)

  const ledger: Ledger = new Map()
  const retry = retryVariables(env)
  const isNews = ({ topic, text }: Notice) => conversation.notices.get(topic) !== text
  const workingDirectory = () => (conversation.cwd && existsSync(conversation.cwd) ? conversation.cwd : cwd)

  const createTurn = (inputs: Pick<Turn, 'signal' | 'takeInput'>): Turn => ({
    ...inputs,
    conversation,
    append(fact) {
      if (fact.kind === 'assistant' || fact.kind === 'usage') record(ledger, fact)
      return log.append(fact)
    },
    sync: log.sync,
    routes,
    retry,
    tools: toolset.tools,
    decide: toolset.decide,
    checks: toolset.createChecks(),
    limits: options.limits,
    ledger,
    toolContext: (callId) => ({
      callId,
      cwd: workingDirectory(),
      home: userHome(env),
      seen: conversation.seen,
      todos: conversation.todos,
      blobs,
      signal: inputs.signal,
    }),
  })
  const opening = () => [...firstFacts.splice(0), ...[dateNotice(new Date()), ...surroundings].filter(isNews)]
  const driver = createDriver({ log, emit, opening, createTurn })

  return {
    id: place.id,
    cwd,
    models: [model, ...fallbacks.map((route) => route.model)],
    keySource: secretsOf(model, env).findLast((name) => env[name]),
    permissionMode: options.bypassPermissions ? 'bypassPermissions' : 'default',
    blobs,
    toolNames: toolset.tools.map(({ name }) => name),
    ledger,
    prompt: async (input, how) => driver.submit(await userMessage(input, blobs), how?.startsTurn ?? true),
    interrupt: driver.interrupt,
    idle: driver.idle,
    close() {
      shell.close()
      driver.close()
      log.close()
    },
  }
}
