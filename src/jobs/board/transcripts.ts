/** The files of an attempt's session, stored as they grow. */
import { BOARD_LIMITS, type Lease, type Piece } from '../../core/board'
import { UserError } from '../../core/errors'
import { oneLine } from '../../core/text'
import { refuseOver } from './limits'
import type { Sql } from './ports'

/** Another machine writes these files to its disk, so a name must stay inside the session's folder. */
const isSafeName = (name: string) =>
  name.length <= 500 &&
  name.isWellFormed() &&
  !name.includes('\0') &&
  name.split('/').every((part) => !['', '.', '..'].includes(part))

export function checkPieces(pieces: readonly Piece[]): void {
  for (const { name, offset } of pieces)
    if (!isSafeName(name) || !Number.isInteger(offset) || offset < 0)
      throw new UserError(`A transcript cannot have a file "${oneLine(name, 80)}" with a piece at ${offset}.`)
  const size = pieces.reduce((sum, { bytes }) => sum + bytes.length, 0)
  refuseOver('bytes in a transcript', size, BOARD_LIMITS.transcriptBytes)
}

export async function storePieces(sql: Sql, { task, attempt }: Lease, pieces: readonly Piece[]): Promise<void> {
  if (pieces.length === 0) return
  const files = await sql.query<{ name: string; size: number }>(
    'SELECT name, MAX(start + size) AS size FROM pieces WHERE task = ? AND attempt = ? GROUP BY name',
    task,
    attempt,
  )
  const sizes = new Map(files.map(({ name, size }) => [name, size]))
  let total = files.reduce((sum, { size }) => sum + size, 0)
  for (const { name, offset, bytes } of pieces) {
    const start = sizes.get(name) ?? 0
    if (offset > start)
      throw new UserError(`The transcript's ${name} has ${start} bytes, so none can follow at ${offset}.`)
    const fresh = bytes.subarray(start - offset)
    if (fresh.length === 0) continue
    total += fresh.length
    refuseOver('bytes in a transcript', total, BOARD_LIMITS.transcriptBytes)
    const values = [task, attempt, name, start, fresh.length, fresh]
    await sql.query('INSERT INTO pieces (task, attempt, name, start, size, bytes) VALUES (?, ?, ?, ?, ?, ?)', ...values)
    sizes.set(name, start + fresh.length)
  }
}

export async function readTranscript(sql: Sql, task: string, attempt: number): Promise<Map<string, Uint8Array>> {
  const rows = await sql.query<{ name: string; bytes: Uint8Array }>(
    'SELECT name, bytes FROM pieces WHERE task = ? AND attempt = ? ORDER BY start',
    task,
    attempt,
  )
  const files = [...Map.groupBy(rows, ({ name }) => name)].filter(([name]) => isSafeName(name))
  return new Map(files.map(([name, pieces]) => [name, new Uint8Array(Buffer.concat(pieces.map(({ bytes }) => bytes)))]))
}
