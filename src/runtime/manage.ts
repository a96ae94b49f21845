/** What the runtime offers outside a session. */
export { parseJsonObject, repeatedKeys } from '../config/jsonc'
export { readUserFile } from '../config/user-file'
export { JOBS_SCHEMA } from '../jobs/schema'
export type { Job, Wish } from '../jobs/store'
export type { Site, Stay } from './attempts/site'
export type { Auth, KeyStatus } from './auth'
export type { ShownSetting } from './configure'
export type { Driver } from './driver'
export type { Opened, ToolSource } from './embedding'
export { explain } from './explain'
export type { PermissionOptions } from './gate/policy'
export type { ImportReport } from './import'
export type { ListedModel, ModelReport, ProviderReport } from './models/listing'
export { createNeighbours } from './neighbours'
export type { ExtensionOptions } from './options'
export type { Preferences } from './preferences'
export type { Piece } from './review'
export type { Block, CallBlock, Pruning, Reach, Summary } from './sessions'
export type { FirstRun, ModelChoice, TrustQuestion } from './setup'
export type { Preview } from './undo'
export type { UsageReport } from './usage'

// On demand, since a session needs none of these to start.
export const loadConfigure = () => import('./configure')
export const loadAuth = () => import('./auth')
export const loadDoctor = () => import('./doctor')
export const loadImport = () => import('./import')
export const loadListing = () => import('./models/listing')
export const loadUndo = () => import('./workplace')
export const loadAdopt = () => import('../session/adopt')
export const loadSessions = () => import('./sessions')
export const loadUsage = () => import('./usage')
export const loadPreferences = () => import('./preferences')
export const loadSetup = () => import('./setup')
export const loadReview = () => import('./review')
export const loadMcpAdmin = () => import('./extensions/mcp/admin')
export const loadPluginAdmin = () => import('./extensions/plugins/admin')
export const loadChatAdapters = () => import('./extensions/plugins/adapters')
export const loadToolDefiner = () => import('../tools/define')
export const loadToolServer = () => import('./tool-server')
export const loadMemoryKit = () => import('./memory/kit')
export const loadStored = () => import('./stored')
export const loadJobs = () => import('../jobs/store')
export const loadCronTools = () => import('../tools/schedule/cron')
export const loadSleep = () => import('../tools/schedule/sleep')
export const loadAttempts = () => import('./attempts')
export const loadBoard = () => import('../jobs/board')
export const loadBoardTools = () => import('../tools/board')

/** The files of an attempt's session, as `Board.transcript` gives them. `child` is the id or name of one of its agents. */
export const transcriptFrom = async (files: ReadonlyMap<string, Uint8Array>, child?: string) =>
  (await import('./attempts/transcript')).transcriptFrom(files, child)
