/** What is stored of each background run. The conversation itself is in its session's log. */
import * as fs from 'node:fs'
import { hostname } from 'node:os'
import { basename, dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { isObject, parseJson } from '../../core/content'
import type { Env } from '../../core/env'
import { codeOf, refuseVersion, UserError } from '../../core/errors'
import { latigoHome } from '../app'
import { isLocked, tryLock } from '../lock'
import { writeAtomically } from '../write-file'

const VERSION = 1
/** macOS allows 104 bytes, and Linux 108. */
const LONGEST_SOCKET = 100
/** How long a run gets to log its end and run its hooks. */
const STOPPING_MS = 10_000
const POLL_MS = 25
const TEXTS = ['state', 'detail', 'name', 'title', 'cwd', 'session', 'log', 'socket', 'token', 'system', 'started']

export interface Run {
  id: string
  /** `died` is never stored: it is a run that has no process, and did not say why. */
  state: 'working' | 'waiting' | 'done' | 'failed' | 'stopped' | 'died'
  /** What it waits for, or why it failed. */
  detail: string
  /** From `--name`, or empty. */
  name: string
  title: string
  cwd: string
  session: string
  log: string
  socket: string
  /** A client shows this, so that reaching the socket is not enough. */
  token: string
  pid: number
  /** Where `pid` means this process. */
  system: string
  started: string
}

export const isOver = ({ state }: Run): boolean => state !== 'working' && state !== 'waiting'

const runsFolder = (env: Env) => join(latigoHome(env), 'background')
const folderOf = (env: Env, id: string) => join(runsFolder(env), id)
const recordOf = (env: Env, id: string) => join(folderOf(env, id), 'run.json')
const hasProcess = (env: Env, id: string) => isLocked(join(folderOf(env, id), 'lock'))
const save = (env: Env, run: Run) =>
  writeAtomically(recordOf(env, run.id), JSON.stringify({ version: VERSION, ...run }))

/** A home can be shared with a container or another machine, whose process ids are its own. */
const thisSystem = () =>
  process.platform === 'linux' ? `${hostname()} ${fs.readlinkSync('/proc/self/ns/pid')}` : process.platform

function removeSocket(socket: string): void {
  fs.rmSync(socket, { force: true })
  const folder = dirname(socket)
  if (basename(folder).startsWith('latigo-bg-') && fs.existsSync(folder)) fs.rmdirSync(folder)
}

export interface OwnRun extends Pick<Run, 'id' | 'socket' | 'token'> {
  /** The run is listed from the first of these. */
  update(changes: Partial<Run>): void
  /** With no ending, it never started, and nothing of it stays. */
  close(ending: Pick<Run, 'state' | 'detail'> | undefined): void
}

/** Makes this process a run. It holds the lock until it dies, which is how others know that it lives. */
export function createRun(env: Env, cwd: string, name = ''): OwnRun {
  const id = crypto.randomUUID().slice(0, 8)
  const folder = folderOf(env, id)
  fs.mkdirSync(runsFolder(env), { recursive: true, mode: 0o700 })
  fs.mkdirSync(folder, { mode: 0o700 })
  if (!tryLock(fs.openSync(join(folder, 'lock'), 'wx', 0o600)))
    throw new UserError(`Cannot lock a file in ${folder}. Set LATIGO_HOME to a folder on a local disk.`)
  const fits = Buffer.byteLength(join(folder, 'socket')) <= LONGEST_SOCKET
  const socket = join(fits ? folder : fs.mkdtempSync('/tmp/latigo-bg-'), 'socket')
  const token = crypto.randomUUID()
  const own = { id, cwd, socket, token, pid: process.pid, system: thisSystem(), started: new Date().toISOString() }
  const run: Run = { ...own, name, state: 'working', detail: '', title: '', session: '', log: '' }
  let saved = ''

  function update(changes: Partial<Run>): void {
    const next = JSON.stringify(Object.assign(run, changes))
    if (next !== saved) save(env, run)
    saved = next
  }
  return {
    ...own,
    update,
    close(ending) {
      removeSocket(socket)
      if (ending) update(ending)
      else fs.rmSync(folder, { recursive: true, force: true })
    },
  }
}

export function runIds(env: Env): string[] {
  const names = fs.existsSync(runsFolder(env)) ? fs.readdirSync(runsFolder(env)) : []
  return names.filter((id) => fs.existsSync(recordOf(env, id)))
}

/** A damaged record has none, and must not hide the other runs. */
function nameOf(env: Env, id: string): unknown {
  const stored = parseJson(fs.readFileSync(recordOf(env, id), 'utf8'))
  return isObject(stored) ? stored.name : undefined
}

/** The whole id, from its first characters or from the run's name. */
export function findRun(env: Env, key: string): string {
  const [id, ...others] = runIds(env).filter((each) => key && (each.startsWith(key) || nameOf(env, each) === key))
  if (!id) throw new UserError(`There is no background session "${key}". See: latigo agents`)
  if (others.length > 0) throw new UserError(`"${key}" could be ${[id, ...others].join(' or ')}. Give more of the id.`)
  return id
}

export function readRun(env: Env, id: string): Run {
  // In this order, since a run stores its ending before it lets go of the lock.
  const isAlive = hasProcess(env, id)
  const file = recordOf(env, id)
  const stored = parseJson(fs.readFileSync(file, 'utf8'))
  if (isObject(stored) && 'version' in stored) refuseVersion(file, stored.version, VERSION)
  const isWhole = isObject(stored) && TEXTS.every((key) => typeof stored[key] === 'string')
  if (!isWhole || !Number.isInteger(stored.pid) || Number(stored.pid) < 1)
    throw new UserError(`${file} is damaged. Its session is not affected. To drop it: latigo rm ${id}`)
  const run = { ...(stored as unknown as Run), id }
  return isAlive || isOver(run) ? run : { ...run, state: 'died', detail: '' }
}

/** Whether its process was gone in time. */
export async function waitForEnd(env: Env, id: string, patienceMs = STOPPING_MS): Promise<boolean> {
  for (const end = performance.now() + patienceMs; hasProcess(env, id); await sleep(POLL_MS))
    if (performance.now() > end) return false
  return true
}

/** Its commands die with it, however it ends. False if it had ended already. */
export async function stopRun(env: Env, id: string): Promise<boolean> {
  const run = readRun(env, id)
  if (isOver(run)) return false
  if (run.system !== thisSystem())
    throw new UserError(`${id} runs in another container or on another machine. Stop it there.`)
  for (const signal of ['SIGTERM', 'SIGKILL']) {
    try {
      // Only the lock shows that the number is still this run's.
      if (hasProcess(env, id)) process.kill(run.pid, signal)
    } catch (error) {
      if (codeOf(error) !== 'ESRCH') throw error
    }
    if (!(await waitForEnd(env, id))) continue
    const last = readRun(env, id)
    if (last.state === 'died') save(env, { ...last, state: 'stopped' })
    return true
  }
  throw new UserError(`${id} has not ended, though its process, ${run.pid}, was killed. Try again later.`)
}

export async function removeRun(env: Env, id: string): Promise<void> {
  let run: Run | undefined
  try {
    run = readRun(env, id)
  } catch {
    // This is also the way to be rid of a damaged one.
  }
  if (run && isOver(run)) await waitForEnd(env, id)
  if (hasProcess(env, id)) throw new UserError(`${id} is still running. First: latigo stop ${id}`)
  if (run) removeSocket(run.socket)
  fs.rmSync(folderOf(env, id), { recursive: true })
}
