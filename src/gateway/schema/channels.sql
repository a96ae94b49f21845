-- `id` is the service's, for the message that the session's next reply replaces.
CREATE TABLE drafts (session TEXT PRIMARY KEY, id TEXT NOT NULL);

-- Who has written in a conversation: people as `nameOf` spells them, and tokens by their names.
CREATE TABLE speakers (session TEXT NOT NULL, person TEXT NOT NULL, PRIMARY KEY (session, person));
