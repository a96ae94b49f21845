/** A team's database. */
import { join } from 'node:path'
import { openStore as open, type Store as Shared } from '../../host/store'

const SCHEMA = `
CREATE TABLE sessions (tag TEXT PRIMARY KEY, folder TEXT NOT NULL, isOpen INTEGER NOT NULL);
CREATE TABLE mail (
  id TEXT NOT NULL UNIQUE, recipient TEXT NOT NULL, sender TEXT, text TEXT NOT NULL, isHanded INTEGER NOT NULL DEFAULT 0);
CREATE TABLE tasks (id INTEGER PRIMARY KEY, status TEXT NOT NULL, owner TEXT, body TEXT NOT NULL);
CREATE TABLE blocks (blocker INTEGER, blocked INTEGER, PRIMARY KEY (blocker, blocked));
CREATE INDEX blockers ON blocks (blocked);
CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL)`

export interface Store extends Shared {
  folder: string
}

export const openStore = (folder: string): Store => ({
  folder,
  ...open(join(folder, 'team.db'), { title: "The team's file", without: 'no tasks and no mail', migrations: [SCHEMA] }),
})
