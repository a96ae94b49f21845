-- A session's persona as it first was, so that its prompt stays the same when it is opened again.
CREATE TABLE personas (session TEXT PRIMARY KEY, text TEXT NOT NULL);

-- While others' commands may be running in a folder: the instruction files that it had before.
CREATE TABLE watches (folder TEXT PRIMARY KEY, known TEXT NOT NULL);

-- The model supplies `text` alone. `exposure` lists whose text, besides the owner's, its session had been given.
CREATE TABLE notes (
  id INTEGER PRIMARY KEY,
  agent TEXT NOT NULL,
  session TEXT NOT NULL,
  origin TEXT NOT NULL,
  exposure TEXT NOT NULL,
  text TEXT NOT NULL,
  state TEXT NOT NULL,
  consolidation INTEGER,
  files TEXT NOT NULL DEFAULT '[]',
  time INTEGER NOT NULL
);
CREATE INDEX new_notes ON notes (agent, time) WHERE state = 'new';
CREATE INDEX notes_of_session ON notes (session);
-- By the note's id.
CREATE VIRTUAL TABLE memory_words USING fts5(words, tokenize = 'ascii');

-- `previous` holds, by name, the bytes of each file that it replaced, or null for one that it made.
CREATE TABLE consolidations (
  id INTEGER PRIMARY KEY,
  agent TEXT NOT NULL,
  status TEXT NOT NULL,
  detail TEXT NOT NULL DEFAULT '',
  calls INTEGER NOT NULL DEFAULT 0,
  cost REAL NOT NULL DEFAULT 0,
  previous TEXT,
  time INTEGER NOT NULL
);

CREATE TABLE skills (
  agent TEXT NOT NULL,
  name TEXT NOT NULL,
  text TEXT NOT NULL,
  notes TEXT NOT NULL,
  state TEXT NOT NULL,
  -- When it was proposed, accepted, or last known to be in use.
  time INTEGER NOT NULL,
  PRIMARY KEY (agent, name)
);

-- How the daemon was last started. The subcommands go by it.
CREATE TABLE launch (id INTEGER PRIMARY KEY CHECK (id = 1), cwd TEXT NOT NULL, model TEXT);
