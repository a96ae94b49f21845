-- Only the SHA-256 of a secret is kept.
CREATE TABLE tokens (
  hash TEXT PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  scope TEXT NOT NULL,
  isFromVariable INTEGER NOT NULL DEFAULT 0,
  created INTEGER NOT NULL
);

-- Tickets, cookies and probes. Each stands for a token, and is worth nothing once that has gone.
CREATE TABLE passes (hash TEXT PRIMARY KEY, kind TEXT NOT NULL, token TEXT NOT NULL, expires INTEGER NOT NULL);

-- One row: where the gateway last listened, and where a browser finds it.
CREATE TABLE listener (address TEXT NOT NULL, page TEXT NOT NULL);
