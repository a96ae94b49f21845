/** Apart from the store, so that a database can be made without loading the cron parser. */
export const JOBS_SCHEMA = `CREATE TABLE jobs (
  id TEXT PRIMARY KEY,
  cron TEXT NOT NULL,
  timeZone TEXT NOT NULL,
  prompt TEXT NOT NULL,
  isRecurring INTEGER NOT NULL,
  next INTEGER,
  terms TEXT NOT NULL
);`
