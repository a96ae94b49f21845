// Upgrades of a real SQLite file.
import { expect, test } from 'bun:test'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { openStore, StoreFault } from '../src/host/store'
import { scenario, until } from './support/scenario'
import { afterThisTest } from './support/setup'

const FIRST = "CREATE TABLE notes (text TEXT UNIQUE); INSERT INTO notes VALUES ('first');"
// Run twice, it would not fail, and would leave two marks.
const SECOND = "CREATE TABLE IF NOT EXISTS tags (name TEXT); UPDATE notes SET text = text || '!';"

const layout = (...migrations: string[]) => ({ title: 'The notebook', without: 'no notes', migrations })

function contents(file: string, ...migrations: string[]) {
  const store = openStore(file, layout(...migrations))
  const column = (sql: string) => store.query<object>(sql).flatMap(Object.values)
  const found = {
    version: column('PRAGMA user_version')[0],
    tables: column("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY name"),
    notes: column('SELECT text FROM notes ORDER BY rowid'),
  }
  store.close()
  return found
}

const OLD = { version: 1, tables: ['notes'], notes: ['first', 'mine'] }
const NEW = { version: 2, tables: ['notes', 'tags'], notes: ['first!', 'mine!'] }

async function oldFile() {
  const s = await scenario()
  const file = s.path('notes.db')
  const store = openStore(file, layout(FIRST))
  store.query("INSERT INTO notes VALUES ('mine')")
  store.close()
  return { s, file }
}

test('an upgrade keeps the data, runs each step once, and shuts an older program out', async () => {
  const { s, file } = await oldFile()
  expect([contents(file, FIRST, SECOND), contents(file, FIRST, SECOND)]).toEqual([NEW, NEW])
  expect(() => contents(file, FIRST)).toThrow('has format version 2')
  expect(contents(s.path('new.db'), FIRST, SECOND)).toEqual({ ...NEW, notes: ['first!'] })
})

test.each([
  ['cannot be parsed', [`${SECOND} NONSENSE`]],
  ['breaks a constraint at its end', [`${SECOND} UPDATE notes SET text = 'same'`]],
  ['breaks a constraint midway', [`UPDATE notes SET text = 'same'; ${SECOND}`]],
  ['follows a good one', [SECOND, 'DROP TABLE missing']],
])('a step that %s leaves the old version whole', async (_, steps) => {
  const { file } = await oldFile()
  expect(() => contents(file, FIRST, ...steps)).toThrow(StoreFault)
  expect(contents(file, FIRST)).toEqual(OLD)
  expect(contents(file, FIRST, SECOND)).toEqual(NEW)
})

test('two processes that have both seen the old version upgrade it once', async () => {
  const { s, file } = await oldFile()
  // The list's length is first read just after the file's version, so each waits there for the other.
  const program = `
    import { existsSync, writeFileSync } from 'node:fs'
    import { openStore } from ${JSON.stringify(join(import.meta.dir, '../src/host/store'))}
    const layout = ${JSON.stringify(layout(FIRST, SECOND))}
    const migrations = new Proxy(layout.migrations, {
      get(list, key) {
        writeFileSync(String(process.pid), '')
        while (!existsSync('go')) Bun.sleepSync(1)
        return list[key]
      },
    })
    openStore('notes.db', { ...layout, migrations }).close()`
  const children = [1, 2].map(() =>
    Bun.spawn([process.execPath, '-e', program], { cwd: s.path('.'), env: { HOME: s.home } }),
  )
  afterThisTest(() => children.map((child) => child.kill()))
  await until(() => children.every(({ pid }) => existsSync(s.path(String(pid)))))
  s.write('go', '')
  expect(await Promise.all(children.map(({ exited }) => exited))).toEqual([0, 0])
  expect(contents(file, FIRST, SECOND)).toEqual(NEW)
})
