-- `id` is the service's, for the message that the session's next reply replaces.
CREATE TABLE drafts (session TEXT PRIMARY KEY, id TEXT NOT NULL);

-- Who has written in a chat's conversation, as `nameOf` spells them.
CREATE TABLE speakers (session TEXT NOT NULL, person TEXT NOT NULL, PRIMARY KEY (session, person));
