/** What the board needs of a database and of a queue. */
export type Value = string | number | null | Uint8Array

/** One transaction. Its statements are those that both databases take, with `?` for a value. */
export interface Sql {
  isPostgres: boolean
  query<Row>(text: string, ...values: Value[]): Promise<Row[]>
}

export interface Job {
  /** New each time that a task becomes ready. */
  id: string
  /** Its task's place in the order of adding. */
  seq: number
  priority: number
}

export interface Queue {
  put(repo: string, jobs: readonly Job[]): Promise<void>
  take(repo: string, leaseSeconds: number): Promise<string | undefined>
  /** False if the job has run out. */
  renew(repo: string, job: string): Promise<boolean>
  remove(repo: string, jobs: readonly string[]): Promise<void>
  /** Those of `taken` that have run out. */
  lapsed(repo: string, taken: readonly string[]): Promise<string[]>
}

/** A transaction that no other writer runs beside. What it does to the queue is part of it. */
export interface Writing extends Sql {
  queue: Queue
  /** By the database's clock. */
  now: string
}

/** `work` may wait for nothing but the transaction that it is given. */
export interface Backend {
  isShared: boolean
  read<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result>
  write<Result>(work: (sql: Writing) => Promise<Result>): Promise<Result>
  /** Makes sure, ahead of a write, that the repository has a queue. */
  prepare(repo: string): Promise<void>
  /** Has the queue end the jobs whose leases have run out, ahead of the write that asks for them. */
  supervise(repo: string): Promise<void>
  close(): Promise<void>
}
