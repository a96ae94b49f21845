/** The board's tables, which docs/board-machines.md describes. */
interface Dialect {
  /** A key that only grows. */
  serial: string
  bytes: string
  /** Text that sorts by its bytes. */
  id: string
  /** The queue's own tables. */
  queue: string
}

/** The first makes version 1, and so on. A released one never changes. */
export const migrations = ({ serial, bytes, id, queue }: Dialect): string[] => [
  `CREATE TABLE tasks (
     id ${id} PRIMARY KEY, seq INTEGER NOT NULL UNIQUE, repo TEXT NOT NULL, request TEXT NOT NULL,
     priority INTEGER NOT NULL, budget DOUBLE PRECISION, state TEXT NOT NULL, reason TEXT, obstacle TEXT, job TEXT UNIQUE,
     attempts INTEGER NOT NULL DEFAULT 0, failures INTEGER NOT NULL DEFAULT 0, branch TEXT, worker TEXT,
     work TEXT, diff TEXT, asked TEXT, created TEXT NOT NULL, updated TEXT NOT NULL);
   CREATE INDEX tasks_by_state ON tasks (state, repo);
   CREATE TABLE edges (
     task ${id} NOT NULL, dependency ${id} NOT NULL, position INTEGER NOT NULL, since INTEGER NOT NULL,
     PRIMARY KEY (task, dependency));
   CREATE INDEX edges_by_dependency ON edges (dependency);
   CREATE TABLE claims (
     token TEXT PRIMARY KEY, task ${id} NOT NULL, attempt INTEGER NOT NULL, worker TEXT NOT NULL,
     cost DOUBLE PRECISION NOT NULL DEFAULT 0, ending TEXT, failure TEXT);
   CREATE INDEX claims_by_task ON claims (task);
   CREATE TABLE events (
     seq ${serial}, task ${id} NOT NULL, repo TEXT NOT NULL, attempt INTEGER NOT NULL, state TEXT NOT NULL,
     reason TEXT, worker TEXT, time TEXT NOT NULL);
   CREATE INDEX events_by_task ON events (task, seq);
   CREATE INDEX events_by_repo ON events (repo, seq);
   CREATE TABLE pieces (
     task ${id} NOT NULL, attempt INTEGER NOT NULL, name TEXT NOT NULL, start INTEGER NOT NULL, size INTEGER NOT NULL,
     bytes ${bytes} NOT NULL, PRIMARY KEY (task, attempt, name, start));
   ${queue}`,
]
