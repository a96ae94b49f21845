-- A source is what runs are for: a job's id, hook:NAME, heartbeat:AGENT, and so on.
CREATE TABLE runs (
  id TEXT NOT NULL UNIQUE,
  source TEXT NOT NULL,
  key TEXT NOT NULL,
  terms TEXT NOT NULL,
  session TEXT UNIQUE,
  status TEXT NOT NULL DEFAULT 'queued',
  delivery TEXT NOT NULL DEFAULT 'none',
  costUsd REAL DEFAULT 0,
  text TEXT NOT NULL DEFAULT '',
  ordered INTEGER NOT NULL,
  started INTEGER,
  ended INTEGER,
  UNIQUE (source, key)
);
CREATE INDEX open_runs ON runs (source) WHERE ended IS NULL;

-- A run's letter has the run's id as its key.
CREATE TRIGGER run_delivery AFTER UPDATE OF state ON outbox BEGIN
  UPDATE runs SET delivery = NEW.state WHERE id = NEW.key;
END;

CREATE TABLE pauses (source TEXT PRIMARY KEY, reason TEXT NOT NULL);

-- By the id of the log's entry. Tokens count only where there is no price.
CREATE TABLE run_charges (
  entry TEXT PRIMARY KEY,
  source TEXT NOT NULL,
  day TEXT NOT NULL,
  usd REAL NOT NULL,
  tokens INTEGER NOT NULL
);
CREATE INDEX charges_by_day ON run_charges (day);

-- Kept for good, since GitHub's signatures never expire.
CREATE TABLE hook_marks (hook TEXT NOT NULL, mark TEXT NOT NULL, PRIMARY KEY (hook, mark)) WITHOUT ROWID;

-- The kind is 'script' for a heartbeat's next check, and 'sleep' for the time that the agent chose.
CREATE TABLE wakeups (
  agent TEXT NOT NULL,
  kind TEXT NOT NULL,
  due INTEGER NOT NULL,
  note TEXT NOT NULL,
  PRIMARY KEY (agent, kind)
);
