/** What a session stands on, ahead of any tool or extension: its settings, gate, log, models and keys. */
import { join } from 'node:path'
import { openSettings, type SettingsStore } from '../config/settings'
import type { AgentDefinition } from '../core/agent'
import type { Env } from '../core/env'
import { type Emit, warning } from '../core/event'
import type { Mask } from '../core/mask'
import type { UserMode } from '../core/permission'
import type { Blobs } from '../core/tool'
import { latigoHome } from '../host/app'
import { mayShow } from '../permissions/decide'
import { openBlobs } from '../session/blobs'
import { type Log, openLog } from '../session/log'
import { blobFolder, type SessionPlace } from '../session/place'
import { type Definitions, openDefinitions } from './agents/definitions'
import { gateAs, lineupOn, mainDefinition, optionsAs } from './agents/main-agent'
import { variablesOf } from './environment'
import { loadPlugins, type Plugins } from './extensions/plugins'
import { type Gate, openGate } from './gate'
import { type Lineup, openLineup } from './models/lineup'
import { chooseLog } from './opening'
import type { SessionOptions } from './options'
import { maskedLog, type Secrets, secretsOf } from './secrets'

interface Foundation {
  options: SessionOptions
  /** With the variables from settings. */
  env: Env
  store: SettingsStore
  plugins: Plugins
  definitions: Definitions
  /** The main agent's, if the user has chosen one. */
  definition: AgentDefinition | undefined
  opening: Awaited<ReturnType<typeof chooseLog>>
  place: SessionPlace
  gate: Gate
  /** It is locked until it is closed. */
  log: Log
  blobs: Blobs
  lineup: Lineup
  secrets: Secrets
  mask: Mask
  emit: Emit
  warn(message: string): void
}

export async function openFoundation(options: SessionOptions, emit: Emit): Promise<Foundation> {
  const warn = (message: string) => emit(warning(message))
  const store = await openSettings(options, warn)
  const plugins = await loadPlugins({ options, store, warn })
  const env = { ...variablesOf(options.env, store.current), ...options.variables }
  const site = { options, env, store, plugins: plugins.enabled, warn }
  const definitions = openDefinitions(site, (path) => mayShow(usersGate.policy(), path))
  // Latigo's own folders go by the environment that it was started with.
  const opening = await chooseLog(options.session, options, warn)
  const { place } = opening
  const planFile = join(latigoHome(options.env), 'plans', `${place.id}.md`)
  let isOpen = false
  // Whoever asked for the change is answered first.
  const onModeChange = (mode: UserMode) => isOpen && queueMicrotask(() => emit({ kind: 'mode', mode }))
  const usersGate: Gate = openGate({
    options,
    store,
    session: { folder: place.folder, planFile },
    warn,
    onModeChange,
    agentFiles: definitions.obeyed,
  })
  const unmasked = openLog(opening)
  using unlessOpened = new DisposableStack()
  unlessOpened.defer(unmasked.close)
  const { conversation } = unmasked
  const definition = mainDefinition(site, definitions, conversation)
  const gate = gateAs(definition, usersGate, site)
  if (gate.mode() === 'bypassPermissions' && process.getuid?.() === 0)
    warn('Permissions are skipped and Latigo runs as root: the model can change anything on this machine.')
  const inRole = optionsAs(definition, options)
  const blobs = openBlobs(blobFolder(place))
  // Replies name their model too, should the epoch be among the lost.
  const resumed = (conversation.epoch ?? conversation.messages.findLast((each) => each.kind === 'assistant'))?.model
  const parts = { env, settings: store.current, resumed, session: { id: place.id, blobs }, emit }
  // A resume keeps its model, which the user may have changed, unless it is given an agent anew.
  const wish = options.model || (resumed && options.agent === undefined) ? undefined : definition?.model
  const lineup = await lineupOn(wish, (model = options.model) => openLineup({ ...inRole, model }, parts))
  for (const [name, secret] of Object.entries(options.secrets ?? {})) lineup.models.keyring.hold(name, secret)
  const secrets = secretsOf(lineup.models.keyring, () => store.current)
  const { mask } = secrets
  const log = maskedLog(unmasked, mask)
  unlessOpened.move()
  isOpen = true
  return {
    options: inRole,
    env,
    store,
    plugins,
    definitions,
    definition,
    opening,
    place,
    gate,
    log,
    blobs,
    lineup,
    secrets,
    mask,
    emit,
    warn,
  }
}
