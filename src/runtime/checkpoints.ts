/** The checkpoint store, as settings shape it and as the loop uses it. */
import { join } from 'node:path'
import type { Settings } from '../config/settings'
import { type Changes, type FileChange, type FileState, isSame } from '../core/change'
import type { Env } from '../core/env'
import { type Emit, warning, withoutRepeats } from '../core/event'
import { createSeats, type Seat } from '../core/seats'
import { latigoHome } from '../host/app'
import type { Recorder } from '../loop/ports'
import type { Policy } from '../permissions/policy'
import { writesOf } from '../permissions/writes'
import type { CheckpointOptions, Checkpoints } from '../session/checkpoints'
import type { Difference } from '../session/checkpoints/difference'
import type { Neighbours, Presence } from './neighbours'

interface Place extends Pick<CheckpointOptions, 'folders' | 'warn'> {
  settings: Settings
  /** As Latigo was started with it. */
  env: Env
  cwd: string
}

export async function openCheckpointStore({ settings, cwd, ...rest }: Place): Promise<Checkpoints> {
  const { openCheckpoints } = await import('../session/checkpoints')
  return openCheckpoints({
    ...rest,
    store: join(latigoHome(rest.env), 'checkpoints'),
    root: cwd,
    limits: {
      storeBytes: (settings.get('checkpoints.maxStoreMegabytes') ?? 1000) * 1e6,
      fileBytes: (settings.get('checkpoints.maxFileMegabytes') ?? 5) * 1e6,
    },
  })
}

export interface SessionRecorder {
  /** For one of the agents that share the folder. `release` is for the end of its turn, should that leave a call open. */
  join(): { before: Recorder; release(): void }
  /** Learns from an agent's events whether a job is running. */
  observe: Emit
  /** What has changed since the last comparison, if a job has been running. For the end of a turn or a session. */
  background(): Changes[]
  /** These writes are the user's, as by undo, so they must not be put down to a job. */
  disown(files: readonly FileChange[]): void
  /** The session's store, which is opened on first use. */
  store(): Promise<Checkpoints>
  close(): void
}

interface Parts {
  settings(): Settings
  policy(): Policy
  env(): Env
  cwd: string
  emit: Emit
  neighbours?: Neighbours | undefined
}

const factsOf = ({ files, gaps }: Difference, about: Pick<Changes, 'callId' | 'uncertain'>): Changes[] =>
  files.length + gaps.length > 0 ? [{ kind: 'changes', ...about, files, ...(gaps.length > 0 && { gaps }) }] : []

export function createRecorder({ settings, policy, env, cwd, emit, neighbours }: Parts): SessionRecorder {
  const jobs = new Set<string>()
  const warn = withoutRepeats((message) => emit(warning(message)))
  /** What the user has made of each path since the last comparison. */
  const disowned = new Map<string, FileState | undefined>()
  /** The calls that are being recorded, and that may write anywhere. */
  const commands = new Set<Seat>()
  /** An edit holds it throughout, so that no two agents rewrite a file at once. A command holds it only to start. */
  const pen = createSeats(() => 1)
  let hasJobRun = false
  let opening: Promise<Checkpoints> | undefined
  let opened: Checkpoints | undefined

  async function store(): Promise<Checkpoints> {
    opening ??= openCheckpointStore({ settings: settings(), env: env(), cwd, warn, folders: () => policy().working })
    opened = await opening
    return opened
  }

  function byJobs({ files, gaps }: Difference): Changes[] {
    const others = files.filter(({ path, after }) => !disowned.has(path) || !isSame(disowned.get(path), after))
    disowned.clear()
    return factsOf({ files: others, gaps }, { uncertain: 'background' })
  }

  function background(): Changes[] {
    if (!hasJobRun || !opened) return []
    hasJobRun = jobs.size > 0
    return byJobs(opened.drift())
  }

  function join(): ReturnType<SessionRecorder['join']> {
    const seat = pen.seat()
    let presence: Presence | undefined
    function release(): void {
      presence?.leave()
      seat.leave()
      commands.delete(seat)
    }
    const before: Recorder = async (callId, effects, signal) => {
      const { isOpen, named, mayStray } = writesOf(policy(), effects)
      if (!isOpen && named.length === 0) return undefined
      const checkpoints = opened ?? (await store())
      await seat.take(signal)
      // Beside a job or another agent's command, even an edit compares everything: the next comparison would otherwise
      // take it for theirs. And what they have written so far must not pass for the user's.
      const isShared = hasJobRun || commands.size > 0
      const { checkpoint, earlier, compare } = checkpoints.take(
        { isOpen: isOpen || isShared, named, mayStray },
        isShared,
      )
      presence = neighbours?.({ owner: pen, cwd, folders: policy().working, isOpen: isOpen || isShared })
      const byOthers = earlier ? (hasJobRun ? byJobs(earlier) : factsOf(earlier, {})) : []
      hasJobRun = jobs.size > 0
      if (isOpen) {
        commands.add(seat)
        seat.leave()
      }
      return {
        checkpoint,
        earlier: byOthers,
        after() {
          const found = compare()
          const { files = found.files, isUncertain } = presence?.sort(found.files) ?? {}
          release()
          return factsOf({ ...found, files }, { callId, ...(isUncertain && { uncertain: 'shared' }) })
        },
      }
    }
    return { before, release }
  }

  return {
    store,
    background,
    disown(files) {
      if (hasJobRun) for (const { path, after } of files) disowned.set(path, after)
    },
    join,
    observe(event) {
      if (event.kind === 'job_start') jobs.add(event.job.id)
      if (event.kind === 'job_end') jobs.delete(event.job.id)
      hasJobRun ||= jobs.size > 0
    },
    close() {
      opened?.close()
      opened = opening = undefined
    },
  }
}
