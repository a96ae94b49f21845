/** The work board: what a task is, and what every store of them does. Times are ISO strings. */
import type { Origin } from './entry'
import type { Question } from './permission'
import type { Receipt } from './receipt'

export const TASK_STATES = ['blocked', 'ready', 'running', 'waiting', 'done', 'failed', 'cancelled'] as const
export type TaskState = (typeof TASK_STATES)[number]

export const BOARD_LIMITS = {
  /** Of a check too. */
  promptCharacters: 200_000,
  /** Either side of zero. */
  priority: 1_000_000,
  dependencies: 1000,
  tasksAtOnce: 10_000,
  dependenciesAtOnce: 50_000,
  charactersAtOnce: 20_000_000,
  /** Of one attempt. */
  transcriptBytes: 200_000_000,
} as const

export interface NewTask {
  /** Eight hex digits, made by the caller, so that tasks which are added together can name one another. */
  id: string
  prompt: string
  origin: Origin
  /** The commit that it starts from, with its dependencies' results merged in. */
  base: string
  check?: string | undefined
  after?: readonly string[] | undefined
  /** The highest goes first, and of equals the oldest. */
  priority?: number | undefined
  /** For all its attempts together. */
  budgetUsd?: number | undefined
  /** The task whose agent made it. */
  parent?: string | undefined
  /** For a remote child: its kind of agent, and the restrictions of the session that sent it, as settings. */
  delegation?: { agent?: string | undefined; model?: string | undefined; restrictions: string } | undefined
}

/** What an attempt has left. */
export interface Work {
  branch: string
  commit: string
  /** The commit that its own changes begin at. */
  start: string
  /** The agent's last words. */
  summary: string
  receipt: Receipt
  /** Tests that were there before, and that it changed or deleted. */
  changedTests: string[]
  /** Its patch, cut at a limit, for those who have no clone. */
  diff: string
}

export interface Asked {
  /** New for each question, so that an answer cannot land on a later one. */
  id: string
  question: Question & { cwd: string }
  answer: { verdict: 'allow' | 'deny'; message?: string | undefined; by: string } | null
}

export interface BoardTask extends Pick<NewTask, 'id' | 'prompt' | 'origin' | 'base' | 'delegation'> {
  /** The repository whose board it is on. */
  repo: string
  state: TaskState
  /** Why it is blocked, has failed or is tried again. */
  reason: string | null
  check: string | null
  after: string[]
  priority: number
  budgetUsd: number | null
  parent: string | null
  /** How many have begun. Going on after an answer is the same attempt. */
  attempts: number
  branch: string | null
  /** Who holds it, or held it last. */
  worker: string | null
  /** Of all its attempts, as far as the prices are known. */
  costUsd: number
  /** Of the latest attempt that left any. A list leaves its `diff` empty. */
  work: Work | null
  asked: Asked | null
  created: string
  updated: string
}

/** Only the latest claim's writes count. */
export interface Lease {
  task: string
  attempt: number
  token: string
}

export interface Claim {
  lease: Lease
  task: BoardTask
  /** All done, in the order of `after`. */
  dependencies: BoardTask[]
  /** Its attempts that have failed or lost their leases, oldest first. */
  failures: { attempt: number; reason: string }[]
}

export type Ending =
  /** If the task has gained a dependency meanwhile, it is blocked instead, and has another attempt after that. */
  | { as: 'done'; work: Work }
  | { as: 'waiting'; work: Work; question: Asked['question'] }
  /** It is tried again if it may be, until it has failed `MOST_FAILURES` times. */
  | { as: 'failed'; work?: Work | undefined; reason: string; mayRetry: boolean }
  /** The worker is stopping, or cannot do it for a cause of its own. That is no failure of the task. */
  | { as: 'released'; work?: Work | undefined; reason: string }

/** A lease that runs out counts as one. */
export const MOST_FAILURES = 3

/** The next bytes of a file in an attempt's session: its log, a blob, a child's log. The same piece twice is harmless. */
export interface Piece {
  name: string
  offset: number
  bytes: Uint8Array
}

export interface TaskEvent {
  /** It only grows, in the order in which readers can see them. */
  seq: number
  task: string
  repo: string
  attempt: number
  state: TaskState
  reason: string | null
  worker: string | null
  time: string
}

/** Bad input, and a store that cannot be reached, reject with a `UserError`. Each call is all or nothing. */
export interface Board {
  /** Whether other machines use it, so that code must move through a remote. */
  isShared: boolean
  /** With a lease, that task is to wait for these, and a stale one adds nothing. */
  add(repo: string, tasks: readonly NewTask[], within?: Lease): Promise<void>
  /** Refuses a cycle, and a task that is over. */
  depend(id: string, on: readonly string[], within?: Lease): Promise<void>
  /** By its id, or the start of it. */
  get(id: string): Promise<BoardTask | undefined>
  /** Oldest first. Without a repository, of all. */
  list(filter?: { repo?: string | undefined; states?: readonly TaskState[] | undefined }): Promise<BoardTask[]>
  counts(repo: string): Promise<Record<TaskState, number>>
  /** Oldest first, and at most 1,000. */
  events(filter: { after?: number; repo?: string | undefined; task?: string }): Promise<TaskEvent[]>
  cancel(id: string): Promise<void>
  /** For a failed or cancelled one. Its failures are counted anew. */
  retry(id: string, change?: { budgetUsd?: number | undefined }): Promise<void>
  /** Makes it ready again. `asked` is the id of the question that the answerer saw. */
  answer(id: string, asked: string, answer: NonNullable<Asked['answer']>): Promise<void>

  /** The best ready task, for `leaseSeconds` by the store's clock. */
  claim(repo: string, worker: string, leaseSeconds: number): Promise<Claim | undefined>
  /** Takes back the tasks whose leases have run out. Every worker calls it now and then. */
  reap(repo: string): Promise<void>
  /**
   * Renews the lease, and stores progress. `costUsd` is this claim's so far. False if the lease is lost, as by a
   * cancellation: then only the cost is kept.
   */
  heartbeat(lease: Lease, progress: { costUsd: number; branch?: string; pieces?: readonly Piece[] }): Promise<boolean>
  /** False, with nothing changed, if the lease is lost. Sent again after a lost reply, it gives true again. */
  settle(lease: Lease, ending: Ending): Promise<boolean>
  /** The files of an attempt's session, by name. */
  transcript(id: string, attempt: number): Promise<Map<string, Uint8Array>>
  close(): Promise<void>
}
