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
import { openBlobs } from '../session/blobs'
import { type Log, openLog } from '../session/log'
import { blobFolder, type SessionPlace } from '../session/place'
import { type Definitions, openDefinitions } from './agents/definitions'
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
  const env = variablesOf(options.env, store.current)
  const definitions = openDefinitions({ options, env, store, plugins: plugins.enabled, warn })
  const definition = options.agent === undefined ? undefined : definitions.find(options.agent)
  // Latigo's own folders go by the environment that it was started with.
  const opening = await chooseLog(options.session, options, warn)
  const { place } = opening
  const planFile = join(latigoHome(options.env), 'plans', `${place.id}.md`)
  // Whoever asked for the change is answered first.
  const onModeChange = (mode: UserMode) => queueMicrotask(() => emit({ kind: 'mode', mode }))
  const gate = openGate({ options, store, session: { folder: place.folder, planFile }, warn, onModeChange })
  if (gate.mode() === 'bypassPermissions' && process.getuid?.() === 0)
    warn('Permissions are skipped and Latigo runs as root: the model can change anything on this machine.')
  const unmasked = openLog(opening)
  using unlessOpened = new DisposableStack()
  unlessOpened.defer(unmasked.close)
  const { conversation } = unmasked
  const blobs = openBlobs(blobFolder(place))
  // Replies name their model too, should the epoch be among the lost.
  const resumed = (conversation.epoch ?? conversation.messages.findLast((each) => each.kind === 'assistant'))?.model
  const lineup = await openLineup(options, {
    env,
    settings: store.current,
    resumed,
    session: { id: place.id, blobs },
    emit,
  })
  const secrets = secretsOf(lineup.models.keyring, () => store.current)
  const { mask } = secrets
  const log = maskedLog(unmasked, mask)
  unlessOpened.move()
  return {
    options,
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
