/** Statements over many rows, in batches that both databases take. */
import type { Sql, Value } from './ports'

const ROWS_AT_ONCE = 500

export const marks = (values: readonly unknown[]): string => values.map(() => '?').join(', ')

/** `statement` gets the marks of a batch, as `(?, ?), (?, ?)`. */
export async function withRows<Row>(sql: Sql, rows: readonly Value[][], statement: (marks: string) => string) {
  const found: Row[][] = []
  for (let at = 0; at < rows.length; at += ROWS_AT_ONCE) {
    const batch = rows.slice(at, at + ROWS_AT_ONCE)
    found.push(await sql.query<Row>(statement(batch.map((row) => `(${marks(row)})`).join(', ')), ...batch.flat()))
  }
  return found.flat()
}

export const withIds = <Row>(sql: Sql, ids: Iterable<string>, statement: (marks: string) => string): Promise<Row[]> =>
  withRows<Row>(
    sql,
    Array.from(new Set(ids), (id) => [id]),
    statement,
  )

/** PostgreSQL has no NUL in text, and each driver has its own way with half a surrogate pair. JSON escapes both. */
export const storable = (value: Value): Value =>
  typeof value === 'string' ? value.toWellFormed().replaceAll('\0', '\uFFFD') : value
