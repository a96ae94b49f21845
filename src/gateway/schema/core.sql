-- Times are milliseconds since 1970.
CREATE TABLE conversations (
  session TEXT PRIMARY KEY,
  key TEXT UNIQUE,
  agent TEXT NOT NULL,
  cwd TEXT NOT NULL,
  terms TEXT NOT NULL,
  created INTEGER NOT NULL
);

CREATE TABLE inbox (
  id TEXT NOT NULL UNIQUE,
  key TEXT UNIQUE,
  session TEXT NOT NULL,
  origin TEXT NOT NULL,
  text TEXT NOT NULL,
  images TEXT NOT NULL,
  state TEXT NOT NULL DEFAULT 'waiting',
  resumes INTEGER NOT NULL DEFAULT 0,
  awaits_background INTEGER NOT NULL DEFAULT 0,
  result TEXT,
  received INTEGER NOT NULL
);
CREATE INDEX open_mail ON inbox (session) WHERE result IS NULL;

CREATE TABLE outbox (
  key TEXT NOT NULL UNIQUE,
  address TEXT NOT NULL,
  body TEXT NOT NULL,
  state TEXT NOT NULL DEFAULT 'waiting',
  receipts TEXT NOT NULL DEFAULT '[]',
  attempts INTEGER NOT NULL DEFAULT 0,
  problem TEXT,
  due INTEGER NOT NULL,
  posted INTEGER NOT NULL
);
CREATE INDEX waiting_letters ON outbox (address) WHERE state = 'waiting';

CREATE TABLE approvals (
  id TEXT PRIMARY KEY,
  session TEXT NOT NULL,
  hash TEXT NOT NULL,
  question TEXT NOT NULL,
  approvers TEXT NOT NULL,
  state TEXT NOT NULL DEFAULT 'pending',
  settledBy TEXT,
  message TEXT,
  isSpent INTEGER NOT NULL DEFAULT 0,
  expires INTEGER NOT NULL
);
CREATE INDEX unspent_approvals ON approvals (session) WHERE NOT isSpent;
CREATE INDEX open_approvals ON approvals (state) WHERE NOT isSpent;

-- A row with a code is a request, and one without has been approved.
CREATE TABLE pairings (
  service TEXT NOT NULL,
  account TEXT NOT NULL,
  id TEXT NOT NULL,
  name TEXT NOT NULL,
  chat TEXT NOT NULL,
  code TEXT UNIQUE,
  time INTEGER NOT NULL,
  PRIMARY KEY (service, account, id)
);

CREATE TABLE alerts (text TEXT NOT NULL, time INTEGER NOT NULL);
