// A Latigo home as one text file: `==> path <==`, then its content. A database is an SQL dump.
import { Database } from 'bun:sqlite'
import { isUtf8 } from 'node:buffer'
import { createHash } from 'node:crypto'
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { hostname } from 'node:os'
import { dirname, join } from 'node:path'
import { program } from '../mcp/helpers'
import type { Scenario } from '../support/scenario'
import { ASKED } from './samples'
import { foldTrees, unfoldTrees } from './trees'

const DATABASE = /\.(db|sqlite)$/
/** Locks, SQLite's side files and the search index, which is rebuilt from the logs. */
const TRANSIENT = /(lock|live|-wal|-shm|socket)$|^search/

const BINARY = 'base64:'

const digest = (text: string) => createHash('sha256').update(text).digest('hex')
const TOY = program('toy-stdio.ts')

/** The repository's head, a task's commit, and the address of an MCP server that wants a login. */
type Extras = { commit?: string; result?: string; login?: string }

/** What differs from one machine to the next. The digests are worked out here, so that the naming is pinned too. */
const localValues = (s: Scenario, { commit, result, login }: Extras): [mark: string, value: string][] => [
  ['{{root}}', dirname(s.repo)],
  ['{{project}}', digest(s.repo).slice(0, 12)],
  ['{{toy digest}}', digest(`toy ${TOY.command} ${TOY.args[0]} in ${s.repo}`).slice(0, 16)],
  ['{{approval digest}}', digest(JSON.stringify([ASKED.name, ASKED.input, s.repo, null]))],
  ['{{toy}}', TOY.args[0]],
  ['{{bun}}', TOY.command],
  ['{{login digest}}', digest(`toy ${login}`).slice(0, 16)],
  ['{{login}}', login ? new URL(login).origin : '{{login}}'],
  ['{{commit}}', commit ?? '{{commit}}'],
  ['{{result}}', result ?? '{{result}}'],
]

export const stored = (s: Scenario, path = '') => join(s.home, '.latigo', path)

const archiveFile = (name: string) => join(import.meta.dir, `${name}.txt`)

const isText = (bytes: Buffer) => isUtf8(bytes) && !bytes.includes(0)

/** Text in a blob is written out, so that the paths in it can be replaced. */
function readable(literal: string): string {
  const bytes = Buffer.from(/^X'(.+)'$/.exec(literal)?.[1] ?? 'ff', 'hex')
  return isText(bytes) ? `CAST('${bytes.toString().replaceAll("'", "''")}' AS BLOB)` : literal
}

/** The same for `pg_dump`'s output, without the lines that suit only one release of PostgreSQL. */
export const readableDump = (text: string) =>
  text
    .replace(/^(--|\\|SET (?!check_function_bodies)).*\n/gm, '')
    .replace(/\n{2,}/g, '\n')
    .replace(/'\\x([\da-f]+)'/g, (literal, hex) => {
      const bytes = Buffer.from(hex, 'hex')
      return isText(bytes) ? `convert_to('${bytes.toString().replaceAll("'", "''")}', 'UTF8')` : literal
    })

function dump(file: string): string {
  using db = new Database(file)
  const rows = (sql: string) => db.query(sql).values() as string[][]
  const shadows = rows("SELECT name FROM pragma_table_list WHERE type = 'shadow'").flat()
  const objects = rows("SELECT type, name, sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite_%'").filter(
    ([, name]) => !shadows.includes(name),
  )
  function inserts(table: string) {
    const values = rows(`SELECT name FROM pragma_table_info('${table}')`).map(([column]) => `quote("${column}")`)
    return rows(`SELECT ${values} FROM "${table}"`).map(
      (row) => `INSERT INTO "${table}" VALUES (${row.map(readable).join(', ')})`,
    )
  }
  return [
    `PRAGMA journal_mode = ${rows('PRAGMA journal_mode')}`,
    `PRAGMA user_version = ${rows('PRAGMA user_version')}`,
    ...objects.flatMap(([type, name, sql]) => (type === 'table' ? [sql, ...inserts(name)] : [])),
    ...objects.flatMap(([type, , sql]) => (type === 'table' ? [] : [sql])),
  ]
    .map((statement) => `${statement};`)
    .join('\n')
}

/** Never over an archive that exists: its worth is that it is old. */
export function pack(s: Scenario, name: string, leaveOut = /^history/, extras: Extras = {}) {
  const files = readdirSync(stored(s), { recursive: true, encoding: 'utf8' })
    .filter((path) => statSync(stored(s, path)).isFile() && !TRANSIENT.test(path) && !leaveOut.test(path))
    .sort()
    .map((path) => {
      const bytes = readFileSync(stored(s, path))
      const content = isText(bytes) ? bytes : BINARY + bytes.toString('base64')
      return `==> ${path} <==\n${DATABASE.test(path) ? dump(stored(s, path)) : content}\n`
    })
  const plain = unfoldTrees(files.join(''))
  const text = localValues(s, extras).reduce((all, [mark, value]) => all.replaceAll(value, mark), plain)
  writeFileSync(archiveFile(name), text.replace(new RegExp(`(?<=['"])${hostname()}(?=[ :])`, 'g'), 'a-machine'), {
    flag: 'wx',
  })
}

/** Gives each file's content by its path. */
export function unpack(s: Scenario, name: string, extras: Extras = {}): Map<string, string> {
  const archive = readFileSync(archiveFile(name), 'utf8')
  const text = localValues(s, extras).reduce((all, [mark, value]) => all.replaceAll(mark, value), archive)
  const [, ...parts] = foldTrees(text).split(/^==> (.+) <==\n/m)
  const files = new Map(parts.flatMap((path, at) => (at % 2 ? [] : [[path, parts[at + 1].slice(0, -1)] as const])))
  for (const [path, content] of files) {
    mkdirSync(dirname(stored(s, path)), { recursive: true, mode: 0o700 })
    const bytes = content.startsWith(BINARY) ? Buffer.from(content.slice(BINARY.length), 'base64') : content
    writeFileSync(stored(s, path), DATABASE.test(path) ? '' : bytes, { mode: 0o600 })
    if (!DATABASE.test(path)) continue
    using db = new Database(stored(s, path))
    db.run(`PRAGMA synchronous = OFF; ${content}`)
  }
  return files
}
